package trends_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/report/trends"
	"footfall/store"
	"footfall/store/dictionary"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func randomQuestion(random *rand.Rand) question {
	q := question{
		interval: pick(random, "day", "day", "none", "hour"), filter: pick(random, "", "", "os:eq:ios", "prop.plan:eq:pro"),
		by: pick(random, "", "", "os", "prop.plan", "prop.size", "times"),
	}
	q.cumulative = q.by != "times" && q.interval != "hour" && random.IntN(4) == 0
	if (q.by == "prop.size" || q.by == "times") && random.IntN(2) == 0 {
		q.bins = "2,10"
	}
	for count := pick(random, 1, 2, 3, 4, 10); len(q.metrics) < count; {
		measure := pick(random, query.Measures...)
		if measure.Unit == query.Sessions || q.cumulative && !measure.Additive() || q.by == "times" && measure.Name != "users" {
			continue
		}
		q.metrics = append(q.metrics, metric{
			events:  pick(random, nil, []string{"view"}, []string{"buy"}, []string{"buy", "share"}),
			measure: measure.Name, field: pick(random, "value", "prop.size"), first: random.IntN(6) == 0,
			filter: pick(random, "", "", "os:eq:web", "prop.plan:eq:free"),
		})
	}
	for range random.IntN(3) {
		q.formulas = append(q.formulas, randomFormula(random, len(q.metrics), 1+random.IntN(2)))
	}
	return q
}

func (q question) args() []string {
	args := []string{
		"from=" + firstDay, "to=" + lastDay, "interval=" + q.interval, "by=" + q.by, "bins=" + q.bins, "filter=" + q.filter,
		fmt.Sprint("cumulative=", q.cumulative),
	}
	for place, m := range q.metrics {
		add := func(name string, value any) {
			args = append(args, fmt.Sprint(trends.Numbered(name, place), "=", value))
		}
		for _, event := range m.events {
			add("event", event)
		}
		add("measure", m.measure)
		add("field", m.field)
		add("filter", m.filter)
		add("first", m.first)
	}
	for _, f := range q.formulas {
		args = append(args, "formula="+f.text)
	}
	return args
}

func TestRandomMetricsAndFormulasAgreeWithAReference(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 1))
	project, events := storetest.Project(t, zone), history(random)
	storetest.Insert(t, project, events...)
	for range 70 {
		q := randomQuestion(random)
		table := reporttest.Run(t, project, "trends", q.args()...)
		behind := make([]map[rowKey][]schema.Event, len(q.metrics))
		for i, m := range q.metrics {
			behind[i] = q.rowsOf(m, events)
		}
		seen := map[rowKey]bool{}
		for _, row := range table.Rows {
			key := keyOf(q, table, row)
			require.False(t, seen[key], "%v twice in %q", key, q.args())
			seen[key] = true
			checkRow(t, q, table, row, behind)
		}
		for i, rows := range behind {
			for key, events := range rows {
				require.True(t, seen[key] || q.metrics[i].of(events) == 0, "no row %v in %q", key, q.args())
			}
		}
		if q.by == "" {
			require.Len(t, table.Rows, len(q.periods()))
		}
		if len(table.Rows) > 0 {
			row, place := pick(random, table.Rows...), random.IntN(len(q.metrics))
			checkPeople(t, project, table, row, place, q.metrics[place], behind[place][keyOf(q, table, row)])
		}
	}
}

func keyOf(q question, table *report.Table, row []any) rowKey {
	key := rowKey{table.Columns[0].Format(row[0])}
	if q.by != "" {
		key[1] = table.Columns[1].Format(row[1])
	}
	return key
}

func checkRow(t *testing.T, q question, table *report.Table, row []any, behind []map[rowKey][]schema.Event) {
	same := func(column string, want float64) {
		cell := row[table.Index(column)]
		isSame := cell == nil == math.IsNaN(want) && !(math.Abs(report.Float(cell)-want) > 1e-7*max(1, math.Abs(want)))
		if !isSame {
			t.Fatalf("%s of %v is %v, not %v, in %q", column, keyOf(q, table, row), cell, want, q.args())
		}
	}
	var amounts []float64
	for place, m := range q.metrics {
		amounts = append(amounts, m.of(behind[place][keyOf(q, table, row)]))
		same(trends.Numbered("value", place), amounts[place])
	}
	for place, f := range q.formulas {
		same(trends.Numbered("formula", place), f.of(amounts))
	}
}

