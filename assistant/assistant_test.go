package assistant_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/assistant"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
	"footfall/web"
	"footfall/web/views"
	"footfall/workspace"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// fortnight runs from 1 to 14 June. Ann and Bob open the app daily and Cy in the second week, and Ann buys twice.
func fortnight() (events []schema.Event) {
	add := func(day, hour int, user, name, os string, props ...schema.Prop) {
		events = append(events, schema.Event{
			Time: time.Date(2025, 6, day, hour, 0, 0, 0, time.UTC), User: user, Name: name, OS: os, Props: props,
		})
	}
	for day := 1; day <= 14; day++ {
		add(day, 9, "ann", "open", "ios")
		add(day, 9, "bob", "open", "android")
		if day > 7 {
			add(day, 9, "cy", "open", "ios")
		}
	}
	add(9, 10, "ann", "buy", "ios", schema.Prop{Name: "plan", Value: "pro"})
	add(10, 10, "ann", "buy", "ios", schema.Prop{Name: "plan", Value: "pro"})
	return events
}

type client struct {
	*mcp.ClientSession
	t       *testing.T
	project *store.Project
	site    *web.Site
}

func connect(t *testing.T, events ...schema.Event) client {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	if len(events) > 0 {
		storetest.Insert(t, project, events...)
	}
	site, err := web.NewSite("", views.All())
	require.NoError(t, err)
	running := httptest.NewServer(assistant.Server{
		Project: func(ctx context.Context) (*store.Project, error) { return project.Store.Project(ctx, project.Name) },
		Site:    site, Address: "https://example.com/stats", Now: func() time.Time { return reporttest.Now },
		Explain: error.Error,
	})
	t.Cleanup(running.Close)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: running.URL}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return client{session, t, project, site}
}

// try gives the text of a result, with P for the project's address.
func (c client) try(tool, arguments string) (text string, failed bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	require.NoError(c.t, err)
	text = result.Content[0].(*mcp.TextContent).Text
	return strings.ReplaceAll(text, "https://example.com/stats/p/"+c.project.Name, "P"), result.IsError
}

func (c client) call(tool, arguments string) string {
	c.t.Helper()
	text, failed := c.try(tool, arguments)
	require.False(c.t, failed, "%s %s: %s", tool, arguments, text)
	return text
}

type answer struct {
	Link     string
	Cut      []string
	Rows     [][]any
	Meta     struct{ From, To string }
	Previous *answer
}

func (c client) run(tool, arguments string) (a answer) {
	c.t.Helper()
	require.NoError(c.t, json.Unmarshal([]byte(c.call(tool, arguments)), &a))
	return a
}

func TestToolsAreFewSmallAndReadOnly(t *testing.T) {
	c := connect(t)
	listed, err := c.ListTools(t.Context(), nil)
	require.NoError(t, err)
	var names []string
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
		assert.True(t, tool.Annotations.ReadOnlyHint, tool.Name)
	}
	assert.ElementsMatch(t, []string{
		"describe_project", "list_values", "run_trends", "run_funnel", "describe_report", "run_report", "run_saved",
	}, names)
	encoded, err := json.Marshal(listed.Tools)
	require.NoError(t, err)
	assert.Less(t, len(encoded), 20_000)
	assert.Less(t, len(c.InitializeResult().Instructions), 2000)
	assert.Contains(t, string(encoded), "Likewise event2 to event10.")
	assert.Contains(t, string(encoded), "Likewise filter2 to filter20.")
	for _, r := range reports.All() {
		assert.False(t, r.Takes("report") || r.Takes("parameters"), "%s shares a name with run_report", r.Name)
		assert.Contains(t, c.call("describe_report", `{"report":"`+r.Name+`"}`), `"limit":{"default":300,`)
	}
	assert.Contains(t, c.call("describe_project", `{}`), `"data":"none yet"`)
	assert.Contains(t, c.call("run_trends", `{}`), "The project has no data yet.")
}

