package property_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/property"
	"footfall/store/property/datatype"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/storetest/sample"
)

func all(t *testing.T, project *store.Project) []property.Property {
	t.Helper()
	catalog, err := property.Read(t.Context(), project)
	require.NoError(t, err)
	found, err := catalog.All(t.Context())
	require.NoError(t, err)
	return found
}

func TestTypesAreJudgedAlikeWhereverTheValuesLie(t *testing.T) {
	cases := []struct {
		name   string
		want   query.Type
		values []string
	}{
		{"conversion", query.Number, []string{"0.25", "1e3", "n/a"}},
		{"zip", query.Text, []string{"01234", "1234"}},
		{"order", query.Text, []string{"1234567890123456"}},
		{"appVersion", query.Version, []string{"1.10", "1.9"}},
		{"$lib_version", query.Version, []string{"3"}},
		{"versionName", query.Version, []string{"1.1", "1.10"}},
		{"versions", query.Number, []string{"2"}},
		{"api_version", query.Time, []string{"2024-06-20"}},
		{"sdk", query.Version, []string{"1.2.3", "v2.0.0-beta.1", "dev"}},
		{"host", query.Text, []string{"10.0.0.1", "01.03.2025"}},
		{"paid", query.Boolean, []string{"true", "FALSE", "maybe"}},
		{"due", query.Time, []string{"2025-03-01", "2025-03-01T10:00:00.5+02:00", "soon"}},
		{"tags", query.List, []string{`["a"]`, "b", "c", "1", "2", "3"}},
		{"title", query.Text, []string{"[draft] a"}},
	}
	for _, count := range []int{6, 240} {
		project := storetest.Project(t, "UTC")
		var events []schema.Event
		for _, c := range cases {
			events = append(events, eventsWith(count, 0, c.name, c.values...)...)
		}
		storetest.Write(t, project, events...)
		live := all(t, project)
		for _, c := range cases {
			assert.Equal(t, c.want, lookup(t, project, c.name).Type, c.name)
		}
		require.NoError(t, derive.RunDerivations(t.Context(), project))
		built := all(t, project)
		require.Len(t, built, len(cases))
		for i := range built {
			assert.Equal(t, built[i], lookup(t, project, built[i].Name))
			built[i].Column = live[i].Column
		}
		assert.Equal(t, live, built)
	}
}

func TestTheCatalogueFollowsTheEvents(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	events := slices.Concat(eventsWith(3, 0, "size", "1"), eventsWith(1, 1, "plan", "pro"))
	events[0].Name = "buy"
	storetest.Insert(t, project, events...)
	size := lookup(t, project, "size")
	assert.Equal(t, []any{query.Number, int64(3), 0.75, []string{"e", "buy"}, []string{"1"}},
		[]any{size.Type, size.Count, size.Coverage, size.Events, size.Examples})

	mistake := storetest.Insert(t, project, eventsWith(5, 0, "size", "XL")...)
	assert.Equal(t, query.Text, lookup(t, project, "size").Type)
	undo(t, project, mistake)
	require.NoError(t, derive.RunDerivations(ctx, project))
	assert.Equal(t, size, lookup(t, project, "size"))

	assert.Equal(t, query.Text, lookup(t, project, "new").Type)
	storetest.Write(t, project, slices.Concat(eventsWith(2, 2, "new", "true"), eventsWith(1, 2, "plan", "pro"))...)
	assert.Equal(t, query.Boolean, lookup(t, project, "new").Type)
	listed := all(t, project)
	require.Len(t, listed, 3)
	assert.Equal(t, []string{"size", "new", "plan"}, []string{listed[0].Name, listed[1].Name, listed[2].Name})

	first := calendar.DayOf(march)
	used, err := property.UsedSince(ctx, project, first+1)
	require.NoError(t, err)
	assert.Equal(t, []property.Use{{Name: "new", Count: 2, Latest: first + 2}, {Name: "plan", Count: 2, Latest: first + 2}}, used)
}

func TestAnEditorOverridesAType(t *testing.T) {
	ctx, project := t.Context(), storetest.Project(t, "UTC")
	storetest.Insert(t, project, eventsWith(1, 0, "zip", "1234")...)
	require.ErrorIs(t, property.SetType(ctx, project, "zip", "colour"), property.ErrType)
	for _, chosen := range []query.Type{query.Text, ""} {
		require.NoError(t, property.SetType(ctx, project, "zip", chosen))
		zip := lookup(t, project, "zip")
		assert.Equal(t, chosen != "", zip.Overridden)
		assert.Equal(t, chosen == "", zip.Type == query.Number)
	}
}

