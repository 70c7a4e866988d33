package drivers_test

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report/drivers"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// shopper has one attempt, which begins with the first event.
type shopper struct {
	events []schema.Event
	paid   time.Duration
}

// shoppers scroll at random all day, and get a receipt once they have paid. If there are causes, those who pay by
// invoice or meet an error pay less often, and those who read the reviews more.
func shoppers(seed uint64, causes bool) (all []shopper) {
	random := rand.New(rand.NewPCG(seed, 3))
	for user := range 500 {
		var s shopper
		start, method := storetest.At("2025-03-01 09:00:00").Add(time.Duration(user)*time.Minute), []string{"card", "invoice"}[random.IntN(2)]
		log := func(name, page string, after time.Duration) {
			s.events = append(s.events, schema.Event{
				Time: start.Add(after), User: fmt.Sprint("u", user), Name: name, Page: page, Seq: uint64(1 + user*100 + len(s.events)),
				Props: []schema.Prop{{Name: "method", Value: method}, {Name: "tags", Value: []string{`["a"]`, `["a","b"]`}[user%2]}},
			})
		}
		log("cart", "", 0)
		chance := 0.6
		if random.IntN(3) == 0 {
			log("error", "", 10*time.Second)
			chance -= 0.4
		}
		if random.IntN(3) == 0 {
			log("page_view", "/reviews,all", 20*time.Second)
			chance += 0.35
		}
		if method == "invoice" {
			chance -= 0.3
		}
		if !causes {
			chance = 0.5
		}
		if random.Float64() < chance {
			s.paid = time.Duration(1+random.IntN(240)) * time.Minute
			log("pay", "", s.paid)
			log("receipt", "", s.paid)
		}
		for range 12 {
			log("scroll", "", time.Duration(1+random.IntN(30*60))*time.Minute+time.Second)
		}
		slices.SortStableFunc(s.events, func(a, b schema.Event) int { return a.Time.Compare(b.Time) })
		all = append(all, s)
	}
	return all
}

func stored(t *testing.T, all []shopper) *store.Project {
	p, events := storetest.Project(t, "UTC"), []schema.Event(nil)
	for _, s := range all {
		events = append(events, s.events...)
	}
	storetest.Insert(t, p, events...)
	return p
}

// has tells whether a shopper counts in a row. waits are those of all who paid, in order.
func (s shopper) has(kind, value string, atLeast int64, waits []time.Duration) bool {
	watched, path := s.paid, []string{}
	if pick, _ := bits.Mul64(schema.Key(s.events[0].User), uint64(len(waits))); s.paid == 0 {
		watched = waits[pick]
	}
	for _, e := range s.events[1:] {
		name, age := e.Name, e.Time.Sub(s.events[0].Time)
		if name == "pay" || age > day {
			break
		} else if e.Page != "" {
			name = e.Page
		}
		if path = append(path, strings.ReplaceAll(name, ",", `\,`)); name == value && age < watched {
			atLeast--
		}
	}
	path = slices.Compact(path)
	return map[string]bool{
		drivers.Action: atLeast <= 0, drivers.Value: s.events[0].Props[0].Value == value,
		drivers.Path: strings.Join(path[:min(len(path), 3)], ",") == value,
	}[kind]
}

func TestDropOffFindsWhatWasPlantedAndItsPeople(t *testing.T) {
	t.Parallel()
	all, waits := shoppers(1, true), []time.Duration(nil)
	for _, s := range all {
		if s.paid > 0 {
			waits = append(waits, s.paid)
		}
	}
	slices.Sort(waits)
	p := stored(t, all)
	table := reporttest.Run(t, p, "drop-off", "step=cart", "step=pay")
	rows := reporttest.Rows(t, table, "kind,field,value,at_least")
	assert.ElementsMatch(t, []string{"action,event,error,1", "action,page,/reviews,all,1", "value,prop.method,invoice,1"}, rows[:3])
	assert.Contains(t, rows[3], "path,", "neither receipts nor scrolling are found")
	assert.Contains(t, rows, `path,,error,/reviews\,all,scroll,null`)
	for _, row := range table.Rows {
		keys := map[bool][]uint64{}
		for _, s := range all {
			if atLeast, _ := row[3].(int64); s.has(row[0].(string), row[2].(string), atLeast, waits) {
				keys[s.paid > 0] = append(keys[s.paid > 0], schema.Key(s.events[0].User))
			}
		}
		require.Equal(t, []any{int64(len(keys[true])), int64(len(keys[false])), float64(len(keys[true])) / float64(len(waits))}, row[4:7], row)
		assert.ElementsMatch(t, keys[true], keysBehind(t, p, table, "went_on", row), row)
		assert.ElementsMatch(t, keys[false], keysBehind(t, p, table, "dropped", row), row)
	}
	byUnit := reporttest.Run(t, p, "drop-off", "step=cart", "step=pay", "unit=account")
	assert.Equal(t, []string{drivers.TooFew}, byUnit.Meta.Notes)
}

func TestDropOffIsNotFooledByTimeOrByWhatFollows(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		table := reporttest.Run(t, stored(t, shoppers(seed, false)), "drop-off", "step=cart", "step=pay")
		assert.Equal(t, []string{drivers.NothingToShow}, table.Meta.Notes)
	}
}

func TestDropOffAgreesWithItsFunnel(t *testing.T) {
	t.Parallel()
	p := stored(t, shoppers(2, true))
	for _, rules := range [][]string{
		{"window=2h"}, {"optional=2"}, {"order=strict"}, {"filter=prop.method:eq:card"}, {"unit=visit"}, {"unit=prop.method"},
	} {
		rules = append(rules, "step=cart", "step=error", "step=pay")
		steps := reporttest.Run(t, p, "funnel", rules...)
		for after, next := range map[bool]map[int]int{false: {1: 2, 2: 3}, true: {1: 3}}[rules[0] == "optional=2"] {
			summary, _ := drivers.SummaryOf(reporttest.Run(t, p, "drop-off", append(rules, fmt.Sprint("after=", after))...))
			assert.Equal(t, steps.Rows[next-1][steps.Index("users")], summary.WithOutcome, rules)
			assert.Equal(t, steps.Rows[after-1][steps.Index("dropped")], summary.Users-summary.WithOutcome, rules)
		}
	}
	for argument, want := range map[string]string{"after=2": "after: the funnel has no step after step 2", "order=any": "not one of ordered, strict"} {
		_, err := reporttest.Try(t, p, "drop-off", "step=cart", "step=pay", argument)
		assert.ErrorContains(t, err, want)
	}
}