func checkPeople(
	t *testing.T, project *store.Project, table *report.Table, row []any, place int, m metric, events []schema.Event,
) {
	if measure, _ := query.FindMeasure(m.measure); measure.NeedsField() {
		events = slices.DeleteFunc(slices.Clone(events), func(e schema.Event) bool { return valueOf(e, m.field) == "" })
	}
	values := reporttest.PeopleOf(table, trends.Numbered("value", place), row)
	people, err := reports.Find("people").Answer(t.Context(), report.Request{Project: project, Values: values, Now: reporttest.Now})
	require.NoError(t, err, values)
	want := []string{}
	for user := range usersOf(events) {
		want = append(want, user)
	}
	require.ElementsMatch(t, want, reporttest.Rows(t, people, "user"), values)
}

func shop(t *testing.T, more ...schema.Event) *store.Project {
	project := storetest.Project(t, "UTC")
	for n := range 50 {
		more = append(more, schema.Event{
			Time: storetest.At("2025-03-01 10:00:00").AddDate(0, 0, n%2), User: fmt.Sprint("u", n%10), Name: "purchase",
			OS: []string{"ios", "web"}[n%2], Value: int64(n) * 2e6, HasValue: true,
			Props: []schema.Prop{{Name: "currency", Value: "EUR"}, {Name: "items", Value: fmt.Sprint(1 + n%3)}},
		})
	}
	storetest.Insert(t, project, more...)
	return project
}

func TestAHistogramOfAPropertyWithItsOwnColumn(t *testing.T) {
	project, events := storetest.Project(t, "UTC"), make([]schema.Event, 400)
	for n := range events {
		events[n] = schema.Event{
			Time: storetest.At("2025-06-10 10:00:00"), Seq: uint64(n + 1), User: fmt.Sprint("u", n%150), Name: "load",
		}
		if n < 390 {
			events[n].Props = []schema.Prop{{Name: "ms", Value: fmt.Sprint(n)}}
		}
	}
	storetest.Insert(t, project, events...)
	table := reporttest.Run(t, project, "trends", "interval=none", "by=prop.ms", "bins=100,300", "measure2=users")
	assert.ElementsMatch(t, []string{"<100,100,100", "100-300,200,150", ">=300,90,90", ",10,10"},
		reporttest.Rows(t, table, "prop.ms,value,value2"))
}

func TestBinsSessionsAndCurrencies(t *testing.T) {
	project := shop(t)
	table := reporttest.Run(t, project, "trends", "days=1", "by=value", "bins=auto", "compare=previous")
	assert.Equal(t, "10,20,30,40,50,60,70,80,90", table.Asked.Get("bins"))
	assert.Equal(t, []string{"<10,2", "10-20,3"}, reporttest.Rows(t, table, "by_value,value")[:2])
	assert.Equal(t, []string{"<10,3", "10-20,2"}, reporttest.Rows(t, table.Previous, "by_value,value")[:2])
	table = reporttest.Run(t, project, "trends", "days=2", "interval=none", "by=prop.items", "bins=auto")
	assert.Equal(t, []string{"1,17", "2,17", "3,16"}, reporttest.Rows(t, table, "prop.items,value"))

	table = reporttest.Run(t, project, "trends", "days=2", "measure=sum", "measure2=sessions", "formula=A/B")
	assert.Equal(t, []string{"1200,5,240", "1250,5,250"}, reporttest.Rows(t, table, "value,value2,formula"))
	for name, want := range map[string]string{"value": "money EUR", "value2": "number ", "formula": "money EUR"} {
		column := table.Columns[table.Index(name)]
		assert.Equal(t, want, string(column.Shown)+" "+column.Currency)
	}
	people, err := reports.Find("people").Answer(t.Context(), report.Request{
		Project: project, Values: reporttest.PeopleOf(table, "value2", table.Rows[0]), Now: reporttest.Now,
	})
	require.NoError(t, err)
	assert.Len(t, people.Rows, 5)

	project = shop(t, schema.Event{
		Time: storetest.At("2025-03-02 10:00:00"), User: "x", Name: "purchase", Value: 1e6, HasValue: true,
		Props: []schema.Prop{{Name: "currency", Value: "JPY"}},
	})
	table = reporttest.Run(t, project, "trends", "days=2", "measure=sum")
	assert.Equal(t, []string{report.MixedCurrencies}, table.Meta.Notes)
	assert.Empty(t, table.Columns[1].Currency)
	table = reporttest.Run(t, project, "trends", "days=2", "measure=sum", "filter1=prop.currency:eq:JPY")
	assert.Equal(t, "JPY", table.Columns[1].Currency)

	eitherDay := []string{"days=1", "measure=sum", "compare=previous", "any=user:eq:x"}
	table = reporttest.Run(t, project, "trends", eitherDay...)
	assert.Equal(t, "JPY", table.Columns[1].Currency, "the day before has no amounts")
	table = reporttest.Run(t, project, "trends", append(eitherDay, "any=os:eq:ios")...)
	assert.Empty(t, table.Columns[1].Currency, "the day before has euros")
	assert.Equal(t, []string{report.MixedCurrencies}, table.Meta.Notes)
}

