package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/report"
	"footfall/report/reporttest"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

const dictionaryAPI = "/api/v1/projects/{project}/dictionary"

// spenders has ann, who came by an ad and spent 150, bob, who spent 30, and cy, who only looked.
func spenders() (events []schema.Event) {
	for i, e := range []struct {
		user, name, channel, key, value string
		spent                           int64
	}{
		{"ann", "look", "cpc", "plan", "pro", 0}, {"ann", "buy", "cpc", "coupon", "TEN", 100},
		{"ann", "Bought", "cpc", "Coupon", "FIVE", 50}, {"bob", "look", "seo", "plan", "free", 0},
		{"bob", "buy", "seo", "plan", "free", 30}, {"cy", "look", "email", "plan", "free", 0},
	} {
		events = append(events, schema.Event{
			Time: storetest.At(fmt.Sprintf("2025-06-13 0%d:00:00", i)), User: e.user, Name: e.name, Channel: e.channel,
			Value: e.spent * 1e6, HasValue: e.spent > 0, Props: []schema.Prop{{Name: e.key, Value: e.value}},
		})
	}
	return events
}

func sendJSON(s *servertest.Server, path, body string) servertest.Response {
	return s.Do(http.MethodPost, dictionaryAPI+path, body, "Content-Type", "application/json")
}

// define posts pairs of path and body to the dictionary's API.
func define(t *testing.T, s *servertest.Server, pairs ...string) {
	t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		answer := sendJSON(s, pairs[0], pairs[1])
		require.Equal(t, http.StatusOK, answer.Status, answer.Body)
	}
}

func defineUsual(t *testing.T, s *servertest.Server) {
	t.Helper()
	define(t, s,
		"/custom-events", `{"name":"Paid","parts":[{"events":["buy","Bought"]}]}`,
		"/metrics", `{"name":"Revenue","metrics":[{"events":["Paid"],"measure":"sum"}]}`,
		"/computed-properties", `{"name":"Source","otherwise":"organic","groups":[{"name":"paid","filters":["channel:eq:cpc"]}]}`)
}

func trendRows(t *testing.T, s *servertest.Server, columns string, args ...string) []string {
	t.Helper()
	return reporttest.Rows(t, reporttest.Run(t, s.Project, "trends", append(args, "interval=none")...), columns)
}

func detailOf(t *testing.T, answer servertest.Response) string {
	t.Helper()
	var problem struct{ Detail string }
	require.NoError(t, json.Unmarshal([]byte(answer.Body), &problem), answer.Body)
	return fmt.Sprint(answer.Status, " ", problem.Detail)
}

func TestACustomEventTakesInEventsThatArriveUnderItsName(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	define(t, s, "/custom-events", `{"name":"Paid","parts":[{"events":["buy"]}]}`)
	storetest.Insert(t, s.Project, schema.Event{Time: storetest.At("2025-06-13 09:00:00"), User: "cy", Name: "Paid"})
	const panel, note = "/p/{project}/panels/trends?event=Paid", "leaves out the events that are sent under its name"
	assert.Equal(t, []string{"2"}, trendRows(t, s, "value", "event=Paid"))
	assert.Contains(t, s.Get(panel), note)

	define(t, s, "/custom-events?replaces=Paid", `{"name":"Paid","parts":[{"events":["buy","Paid"]}]}`)
	assert.Equal(t, []string{"3"}, trendRows(t, s, "value", "event=Paid"))
	assert.NotContains(t, s.Get(panel), note)
	postForm(t, s, "/dictionary/custom-events/delete", "name", "Paid")
	assert.Equal(t, []string{"1"}, trendRows(t, s, "value", "event=Paid"))
}

func TestASavedFormulaKeepsTheFormatThatItWasShownIn(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	page := parsePage(t, s.Get("/p/{project}/trends?measure=sum&format=time&measure2=users&formula=A/B"))
	pairs := []string{"name", "Each"}
	for _, input := range page.one(".metrics").all(".sheet")[2].all("input") {
		if input.attr("type") == "hidden" {
			pairs = append(pairs, input.attr("name"), input.attr("value"))
		}
	}
	postForm(t, s, "/dictionary/metrics", pairs...)
	assert.Equal(t, "1m 00s", parsePage(t, s.Get("/p/{project}/trends?saved=Each")).figure("Each").one(".value").text())
}