func TestReportsGiveExactCompactRows(t *testing.T) {
	c := connect(t, fortnight()...)
	trend := c.call("run_trends", `{"days":7,"interval":"none","event":"open","measure":"users","compare":"previous"}`)
	assert.Contains(t, trend, `"columns":["period","value","complete"],"rows":[["2025-06-08",3,true]]`)
	assert.Contains(t, trend, `"rows":[["2025-06-01",2,true]]}`)
	assert.Contains(t, trend, `"link":"P/trends?against=weekdays&compare=previous&days=7&event=open&interval=none&`+
		`measure=users&to=2025-06-14"`)
	assert.NotContains(t, trend, `"cut"`)
	assert.NotContains(t, trend, "misleads")

	funnel := c.call("run_funnel", `{"step":["open","buy"],"window":"2h","filter":null,"by":""}`)
	assert.Contains(t, funnel, `"rows":[[1,"open",3,1,null,null,0,2],[2,"buy",1,0.333333,0.333333,3600,0,null]]`)
	assert.Contains(t, funnel, `"over_time":{"columns":[`)

	assert.Contains(t, c.call("run_report", `{"report":"active","parameters":{"days":2,"filter":["os:eq:ios"]}}`),
		`"rows":[["2025-06-13",2,0,true],["2025-06-14",2,0,true]]`)
	assert.Contains(t, c.call("run_report", `{"report":"active","days":10,"compare":"previous"}`),
		"The data begins on 2025-06-01")
	assert.Contains(t, c.call("run_report", `{"report":"active","days":7,"compare":"previous","limit":1}`),
		`"figures":["Active users: 3, up 50.0% (from 2)"`)
	assert.Contains(t, c.call("run_report", `{"report":"retention"}`), `"Day 1 retention: 100.0%"`)
	assert.Contains(t, c.call("run_trends", `{"event":["opn"]}`), "no event called “opn”")
}

func TestALinksPageAsksTheSameQuestion(t *testing.T) {
	c := connect(t, fortnight()...)
	needs := map[string]string{
		"funnel": `"step":["open","buy"]`, "drop-off": `"step":["open","buy"]`, "timeline": `"user":"ann"`,
		"unit": `"field":"prop.plan","id":"pro"`, "experiment": `"exposure":"open","variant":"os","event":"buy"`,
		"attribution": `"event":"buy"`, "why": `"days":5`,
	}
	questions := [][2]string{
		{"active", `"days":3,"compare":"previous"`}, {"active", `"range":"last_week"`},
		{"active", `"range":"this_month","compare":"previous"`}, {"why", `"from":"2025-06-10"`},
		{"active", `"days":3,"interval":"week"`}, {"cube", `"dims":"os,channel","mask":"10"`},
	}
	for _, r := range reports.All() {
		questions = append(questions, [2]string{r.Name, needs[r.Name]})
	}
	for _, question := range questions {
		arguments := fmt.Sprintf(`{"report":%q,"parameters":{%s}}`, question[0], question[1])
		text, failed := c.try("run_report", arguments)
		if !assert.False(t, failed, "%s: %s", arguments, text) {
			continue
		}
		assert.NotContains(t, text, "figures are missing", arguments)
		var asked answer
		require.NoError(t, json.Unmarshal([]byte(text), &asked))
		link, err := url.Parse(asked.Link)
		require.NoError(t, err)
		require.Equal(t, "P/"+question[0], link.Path)
		page := c.site.NewPage(link)
		page.Project, page.Now = c.project, reporttest.Now
		state, err := page.NewReportPage(t.Context(), reports.Find(question[0]), link.Query())
		require.NoError(t, err)
		again, err := json.Marshal(map[string]any{"report": question[0], "parameters": state.Values})
		require.NoError(t, err)
		shown := c.run("run_report", string(again))
		shown.Link = asked.Link
		assert.Equal(t, asked, shown, asked.Link)
	}
}

