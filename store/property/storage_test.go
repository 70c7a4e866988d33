package property_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/backup"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/privacy"
	"footfall/store/property"
	"footfall/store/property/layout"
	"footfall/store/rebuild"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

var awkward = []string{
	"", "0", "-0", "-0.0", "1", "1.0", "19.90", "1e3", "+5", "007", ".5", "5.", "-", "0.000001", "0.0000001", "-0.5",
	"999999999999.999999", "-999999999999.999999", "1000000000000", "12345678901234567890", " 1", "1\n", "1\x00", "１",
	"n/a", "NULL", `\N`, "nan", "it's", `a\b`, "@name", "?", "$1", "\xff\xfe", "北京", `["a","b"]`, strings.Repeat("long", 100),
}

// generator makes events whose properties have every kind of column.
type generator struct {
	*rand.Rand
	seq uint64
}

var generatedNames = []string{"few", "price", "amount", "whole", "id", "it's `odd`; ?@$1\\\xff", "late", "rare"}

func (g *generator) value(name string) string {
	switch {
	case name == "whole":
		return fmt.Sprint(g.IntN(9) - 4)
	case g.IntN(8) == 0 || name == "few":
		return awkward[g.IntN(len(awkward))]
	case name == "price" || name == "late":
		return fmt.Sprintf("%.2f", float64(g.IntN(30))/4)
	case name == "amount":
		return fmt.Sprintf("%.*f", g.IntN(7), g.NormFloat64()*1e9)
	}
	return fmt.Sprintf("%x", g.Uint64())
}

func (g *generator) events(count int, names ...string) (events []schema.Event) {
	for range count {
		g.seq++
		e := schema.Event{
			Time: march.AddDate(0, 0, 15*g.IntN(4)), Seq: g.seq, Anonymous: fmt.Sprint("v", g.IntN(20)),
			Name: fmt.Sprint("e", g.IntN(3)), ID: fmt.Sprint(g.seq),
		}
		for _, name := range names {
			for range []int{0, 1, 1, 1, 1, 1, 1, 2}[g.IntN(8)] {
				e.Props = append(e.Props, schema.Prop{Name: name, Value: g.value(name)})
			}
		}
		g.Shuffle(len(e.Props), func(i, j int) { e.Props[i], e.Props[j] = e.Props[j], e.Props[i] })
		events = append(events, e)
	}
	return events
}

// requireStored compares every way to read properties with the events that were sent.
func requireStored(t *testing.T, project *store.Project, sent []schema.Event) {
	t.Helper()
	var pairs []string
	for _, e := range sent {
		for i, prop := range e.Props {
			earlier := slices.DeleteFunc(slices.Clone(e.Props[:i]), func(p schema.Prop) bool { return p.Name != prop.Name })
			pairs = append(pairs, fmt.Sprint(e.Seq, " ", prop.Name, " ", len(earlier)+1, " ", prop.Value))
		}
	}
	require.Equal(t, slices.Sorted(slices.Values(pairs)), lines(t, project, `
		SELECT concatWithSeparator(' ', seq, name, nth, text) FROM events
		ARRAY JOIN mapKeys(props) AS name, mapValues(props) AS text, arrayEnumerateUniq(mapKeys(props)) AS nth`))
	for _, name := range generatedNames {
		requireColumn(t, project, lookup(t, project, name).Column, sent)
	}
}

func requireColumn(t *testing.T, project *store.Project, c layout.Column, sent []schema.Event) {
	t.Helper()
	texts, numbers, values := []string{}, []string{}, []string{}
	for _, e := range sent {
		text := ""
		if i := slices.IndexFunc(e.Props, func(p schema.Prop) bool { return p.Name == c.Name }); i >= 0 {
			text = e.Props[i].Value
		}
		if texts = append(texts, fmt.Sprint(e.Seq, " ", text)); text != "" {
			values = append(values, e.Name+" "+text)
		}
		if millionths, _, isDecimal := layout.ParseDecimal(text); isDecimal {
			numbers = append(numbers, fmt.Sprint(e.Seq, " ", millionths))
		}
	}
	built, changed := divide(t, project)
	built, changed = cmp.Or(built, "false"), cmp.Or(changed, "false")
	check := func(want []string, column, condition string) {
		t.Helper()
		slices.Sort(want)
		row := "SELECT concat(seq, ' ', " + column + ") FROM "
		bound := clickhouse.Named("name", c.Name)
		require.Equal(t, want, lines(t, project, row+"events WHERE "+condition, bound), "%+v", c)
		require.Equal(t, want, lines(t, project, fmt.Sprintf("%sevents_by_name WHERE %s AND %s UNION ALL %[1]sevents WHERE %[2]s AND %[4]s",
			row, condition, built, changed), bound), "%+v", c)
	}
	check(texts, c.TextSQL("@name"), "true")
	if c.Number != "" && !c.Moving {
		check(numbers, "reinterpretAsInt64(assumeNotNull("+c.Number+"))", c.Number+" IS NOT NULL")
	}
	if c.AllNumbers {
		require.Len(t, numbers, len(values), c.Name)
	}
	if c.Summed && !c.Moving && changed == "false" {
		slices.Sort(values)
		require.Equal(t, values, lines(t, project, "SELECT concat(event, ' ', value) FROM property_sums ARRAY JOIN range(events) AS n "+
			"WHERE name = @name AND value != '' AND "+built, clickhouse.Named("name", c.Name)), c.Name)
	}
}