func TestFaultyDefinitionsAreRefusedWithTheirCause(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	defineUsual(t, s)
	define(t, s, "/events", `{"name":"look","label":"Looked"}`)
	postForm(t, s, "/segments", "title", "Ads", "kind", "user", "name", "computed.Source", "operator", "eq", "value", "paid")
	before := s.Get(dictionaryAPI)
	for _, c := range [][3]string{
		{"/custom-events", `{"name":"buy","parts":[{"events":["look"]}]}`, "409 An event is already called “buy”"},
		{"/custom-events", `{"name":"Looked","parts":[{"events":["buy"]}]}`, "409 An event is already called"},
		{"/custom-events", `{"name":"Paid","parts":[{"events":["buy"]}]}`, "409 Another definition has or had"},
		{"/custom-events", `{"name":"a|b","parts":[{"events":["buy"]}]}`, "400 A name has 1 to 80"},
		{"/custom-events", `{"name":"X","parts":[]}`, "400 X: each part needs an event"},
		{"/custom-events", `{"name":"X","parts":[{"events":["buy"],"filters":["hue:eq:1"]}]}`, `400 X: unknown field "hue"`},
		{"/custom-events", `null`, "400 The body is not"},
		{"/custom-events?replaces=Paid", `{"name":"Paid","parts":[{"events":["Paid"]}]}`, `400 Paid: "Paid" is defined by itself`},
		{"/custom-events?replaces=Gone", `{"name":"X","parts":[{"events":["buy"]}]}`, "404"},
		{"/metrics", `{"name":"X","formula":"A/B","metrics":[{}]}`, "400 X: "},
		{"/metrics", `{"name":"X","metrics":[]}`, "400 X: "},
		{"/metrics", `{"name":"X","format":"miles","metrics":[{}]}`, "400 X: a format is one of"},
		{"/computed-properties", `{"name":"X","groups":[]}`, "400 X: each group needs"},
		{
			"/computed-properties?replaces=Source", `{"name":"Source","groups":[{"name":"p","filters":["page:eq:/"]}]}`,
			`400 segment "Ads": computed.Source belongs to an event`,
		},
		{"/events", `{"name":"buy","label":"Paid"}`, "409"},
		{"/events", `{"name":"buy","merged_into":"Paid"}`, "400 The project has no event called “Paid”"},
		{"/events", `{"name":"buy","merged_into":"buy"}`, "400 Only what is not merged"},
		{"/properties", `{"name":"prop.plan","merged_into":"country"}`, "400 Merge it into another property"},
		{"/properties", `{"name":"prop.nothing","hidden":true}`, "400 The project has no property"},
		{"/properties", `{"name":"prop.plan","hidden":true,"type":"colour"}`, "400 A type is"},
	} {
		detail := detailOf(t, sendJSON(s, c[0], c[1]))
		assert.True(t, strings.HasPrefix(detail, c[2]), "%s: %s", c[1], detail)
	}
	assert.Equal(t, before, s.Get(dictionaryAPI))
}

func TestADefinitionIsRenamedFreelyAndDeletedOnlyOnceUnused(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	defineUsual(t, s)
	postForm(t, s, "/saved", "name", "Checkout", "report", "funnel", "query", "step=look&step=Paid|look&by=computed.Source")
	postForm(t, s, "/dictionary/custom-events/describe", "replaces", "Paid", "name", "Ordered")
	remove := func(path string) servertest.Response { return s.Do(http.MethodDelete, dictionaryAPI+path, "") }

	assert.Equal(t, []string{"paid,150", "organic,30"}, trendRows(t, s, "computed.Source,value", "saved=Revenue", "by=computed.Source"))
	assert.Contains(t, s.Get("/p/{project}/funnel?step=look&step=Paid"), "<b>Ordered</b>")
	assert.Equal(t, "409 “Ordered” cannot be deleted while these use it: Checkout (saved report), Revenue (saved metric).",
		detailOf(t, remove("/custom-events?name=Paid")))
	assert.Equal(t, "409 “Source” cannot be deleted while these use it: Checkout (saved report).",
		detailOf(t, remove("/computed-properties?name=Source")))
	assert.Equal(t, http.StatusOK, remove("/metrics?name=Revenue").Status)
	assert.Equal(t, http.StatusNotFound, remove("/metrics?name=Revenue").Status)
}