func TestOnlyAChangeOfLayoutMakesACatalogueStale(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, eventsWith(200, 0, "n", "1")...)
	catalog, err := property.Read(t.Context(), project)
	require.NoError(t, err)
	storetest.Insert(t, project, eventsWith(200, 0, "n", "2.50")...)
	assert.False(t, catalog.Stale())
	assert.True(t, lookup(t, project, "n").AllNumbers)
	storetest.Write(t, project, eventsWith(1, 0, "n", "1e3")...)
	assert.True(t, catalog.Stale())
	assert.False(t, lookup(t, project, "n").AllNumbers)
}

func TestUserPropertiesAreJudgedLikeOthers(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(),
		"INSERT INTO traits (name, value) VALUES ('seats', '2'), ('seats', '2'), ('seats', 'many'), ('seats', ''), ('tier', 'gold')"))
	for name, want := range map[string]query.Type{"seats": query.Number, "tier": query.Text, "none": query.Text} {
		judged, _, err := property.TraitType(t.Context(), project, name)
		require.NoError(t, err)
		assert.Equal(t, want, judged, name)
	}
}

func TestTextIsReadAsEachType(t *testing.T) {
	project := storetest.Project(t, "UTC")
	read := func(sql, text string) string {
		return lines(t, project, "SELECT ifNull(toString("+sql+"), 'NULL') FROM (SELECT toLowCardinality(materialize(@text)) AS text)",
			clickhouse.Named("text", text))[0]
	}
	for text, want := range map[string]string{
		"0": "0", "-1.50": "-1.5", "1e3": "1000", "2.5E-2": "0.025", "+5": "5", ".5": "0.5", "999999999999999": "999999999999999",
		"0.30000000000000004": "0.30000000000000004", "1000000000000000": "", "01": "", "+4915112345678": "", "1e999": "", "1.": "",
		"": "", "nan": "", "1\n": "", "1 000": "", "0x10": "",
	} {
		assert.Equal(t, want, read("if("+datatype.IsNumberSQL("text")+", toString(toFloat64OrNull(text)), '')", text), text)
	}
	for text, want := range map[string]string{
		"": "[]", "[]": "[]", "a": "['a']", "[a": "['[a']", `["a, b","é",1,2.5,true]`: "['a, b','é','1','2.5','true']",
	} {
		assert.Equal(t, want, read(datatype.ListSQL("text"), text), text)
	}
	shanghai := time.FixedZone("", 8*3600)
	for text, moment := range map[string]time.Time{
		"2025-03-01":                       time.Date(2025, 3, 1, 0, 0, 0, 0, shanghai),
		"2025-03-01 10:30":                 time.Date(2025, 3, 1, 10, 30, 0, 0, shanghai),
		"2025-03-10T00:00:00.000Z":         time.Date(2025, 3, 10, 8, 0, 0, 0, shanghai),
		"1950-03-01T10:00:00.123456+02:00": time.Date(1950, 3, 1, 16, 0, 0, 123e6, shanghai),
	} {
		assert.Equal(t, "1", read(datatype.IsTimeSQL("text"), text), text)
		assert.Equal(t, "0", read(datatype.IsBeforeSQL("text", moment), text), text)
		assert.Equal(t, "1", read(datatype.IsBeforeSQL("text", moment.Add(time.Millisecond)), text), text)
	}
	for _, text := range []string{"n/a", "2025", ""} {
		assert.Equal(t, "0", read(datatype.IsTimeSQL("text"), text), text)
	}
}

func TestOrdersTakeThePropertiesOfTheirEvents(t *testing.T) {
	project := storetest.Project(t, "UTC")
	event := func(name, key, value string) schema.Event {
		props := []schema.Prop{{Name: "Order ID", Value: "7"}, {Name: key, Value: value}}
		return schema.Event{Time: march, User: "a", Name: name, Props: props}
	}
	storetest.Insert(t, project, event("purchase", "store", "north"), event("purchase", "store", "south"),
		event("payment", "bank", "big"), event("refund", "store", "web"))
	read := func(table string) string {
		return sample.Text(t, project, "SELECT order_id, props['store'], props['bank'] FROM "+table)
	}
	assert.Equal(t, "('7','north','')", read("order_facts"))
	assert.Equal(t, "('7','north','') ('7','south','')", read("line_facts"))
	assert.Equal(t, "('7','north','big') ('7','web','')", read("payment_facts"))
}