func TestEveryValueReadsBackExactly(t *testing.T) {
	ctx, s, g := t.Context(), storetest.Open(t, storetest.Data(t)), generator{Rand: rand.New(rand.NewPCG(1, 2))}
	project, err := s.CreateProject(ctx, store.ProjectInfo{Name: "p", Timezone: "UTC"})
	require.NoError(t, err)
	sent := g.events(150, generatedNames...)
	storetest.Insert(t, project, sent...)
	assert.Empty(t, lookup(t, project, "few").Text, "too few values for columns")
	requireStored(t, project, sent)

	// The loader adds columns, and leaves out the events that it has already.
	common := g.events(500, generatedNames[:6]...)
	assert.Equal(t, 150, storetest.Write(t, project, slices.Concat(common[:99], sent, common[99:])...).Repeats)
	sent = append(sent, common...)
	assert.True(t, lookup(t, project, "few").Moving)
	requireStored(t, project, sent)

	// The derivation adds one, and a link moves events.
	late := g.events(150, "late")
	late[0].User = "known"
	sent = append(sent, late...)
	storetest.Insert(t, project, late...)
	kinds := map[string]string{}
	for _, name := range generatedNames {
		c := lookup(t, project, name)
		kinds[name[:2]] = fmt.Sprint(c.Text != "", c.Number != "", c.LowCardinality, c.Summed, c.AllNumbers, c.Moving)
	}
	assert.Equal(t, map[string]string{
		"fe": "true false true true false false", "pr": "true true true true false false",
		"am": "true true false false false false", "wh": "true true true true true false",
		"id": "true false false false false false", "it": "true false false false false false",
		"la": "true true true true false false", "ra": "false false false false false false",
	}, kinds)
	requireStored(t, project, sent)

	mistake := g.events(50, generatedNames...)
	mistake[0].Props = []schema.Prop{{Name: "whole", Value: "n/a"}}
	stored := storetest.Insert(t, project, mistake...)
	requireStored(t, project, slices.Concat(sent, mistake))
	undo(t, project, stored)
	require.NoError(t, derive.RunDerivations(ctx, project))

	file := filepath.Join(t.TempDir(), "backup")
	_, err = backup.Write(ctx, s, file)
	require.NoError(t, err)
	_, err = backup.Restore(ctx, s, file, true)
	require.NoError(t, err)
	project, err = s.Project(ctx, "p")
	require.NoError(t, err)
	requireStored(t, project, sent)

	require.NoError(t, rebuild.InTimezone(ctx, project, "Pacific/Kiritimati"))
	project, err = s.Project(ctx, "p")
	require.NoError(t, err)
	requireStored(t, project, sent)
}

func TestOnlySomeOfThousandsOfNamesGetColumns(t *testing.T) {
	project := storetest.Project(t, "UTC")
	events := eventsWith(layout.MinValues, 0, "first", "x")
	for i := range events {
		for n := range layout.MaxColumns + 10 {
			events[i].Props = append(events[i].Props, schema.Prop{Name: fmt.Sprint("common", n), Value: fmt.Sprint("v", n)})
		}
		for n := range 20 {
			events[i].Props = append(events[i].Props, schema.Prop{Name: fmt.Sprint("rare", i, "-", n), Value: "1"})
		}
	}
	// With these the batch is too large to be sent in one block.
	storetest.Insert(t, project, append(eventsWith(7000, 0, "first", "y"), events...)...)
	columns, err := project.Layout(t.Context())
	require.NoError(t, err)
	assert.Len(t, columns, layout.MaxColumns)
	assert.Equal(t, "(1,'','',7000) (331,'v0','v309',200)", sample.Text(t, project,
		"SELECT length(props) AS n, props['common0'] AS a, props['common309'] AS b, count() FROM events GROUP BY n, a, b"))
	assert.Equal(t, int64(1), lookup(t, project, "rare199-19").Count)
	catalog, err := property.Read(t.Context(), project)
	require.NoError(t, err)
	all, err := catalog.All(t.Context())
	require.NoError(t, err)
	assert.Len(t, all, 1000)
}