func TestATrendsColumnIsSavedAsAMetricAndEdited(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	postForm(t, s, "/dictionary/metrics", "name", "Spend", "column", "formula",
		"query", "event=look&measure=users&event2=Bought&event3=buy&measure3=sum&formula="+url.QueryEscape("C/A*3"))
	assert.Equal(t, []string{"130"}, trendRows(t, s, "value", "saved=Spend"))

	page := s.Get("/p/{project}/dictionary/metrics/entry?name=Spend")
	assert.Contains(t, page, "A/B*3; A = Sum (Value) · buy; B = Users · look")
	edit, err := url.Parse(linkIn(t, page, "editing=Spend"))
	require.NoError(t, err)
	postForm(t, s, "/dictionary/metrics", "name", "Spent", "replaces", "Spend", "column", "value", "query", edit.RawQuery)
	assert.Equal(t, []string{"130,130"}, trendRows(t, s, "value,value2", "saved=Spend", "saved2=Spent"))
}

func TestSegmentRulesDrawOnDefinitions(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, spenders()...)
	defineUsual(t, s)
	define(t, s, "/metrics", `{"name":"Net","formula":"A-B*40","metrics":[{"saved":"Revenue"},{"events":["Paid"]}]}`,
		"/metrics", `{"name":"Basket","metrics":[{"events":["Paid"],"measure":"avg"}]}`)
	for rule, people := range map[string]int{
		"kind=reaches&name=Revenue&value=100&days=30":           1,
		"kind=reaches&name=Revenue&value=30":                    2,
		"kind=reaches&name=Revenue&value=0":                     3,
		"kind=below&name=Revenue&value=30":                      1,
		"kind=reaches&name=Net&value=0":                         2, // ann has 70, bob -10, and cy 0
		"kind=below&name=Net&value=0":                           1,
		"kind=reaches&name=Basket&value=0":                      2, // cy has no average
		"kind=did&name=Paid&times=2":                            1,
		"kind=user&name=computed.Source&operator=eq&value=paid": 1,
		"kind=reaches&name=Revenue&value=1&operator=&kind=where&name=computed.Source&operator=ne&value=paid": 1,
	} {
		assert.JSONEq(t, fmt.Sprintf(`{"people":%d}`, people), s.Get("/p/{project}/segments/count?"+rule), rule)
	}
	assert.Equal(t, http.StatusBadRequest, s.Do(http.MethodGet, "/p/{project}/segments/count?kind=reaches&name=Net&value=NaN", "").Status)

	postForm(t, s, "/segments", "title", "Big", "kind", "reaches", "name", "Revenue", "value", "100", "days", "30")
	assert.Contains(t, s.Get("/p/{project}/segments"), "“Revenue” is at least 100 in the last 30 days")
	assert.Equal(t, []string{"3"}, trendRows(t, s, "value", "filter=segment:eq:Big"))
	assert.Contains(t, s.Get("/p/{project}/dictionary/metrics/entry?name=Revenue"), "Big (segment)")
}

func TestAnAlertWatchesAnyFigureOfATrend(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, append(spenders(), schema.Event{Time: storetest.At("2025-06-14 12:00:00"), User: "cy", Name: "look"})...)
	defineUsual(t, s)
	const trend = "event=look&saved2=Revenue&formula=B/A&filter=computed.Source:eq:paid&by=value&bins=50&segment=all&chart=bar"
	for _, figure := range []string{"value2", "formula"} {
		postForm(t, s, "/alerts/new", "name", figure, "report", "trends", "query", trend, "figure", figure,
			"kind", "above", "threshold", "100")
	}
	board, err := alert.Read(t.Context(), s.Project)
	require.NoError(t, err)
	for _, a := range board.Alerts {
		assert.Equal(t, "event=look&filter=computed.Source%3Aeq%3Apaid&formula=B%2FA&saved2=Revenue", a.Rule.Query)
		table, err := a.Rule.Latest(t.Context(), s.Project, storetest.At("2025-06-14 13:00:00"))
		require.NoError(t, err)
		assert.InDelta(t, 150, report.Float(alert.FigureIn(table, a.Rule.Column)), 0)
	}
	page := s.Get("/p/{project}/alerts")
	assert.Contains(t, page, "Revenue is above 100")
	assert.Contains(t, page, "A/B; A = Revenue; B = Events · look · Source is paid")
	assert.Contains(t, s.Get(linkIn(t, page, "saved=Revenue")), `<option value="value" selected>Revenue`)
	assert.Contains(t, s.Get("/p/{project}/dictionary/custom-events"), "Revenue (saved metric)")
	assert.Contains(t, s.Get("/p/{project}/dictionary/metrics"), "value2 (alert), formula (alert)")
}