func TestACutResultSaysHowToGoOn(t *testing.T) {
	const hostile = "\"],\n<b>&"
	var events []schema.Event
	for i := range 350 {
		events = append(events, schema.Event{
			Time: storetest.At("2025-06-14 09:00:00"), User: "ann", Name: "open", Item: fmt.Sprintf("%03d%s", i, hostile),
			Props: []schema.Prop{{Name: "essay", Value: fmt.Sprintf("%03d", i) + strings.Repeat("x", 600)}},
		})
	}
	c := connect(t, events...)
	first := c.run("run_trends", `{"by":"item","interval":"none","sort":"item"}`)
	require.Len(t, first.Rows, 300)
	assert.Equal(t, "000"+hostile, first.Rows[0][1])
	assert.Contains(t, first.Cut[0], "Only rows 1 to 300 are here, and more follow: repeat the call with offset=300.")
	rest := c.run("run_trends", `{"by":"item","interval":"none","sort":"item","offset":300}`)
	require.Len(t, rest.Rows, 50)
	assert.Equal(t, "300"+hostile, rest.Rows[0][1])
	assert.Empty(t, rest.Cut)

	wide := c.run("run_trends", `{"by":"prop.essay","interval":"none","sort":"prop.essay","offset":10}`)
	require.Len(t, wide.Rows, 31)
	assert.Equal(t, "010"+strings.Repeat("x", 497)+"…", wide.Rows[0][1])
	assert.Contains(t, wide.Cut[0], "cut at 500 characters")
	assert.Contains(t, wide.Cut[1], "Only rows 11 to 41 are here, and more follow: repeat the call with offset=41.")

	assert.Contains(t, c.call("list_values", `{"field":"item"}`), "only the most common values")
	assert.NotContains(t, c.call("list_values", `{"field":"item","search":"249"}`), `"cut"`)
}

func TestErrorsSayHowToCorrectTheCall(t *testing.T) {
	c := connect(t, fortnight()...)
	for _, wrong := range [][3]string{
		{"run_report", `{}`, "report: is missing. active: How many"},
		{"run_report", `{"report":"dau"}`, `report: "dau" is not one of active, retention`},
		{"run_report", `{"report":"active","parameters":"days=7"}`, `parameters: must be an object such as {"days":7}`},
		{"run_report", `{"report":"active","parameters":{"dayz":7}}`, "dayz: unknown parameter; active takes from, to"},
		{"run_trends", `{"days":"many"}`, "from 1 to 7320. About days: Length of the range"},
		{"run_trends", `{"by":"oss"}`, `unknown field "oss"; use one of`},
		{"run_trends", `{"filter":[{"os":"ios"}]}`, `A filter is text such as "os:eq:ios"`},
		{"run_trends", `{"filter":"os=ios"}`, "field:op:value, with op one of eq"},
		{"run_trends", `{"limit":5000}`, "from 1 to 1000; offset gives further rows"},
		{"run_trends", `[1]`, "must be a JSON object"},
		{"run_funnel", `{"step":"open"}`, "a funnel needs 2 to 20 steps"},
		{"list_values", `{"for":"os"}`, "for: unknown parameter; list_values takes days, field, from"},
		{"list_values", `{"field":["os","city"]}`, "field: takes one value"},
		{"run_saved", `{"name":"Sales"}`, "describe_project lists them"},
		{"run_saved", `{"name":"health","from":"May"}`, "is not a date like"},
		{"run_saved", `{"name":"health","offset":8}`, "from 0 to 7"},
	} {
		text, failed := c.try(wrong[0], wrong[1])
		assert.True(t, failed, wrong[1])
		assert.Contains(t, text, wrong[2], wrong[1])
	}
}