func TestAnInterruptedChangeOfColumnsIsFinished(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(),
		"INSERT INTO property_columns (version, name, text_column, moving) VALUES (1, 'plan', 'p1_text', true)"))
	assert.Empty(t, lookup(t, project, "plan").Text)
	storetest.Insert(t, project, eventsWith(2, 0, "plan", "pro")...)
	assert.Equal(t, "('pro',{})", sample.Text(t, project, "SELECT DISTINCT p1_text, other_props FROM events"))
}

func TestAPropertyThatGrowsManyValuesIsNoLongerSummed(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, eventsWith(300, 0, "tag", "a", "b")...)
	assert.True(t, lookup(t, project, "tag").Summed)
	var many []string
	for i := range 2500 {
		many = append(many, fmt.Sprint("tag", i))
	}
	storetest.Insert(t, project, eventsWith(len(many), 1, "tag", many...)...)
	tag := lookup(t, project, "tag")
	assert.False(t, tag.Summed)
	assert.Equal(t, int64(2800), tag.Count)
}

func TestServingLetsABuildWait(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	storetest.Write(t, project, eventsWith(150, 0, "plan", "pro")...)
	require.NoError(t, property.Derivation.Run(ctx, project))
	storetest.Write(t, project, eventsWith(150, 1, "plan", "pro")...)
	require.NoError(t, property.Derivation.RunLive(ctx, project)) // the property moves, which cannot wait
	storetest.Write(t, project, eventsWith(150, 1, "plan", "free")...)
	require.NoError(t, property.Derivation.RunLive(ctx, project))

	plan := lookup(t, project, "plan")
	assert.Equal(t, layout.Column{Name: "plan", Text: "p1_text", LowCardinality: true, Summed: true}, plan.Column)
	built, changed := divide(t, project)
	assert.Equal(t, "('pro',300)", sample.Text(t, project, "SELECT value, sum(events) FROM property_sums WHERE "+built+" GROUP BY 1"))
	assert.Equal(t, "('pro',300)", sample.Text(t, project, "SELECT p1_text, count() FROM events_by_name WHERE "+built+" GROUP BY 1"))
	assert.Equal(t, "('free',150)", sample.Text(t, project, "SELECT p1_text, count() FROM events WHERE "+changed+" GROUP BY 1"))
}

func TestASmallChangeToMuchHistoryBuildsNothing(t *testing.T) {
	project := storetest.Project(t, "UTC")
	visits := func(count int) []schema.Event {
		events := make([]schema.Event, count)
		for i := range events {
			events[i] = schema.Event{Time: march.AddDate(0, 0, i%3), Anonymous: fmt.Sprint("v", i%1000), Name: "e"}
		}
		return events
	}
	const copied = "SELECT count(), countIf(user = xxh3('ann')) FROM events_by_name WHERE "
	storetest.Insert(t, project, visits(210_000)...)
	storetest.Insert(t, project, append(visits(9), schema.Event{Time: march, Anonymous: "v7", User: "ann", Name: "e"})...)
	built, rest := divide(t, project)
	assert.Equal(t, "(210000,0)", sample.Text(t, project, copied+built))
	assert.Equal(t, "(10)", sample.Text(t, project, "SELECT count() FROM events WHERE "+rest))

	storetest.Insert(t, project, visits(60_000)...)
	built, rest = divide(t, project)
	assert.Equal(t, "(270010,272)", sample.Text(t, project, copied+built))
	assert.Empty(t, rest)
}

func TestErasureLeavesNoValueInAnyBuild(t *testing.T) {
	project := storetest.Project(t, "UTC")
	events := eventsWith(300, 0, "plan", "pro")
	events[0].Account, events[0].Props = "ann", []schema.Prop{{Name: "plan", Value: "secret"}, {Name: "note", Value: "secret"}}
	events[7].Account = "bob" // the device is shared, so only the account finds the event
	storetest.Insert(t, project, events...)
	found := func() string {
		return sample.Text(t, project, `
			SELECT 'copy' FROM events_by_name WHERE p1_text = 'secret' UNION ALL SELECT 'sums' FROM property_sums WHERE value = 'secret'
			UNION ALL SELECT DISTINCT 'counts' FROM property_counts WHERE has(examples, 'secret')`)
	}
	require.Equal(t, "('copy') ('counts') ('sums')", found())
	_, err := privacy.Erase(t.Context(), project, "ann")
	require.NoError(t, err)
	assert.Empty(t, found())
	assert.Equal(t, int64(299), lookup(t, project, "plan").Count)
	assert.Zero(t, lookup(t, project, "note").Count)
}

func TestAnUnpublishedBuildIsDeleted(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(), "INSERT INTO events_by_name (day, build) VALUES ('2025-03-01', 100000)"))
	storetest.Insert(t, project, eventsWith(2, 0, "plan", "pro")...)
	assert.Equal(t, "(2)", sample.Text(t, project, "SELECT count() FROM events_by_name"))
}