func TestAnEventThatIsNoOrderKeepsItsCurrency(t *testing.T) {
	project := shop(t, schema.Event{
		Time: storetest.At("2025-03-02 10:00:00"), User: "x", Name: "tip", OS: "linux", Value: 1e6, HasValue: true,
		Props: []schema.Prop{{Name: "currency", Value: "JPY"}},
	})
	require.NoError(t, project.SaveShop(t.Context(), store.Shop{EventKinds: []string{"order"}, Currencies: []string{"EUR"}}))
	for question, want := range map[string]string{
		"event=tip": "JPY", "event=purchase": "EUR", "filter=os:eq:ios": "EUR", "": "",
		"segment=os:eq:ios&segment=os:eq:linux": "", "segment=os:eq:none&segment=os:eq:linux&by=os": "JPY",
	} {
		table := reporttest.Run(t, project, "trends", strings.Split(strings.TrimSuffix("measure=sum&"+question, "&"), "&")...)
		assert.Equal(t, want, table.Columns[table.Index("value")].Currency, question)
	}
}

func TestTheValuesOfAListOpenOnlyThoseWhoSentOne(t *testing.T) {
	tagged := func(user, tags string) schema.Event {
		return schema.Event{
			Time: storetest.At("2025-03-02 10:00:00"), User: user, Name: "post", Props: []schema.Prop{{Name: "tags", Value: tags}},
		}
	}
	project := shop(t, tagged("ann", `["a","b"]`), tagged("bob", "[]"))
	table := reporttest.Run(t, project, "trends", "days=1", "measure=distinct", "field=prop.tags", "formula=（A − 1）× 6 ÷ 2")
	assert.Equal(t, []string{"2,3"}, reporttest.Rows(t, table, "value,formula"))
	people, err := reports.Find("people").Answer(t.Context(), report.Request{
		Project: project, Values: reporttest.PeopleOf(table, "value", table.Rows[0]), Now: reporttest.Now,
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"ann"}, reporttest.Rows(t, people, "user"))
}

func TestASavedMetricIsItsDefinition(t *testing.T) {
	project := shop(t)
	values, _ := url.ParseQuery("measure=max&measure2=sum&filter2=os:eq:ios&measure3=users&formula=b/c&formula_format=number")
	saved, err := trends.Definition(values, "formula")
	require.NoError(t, err)
	assert.Equal(t, "filter1=os%3Aeq%3Aios&formula=A%2FB&formula_format=number&measure=sum&measure2=users",
		trends.ValuesOf(&saved).Encode())
	saved.Name = "Per user"
	require.NoError(t, dictionary.Change(t.Context(), project, func(d *dictionary.Dictionary) error {
		return d.Metrics.Put("", &saved)
	}))
	table := reporttest.Run(t, project, "trends", "days=2", "interval=none",
		"saved=Per user", "saved2=Per user", "filter2=prop.items:eq:1", "formula=A-B")
	assert.Equal(t, []string{"120,43.2,76.8"}, reporttest.Rows(t, table, "value,value2,formula"))
	assert.Equal(t, "Per user", table.Columns[1].Label)
}

func TestAWrongQuestionSaysWhereItIsWrong(t *testing.T) {
	project := shop(t)
	for want, args := range map[string][]string{
		`formula: in "A/C", there is no metric C (position 3); the last is B`: {"measure2=users", "formula=a/c"},
		`formula: in "(A + 1", the bracket at position 1 is not closed`:       {"formula=(A + 1"},
		`formula: "A *" ends where a metric or a number must follow`:          {"formula=A *"},
		`formula: in "A % 2", the “%” at position 3 does not fit`:             {"formula=A % 2"},
		`formula: in "A 2", the “2” at position 3 does not fit`:               {"formula=A 2"},
		"bins: takes up to 50 numbers in rising order":                        {"by=value", "bins=5,1"},
		"bins: needs a number in the breakdown":                               {"by=os", "bins=5"},
		"interval: hours are for ranges of up to 31 days":                     {"interval=hour", "days=32"},
		"by: times needs measure=users":                                       {"by=times"},
		"per: divides one metric":                                             {"per=users", "measure2=users"},
		`saved2: there is no saved metric called "x"`:                         {"saved2=x"},
	} {
		_, err := reporttest.Try(t, project, "trends", args...)
		assert.ErrorContains(t, err, want)
	}
}