func TestOneCallNamesAllThatAQuestionNeeds(t *testing.T) {
	c := connect(t, append(fortnight(), schema.Event{Time: storetest.At("2025-06-02 09:00:00"), User: "ann", Name: "debug"})...)
	ctx, p := t.Context(), c.project
	require.NoError(t, p.EventNames().Set(ctx, "debug", catalog.EventName{Hidden: true}))
	require.NoError(t, p.EventNames().Set(ctx, "buy", catalog.EventName{Label: "Purchase", Description: "Paid in full"}))
	require.NoError(t, dictionary.Change(ctx, p, func(d *dictionary.Dictionary) error {
		return d.Metrics.Put("", &dictionary.SavedMetric{
			Named:   dictionary.Named{Name: "Buyers"},
			Metrics: []dictionary.Metric{{Selection: dictionary.Selection{Events: []string{"buy"}}, Measure: "users"}},
		})
	}))
	staff, err := segments.Of(p).Create(ctx, "Staff", &segments.Rule{Actions: []segments.Action{{Event: "buy", Times: 1}}}, nil)
	require.NoError(t, err)
	require.NoError(t, workspace.AddNote(ctx, p, reporttest.Run(t, p, "active").Meta.Horizon, "Release 2"))

	described := c.call("describe_project", `{}`)
	for _, part := range []string{
		`"data":{"from":"2025-06-01","has_orders":false,"to":"2025-06-14"}`, `"today":"2025-06-15"`,
		`"rows":[["open",35,"2025-06-14",""],["buy",2,"2025-06-10","Purchase; Paid in full"]]`,
		`["prop.plan","text","such as pro; on buy"]`, `["health","Product health"]`, `[["2025-06-14","Release 2"]]`,
		`"saved_metrics":[{"name":"Buyers","metrics":[{"events":["buy"],"measure":"users"}]}]`, `{"name":"Staff","rule":`,
	} {
		assert.Contains(t, described, part)
	}
	found := c.call("describe_project", `{"search":"PAID nothing"}`)
	assert.Contains(t, found, `"rows":[["buy",2,`)
	assert.NotContains(t, found, "Staff")

	assert.Contains(t, c.call("run_trends", `{"saved":"Buyers","interval":"none","days":7}`), `[["2025-06-08",1,true]]`)
	values := c.call("list_values", `{"field":"os","days":7}`)
	assert.Contains(t, values, `"values":["ios","android"]`)
	assert.Contains(t, values, `"link":"P/trends?by=os&compare=none&days=7&interval=none&sort=-value&to=2025-06-14"`)

	require.NoError(t, segments.Of(p).LeaveOut(ctx, staff.ID, true))
	without := c.call("run_trends", `{"measure":"users","interval":"none","days":7}`)
	assert.Contains(t, without, `[["2025-06-08",2,true]]`)
	assert.Contains(t, without, `"left_out":"Staff"`)
}

func TestADashboardGivesItsPagesFigures(t *testing.T) {
	c := connect(t, fortnight()...)
	health := c.call("run_saved", `{"name":"product HEALTH","days":7}`)
	assert.Contains(t, health, `"link":"P/dashboards/health?days=7"`)
	assert.Contains(t, health, `"Active users: 3, up 50.0% (from 2)"`)
	assert.Contains(t, health, `"rows":[["2025-06-08","open",21,true],["2025-06-08","buy",2,true]]`)
	assert.NotContains(t, health, `"error"`)
	assert.Contains(t, c.call("run_saved", `{"name":"Daily active users","days":7,"filter":"os:eq:ios"}`),
		`"Active users: 2, up 100% (from 1)"`)

	require.NoError(t, workspace.Change(t.Context(), c.project, func(w *workspace.Workspace) error {
		board, err := w.AddDashboard("Long")
		require.NoError(t, err)
		board.Query = "days=2&filter=os:eq:android"
		for i := range 13 {
			saved, err := w.Save("Same", "trends", map[bool]string{true: "by=gone", false: "interval=none"}[i == 0])
			require.NoError(t, err)
			board.Panels = append(board.Panels, &workspace.Panel{Saved: saved.ID})
		}
		return nil
	}))
	long := c.call("run_saved", `{"name":"Long"}`)
	assert.Contains(t, long, "repeat the call with offset=12")
	assert.Equal(t, 1, strings.Count(long, `"error":"by: unknown field`))
	assert.Equal(t, 11, strings.Count(long, `"rows":[["2025-06-13",2,true]]`))
	assert.Equal(t, 1, strings.Count(c.call("run_saved", `{"name":"Long","offset":12}`), `"name":"Same"`))
	text, _ := c.try("run_saved", `{"name":"Same"}`)
	assert.Contains(t, text, "give one of the ids")
}
