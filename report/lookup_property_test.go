package report_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/lookup/lookuptest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// lookupColumns gives each column's values, and filters on it.
var lookupColumns = []struct{ name, values, filters string }{
	{"plan", "free pro it's\\ Team", `eq:pro ne:free in:pro,Team set unset contains:ea matches:^$|^f eq: eq:it's\`},
	{"seats", "1 1.0 2 2.5 10 1e1 25 300 -4 7 8 n/a", "eq:1 gte:10 between:2,8 ne:10 lt:2 set"},
	{"paying", "true false TRUE", "eq:true ne:false"},
	{"since", "2024-05-01 2025-01-31 2025-02-01T10:00:00Z", "gte:2025-01-31 eq:2025-02-01 lt:2025-01-01"},
	{"tags", `["a","b"] ["b"] c []`, "eq:b ne:a set"},
	{"app_version", "1.9 1.10 2.0.1", "gte:1.10 eq:1.9"},
}

// lookupJoins are the fields that a table joins on, each with the way in which an event gets a key.
var lookupJoins = []struct {
	on, keyFormat string
	// unused rows make the table a large one.
	unused int
	set    func(e *schema.Event, key string)
}{
	{"prop.workspace", "w%d", 0, withProp("workspace", "")},
	{"prop.number", "%d.0", 0, withProp("number", ".0")},
	{"prop.team", "t%d", 50_000, withProp("team", "")},
	{"item", "i%d", 50_000, func(e *schema.Event, key string) { e.Item = key }},
}

func withProp(name, omitted string) func(*schema.Event, string) {
	return func(e *schema.Event, key string) {
		e.Props = append(e.Props, schema.Prop{Name: name, Value: strings.TrimSuffix(key, omitted)})
	}
}

// withLookups stores events that also carry, as the property tN_COLUMN, what the table tN has for them.
func withLookups(t *testing.T, random *rand.Rand) *store.Project {
	project, events := storetest.Project(t, "UTC"), make([]schema.Event, 600)
	for i := range events {
		events[i] = schema.Event{
			Time: storetest.At("2025-03-01 00:00:00").Add(time.Duration(random.IntN(5*24*60)) * time.Minute),
			User: fmt.Sprint("u", random.IntN(30)), Name: []string{"open", "trial", "pay"}[random.IntN(3)],
		}
	}
	for n, join := range lookupJoins {
		rows := [][]string{{"key"}}
		for _, column := range lookupColumns {
			rows[0] = append(rows[0], column.name)
		}
		for key := range 30 + join.unused {
			row := []string{fmt.Sprintf(join.keyFormat, key+10)}
			for _, column := range lookupColumns {
				values := append(strings.Fields(column.values), "")
				row = append(row, values[random.IntN(len(values))])
			}
			rows = append(rows, row)
		}
		for i := range events {
			if key := random.IntN(45); key < 40 { // the first ten have no row
				join.set(&events[i], fmt.Sprintf(join.keyFormat, key))
				for c := 1; key >= 10 && c < len(rows[0]); c++ {
					withProp(fmt.Sprintf("t%d_%s", n, rows[0][c]), "")(&events[i], rows[key-9][c])
				}
			}
		}
		lookuptest.Load(t, project, fmt.Sprint("t", n), join.on, rows...)
	}
	storetest.Insert(t, project, events[:500]...)
	storetest.Write(t, project, events[500:]...)
	return project
}

func TestALookupColumnEqualsTheSameValuesAsAProperty(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(19, 1))
	project := withLookups(t, random)
	questions := []string{
		"trends by=FIELD", "trends filter=FILTER", "trends measure=users interval=week by=FIELD filter=FILTER",
		"trends any=FILTER any=event:eq:pay by=event", "trends measure=sum field=TABLEseats filter1=FILTER",
		"trends measure=distinct field=FIELD", "trends by=TABLEseats bins=2,10", "active by=FIELD", "active filter=FILTER",
		"funnel step=trial step=pay by=FIELD", "funnel step=trial step=pay filter2=FILTER", "retention filter=FILTER",
		"trends measure=sessions by=FIELD",
	}
	for i := range 2 * len(questions) * len(lookupJoins) {
		column, table := lookupColumns[random.IntN(len(lookupColumns))], i%len(lookupJoins)
		filters := strings.Fields(column.filters)
		question := strings.ReplaceAll(questions[i/len(lookupJoins)%len(questions)], "FILTER",
			"FIELD:"+filters[random.IntN(len(filters))])
		question = strings.ReplaceAll(question, "FIELD", "TABLE"+column.name) + " from=2025-03-01 to=2025-03-05"
		ask := func(format string) string {
			prefix := fmt.Sprintf(format, table)
			args := strings.Fields(strings.ReplaceAll(question, "TABLE", prefix))
			return strings.ReplaceAll(fmt.Sprint(reporttest.Run(t, project, args[0], args[1:]...).Rows), prefix, "")
		}
		require.Equal(t, ask("prop.t%d_"), ask("t%d."), "%s on %s", question, lookupJoins[table].on)
	}
}
