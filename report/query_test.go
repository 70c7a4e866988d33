package report_test

import (
	"context"
	"encoding/json"
	"net/url"
	"testing"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	"github.com/stretchr/testify/require"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

const awkwardText = "a'\\\"; DROP \\N {p0:String} @p0 $from ?\tb\nc:eq:d"

func TestFilters(t *testing.T) {
	project := storetest.Project(t, "UTC")
	at := storetest.At("2025-03-01 10:00:00")
	storetest.Insert(t, project,
		schema.Event{Time: at, User: "a", OS: "iOS", Version: "v1.10", Page: "/Item/7", Value: 100_000, HasValue: true, Props: []schema.Prop{{Name: "a:b", Value: "10"}}},
		schema.Event{Time: at, User: "b", OS: "android", Version: "v1.9", Page: awkwardText, DurationMS: 2500, HasDuration: true, Props: []schema.Prop{{Name: "a:b", Value: "9"}}},
		schema.Event{Time: at, User: "c"})
	for filter, want := range map[string][]string{
		"os:eq:IOS": {"a"}, "os:ne:ios": {"b", "c"}, "os:eq:": {"c"}, "os:in:ios, android": {"a", "b"}, "os:not_in:ios,android": {"c"},
		"os:set": {"a", "b"}, "value:unset": {"b", "c"}, "value:eq:0.10": {"a"}, "value:ne:0.1": {"b", "c"}, "duration:gt:2": {"b"},
		"page:contains:item": {"a"}, `page:matches:^/Item/\d+$`: {"a"}, "page:eq:" + awkwardText: {"b"},
		"version:gt:1.9": {"a"}, "version:lt:1.10": {"b"}, "prop.a:b:gt:9.5": {"a"}, "prop.other:set": {},
	} {
		require.Equal(t, want, reporttest.Rows(t, reporttest.Run(t, project, "users", "filter="+filter), "user"), filter)
	}
}

func TestColumnarQueriesKeepBoundText(t *testing.T) {
	q, err := reports.Find("active").NewQuery(t.Context(), report.Request{Project: storetest.Project(t, "UTC"), Values: url.Values{}})
	require.NoError(t, err)
	var column proto.ColStr
	var got string
	require.NoError(t, q.Plan.Columnar(t.Context(), ch.Query{
		Body: "SELECT " + q.Plan.Bind(awkwardText) + " AS text", Result: proto.Results{{Name: "text", Data: &column}},
		OnResult: func(context.Context, proto.Block) error {
			return column.ForEach(func(_ int, text string) error { got = text; return nil })
		},
	}))
	require.Equal(t, awkwardText, got)
}

func TestBadParametersAreNamed(t *testing.T) {
	project := storetest.Project(t, "UTC")
	for _, test := range [][]string{
		{"dayz", "active", "dayz=3"}, {"days", "active", "days=0"}, {"days", "active", "days=1", "days=2"},
		{"from", "active", "from=03/01/2025"}, {"from", "active", "from=2025-03-02", "to=2025-03-01"},
		{"interval", "active", "interval=year"}, {"window", "active", "window=7", "interval=week"},
		{"by", "active", "by=colour"}, {"by", "active", "by=os,os"}, {"sort", "active", "sort=size"},
		{"filter", "active", "filter=os"}, {"filter", "active", "filter=page:matches:("}, {"filter", "active", "filter=value:gt:much"},
		{"mask", "cube", "mask=10"}, {"cumulative", "trends", "measure=avg", "cumulative=true"},
	} {
		_, err := reporttest.Try(t, project, test[1], test[2:]...)
		var invalid *query.ParamError
		require.ErrorAs(t, err, &invalid, "%q", test)
		require.Equal(t, test[0], invalid.Param, "%q", test)
	}
}

func TestComparisonCoversTheSameElapsedTime(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project,
		schema.Event{Time: storetest.At("2025-06-14 11:00:00"), User: "morning"},
		schema.Event{Time: storetest.At("2025-06-14 13:00:00"), User: "afternoon"},
		schema.Event{Time: storetest.At("2025-06-15 09:00:00"), User: "morning"})
	table := reporttest.Run(t, project, "active", "days=1", "compare=previous")
	require.Equal(t, []string{"2025-06-14,1,1,true"}, reporttest.Rows(t, table.Previous, "period,active_users,new_users,complete"))

	encoded, err := json.Marshal(table)
	require.NoError(t, err)
	require.Contains(t, string(encoded), `"rows":[{"period":"2025-06-15","active_users":1,"new_users":0,"complete":false}]`)
}
