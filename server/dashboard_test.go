package server_test

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/alert"
	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/workspace"
)

// tenDays has one user on June 1, two on June 2 and so on. The odd ones use iOS, and every third pays.
func tenDays() (events []schema.Event) {
	for day := 1; day <= 10; day++ {
		for user := 1; user <= day; user++ {
			e := schema.Event{
				Time: storetest.At(fmt.Sprintf("2025-06-%02d 10:00:00", day)), User: fmt.Sprint("u", user), Name: schema.PageView, Page: "/",
				OS: []string{"android", "ios"}[user%2], Item: "sku",
			}
			if events = append(events, e); user%3 == 0 {
				e.Name = "pay"
				events = append(events, e)
			}
		}
	}
	return events
}

func postForm(t *testing.T, s *servertest.Server, path string, pairs ...string) {
	t.Helper()
	response := tryForm(s, path, pairs...)
	require.Equal(t, http.StatusOK, response.Status, "%s: %s", path, response.Body)
}

func tryForm(s *servertest.Server, path string, pairs ...string) servertest.Response {
	form := url.Values{}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		form.Add(pairs[0], pairs[1])
	}
	return s.Do(http.MethodPost, "/p/{project}"+path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded", "Accept", "application/json")
}

func workspaceOf(t *testing.T, s *servertest.Server) *workspace.Workspace {
	w, err := workspace.Read(t.Context(), s.Project)
	require.NoError(t, err)
	return w
}

func lastSaved(t *testing.T, s *servertest.Server) *workspace.Saved {
	reports := workspaceOf(t, s).Reports
	return reports[len(reports)-1]
}

func shareHealth(t *testing.T, s *servertest.Server) string {
	postForm(t, s, "/dashboards/health/share")
	token, err := workspace.TokenOf(t.Context(), s.Project, "health")
	require.NoError(t, err)
	return "/share/" + token
}

var firstFigure = regexp.MustCompile(`<dd class="value">(?:<[^>]*>)?([^<]*)`)

func TestSavedDatesRollUnlessFixed(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	for _, c := range [][3]string{
		{"from=2025-06-01&to=2025-06-07&filter=os:eq:ios&offset=50", "", "days=7&filter=os%3Aeq%3Aios"},
		{"from=2025-06-01", "rolling", "from=2025-06-01"},
		{"days=3&compare=none", "fixed", "compare=none&from=2025-06-08&to=2025-06-10"},
	} {
		postForm(t, s, "/saved", "name", "Mine", "report", "active", "query", c[0], "dates", c[1])
		assert.Equal(t, c[2], lastSaved(t, s).Query)
	}
	id := lastSaved(t, s).ID
	postForm(t, s, "/saved/"+id, "name", " New \n name ", "report", "active", "query", "days=2", "dashboard", "health")
	assert.Equal(t, &workspace.Saved{Named: workspace.Named{ID: id, Name: "New name"}, Report: "active", Query: "days=2"}, lastSaved(t, s))
	assert.Contains(t, s.Get("/p/{project}/saved/"+id), "Jun 9 – Jun 10, 2025")
	assert.True(t, workspaceOf(t, s).Dashboards[0].Shows(id))

	postForm(t, s, "/saved/"+id+"/delete")
	assert.False(t, workspaceOf(t, s).Dashboards[0].Shows(id))
}

func TestARefusedFormStoresNothing(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	before := workspaceOf(t, s)
	for cause, form := range map[string][]string{
		"between 1 and 200": {"/saved", "name", "A", "report", "active", "dashboard", "new", "dashboard_name", " "},
		"unknown field":     {"/saved", "name", "A", "report", "active", "query", "filter=colour:set"},
		"no report called":  {"/saved", "name", "A", "report", "nothing"},
		"16 KB":             {"/saved", "name", "A", "report", "active", "query", strings.Repeat("filter=os:set&", 2000)},
		"larger than":       {"/dashboards", "name", strings.Repeat("a", 70_000)},
		"whole number":      {"/dashboards/health/scope", "query", "days=x"},
		"that way":          {"/dashboards/health/panels/health-1", "width", "huge", "show", "chart"},
		"Choose a day":      {"/notes", "day", "soon", "text", "A"},
		"as a number":       {"/alerts/new", "name", "A", "kind", "below", "report", "active", "figure", "new_users", "threshold", "NaN"},
		"no such source":    {"/alerts/new", "name", "A", "kind", "quiet", "source", "/var/log", "hours", "1"},
		"an address like":   {"/webhook", "address", "example.com"},
	} {
		response := tryForm(s, form[0], form[1:]...)
		assert.GreaterOrEqual(t, response.Status, 400, cause)
		assert.Contains(t, response.Body, cause)
	}
	assert.Equal(t, before, workspaceOf(t, s))
}

func TestTheStarterDashboardWorksAndStaysDeleted(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	for _, panel := range workspaceOf(t, s).Dashboards[0].Panels {
		assert.NotContains(t, s.Get("/p/{project}/dashboards/health/panels/"+panel.Saved), "data-blank", panel.Saved)
	}
	assert.Contains(t, s.Get("/p/{project}/dashboards", "Accept-Language", "zh"), "产品健康度")
	link := shareHealth(t, s)
	postForm(t, s, "/dashboards/health/delete")
	assert.Contains(t, s.Get("/p/{project}/dashboards"), "No dashboards yet")
	assert.Equal(t, http.StatusNotFound, s.Do(http.MethodGet, link, "").Status)
}

func TestADashboardsScopeReachesEveryPanelOrThePanelSaysSo(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/saved", "name", "Payers", "report", "active", "query", "from=2025-06-09&filter=event:eq:pay", "dashboard", "health")
	panel := "/p/{project}/dashboards/health/panels/" + lastSaved(t, s).ID
	for scope, want := range map[string]string{"": "3", "filter=os:eq:ios": "2", "to=2025-06-06&days=2": "2", "to=2025-06-06&filter=os:eq:ios": "1"} {
		body := s.Get(panel + "?" + scope)
		assert.Equal(t, want, firstFigure.FindStringSubmatch(body)[1], scope)
		assert.NotContains(t, body, "Not filtered")
	}

	postForm(t, s, "/saved", "name", "Orders", "report", "orders", "dashboard", "health")
	orders := lastSaved(t, s).ID
	postForm(t, s, "/dashboards/health/scope", "query", "filter=page:eq:/")
	body := s.Get("/p/{project}/dashboards/health/panels/" + orders + "?filter=page:eq:/")
	assert.Contains(t, body, "Not filtered by Page")
	assert.NotContains(t, body, "Page is /")
	shared := s.Get(shareHealth(t, s) + "/" + orders)
	assert.Contains(t, shared, "This panel is left out")
	assert.NotRegexp(t, `figures|chart|table`, shared)
}

func TestALinkShowsItsDashboardAndNothingElse(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/notes", "day", "2025-06-05", "text", "Internal remark")
	postForm(t, s, "/saved", "name", "Unpinned", "report", "users")
	postForm(t, s, "/dashboards/health/scope", "query", "filter=os:eq:ios")
	link, unpinned := shareHealth(t, s), lastSaved(t, s).ID
	assert.Contains(t, s.Get("/p/{project}/dashboards/health/panels/health-1"), "Internal remark")

	visitor := s.Visitor()
	page, panel := visitor.Get(link), visitor.Get(link+"/health-1")
	assert.NotContains(t, page+panel, "Unpinned")
	assert.NotContains(t, page+panel, "Internal remark")
	assert.NotContains(t, page, s.Project.Name)
	assert.Equal(t, "5", firstFigure.FindStringSubmatch(panel)[1])
	assert.Equal(t, panel, visitor.Get(link+"/health-1?filter=&days=1&by=user&show=table"))
	for _, path := range []string{link + "/" + unpinned, link + "/users", link[:len(link)-1], link + "A/health-1"} {
		assert.Equal(t, http.StatusNotFound, visitor.Do(http.MethodGet, path, "").Status, path)
	}

	postForm(t, s, "/dashboards/health/revoke")
	assert.NotEqual(t, link, shareHealth(t, s))
	for _, path := range []string{link, link + "/health-1"} {
		assert.Equal(t, http.StatusNotFound, visitor.Do(http.MethodGet, path, "").Status, path)
	}
}

var intoTheApp = regexp.MustCompile(`(/p/|/api/|href=|<form).{0,80}`)

func TestEveryReportCanBePinnedAndSharedWithoutALinkIntoTheApp(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	link := shareHealth(t, s)
	for _, r := range reports.All() {
		query := map[string]string{"funnel": "step=page_view&step=pay", "drop-off": "step=page_view&step=pay"}[r.Name]
		postForm(t, s, "/saved", "name", r.Title, "report", r.Name, "query", query, "dashboard", "health")
		id := lastSaved(t, s).ID
		s.Get("/p/{project}/dashboards/health/open/" + id + "?days=7")
		if !r.OpenTo(s.Project.SeenBy(store.LinkReaders), nil) {
			assert.Equal(t, http.StatusNotFound, s.Do(http.MethodGet, link+"/"+id, "").Status, r.Name)
			continue
		}
		usual := s.Get(link + "/" + id)
		postForm(t, s, "/dashboards/health/panels/"+id, "width", "full", "show", "table")
		assert.Empty(t, intoTheApp.FindString(usual+s.Get(link+"/"+id)), r.Name)
	}
}

func TestNotesMarkTheirPeriod(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/notes", "day", "2025-06-09", "text", "Release 2")
	assert.Contains(t, html.UnescapeString(s.Get("/p/{project}/active?days=3")), `{"xAxis":1,"notes":["Release 2"]}`)
	assert.Contains(t, html.UnescapeString(s.Get("/p/{project}/lifecycle?from=2025-06-01&interval=week")), `{"xAxis":2,"notes":["Release 2 (Jun 9)"]}`)
	assert.NotContains(t, s.Get("/p/{project}/active?to=2025-06-08"), "Release 2")
	notes, err := workspace.Notes(t.Context(), s.Project)
	require.NoError(t, err)
	postForm(t, s, "/notes/"+notes[0].ID+"/delete")
	assert.NotContains(t, s.Get("/p/{project}/active?days=3"), "Release 2")
}

func TestTheWebhooksAddressAndAnswerAreNeverShown(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	var calls atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		http.Error(w, "private answer", http.StatusForbidden)
	}))
	defer receiver.Close()
	postForm(t, s, "/webhook", "address", receiver.URL+"/private-path")
	postForm(t, s, "/webhook/test")
	page := s.Get("/p/{project}/alerts")
	assert.EqualValues(t, 1, calls.Load())
	assert.Contains(t, page, "The receiver answered 403")
	assert.NotContains(t, page, "private")
}

func TestARatesThresholdIsTypedInPerCent(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/alerts/new", "name", "A", "kind", "below", "report", "funnel", "query", "step=page_view&step=pay", "figure", "rate_from_first", "threshold", "29.1")
	board, err := alert.Read(t.Context(), s.Project)
	require.NoError(t, err)
	assert.Equal(t, 0.291, board.Alerts[0].Rule.Threshold)
	assert.Contains(t, s.Get("/p/{project}/alerts/"+board.Alerts[0].ID+"/on/funnel?step=page_view&step=pay"), `name="threshold" value="29.1"`)
}

func TestCollectedSourcesCanBeWatched(t *testing.T) {
	t.Parallel()
	s, key := startWithWriteKey(t)
	s.Do(http.MethodPost, "/api/v1/projects/{project}/events", `{"user": "u", "event": "a", "time": "2025-06-10 10:00:00"}`, "Authorization", "Bearer "+key)
	s.Do(http.MethodPost, "/v1/t", `{"writeKey": "`+key+`", "userId": "u", "event": "b", "timestamp": "2025-06-10T11:00:00Z"}`)
	awaitEvents(t, s, "event", "a", "b")
	sources, err := alert.Sources(t.Context(), s.Project, s.Now())
	require.NoError(t, err)
	assert.Equal(t, []string{"live: api", "live: segment"}, sources)
}

func TestPagesOfferOnlyWhatTheCallerMayDo(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/webhook", "address", "https://chat.example.com/hook")
	postForm(t, s, "/alerts/new", "name", "Silence", "kind", "quiet", "hours", "6")
	postForm(t, s, "/notes", "day", "2025-06-09", "text", "Release 2")
	link, viewer := shareHealth(t, s), s.As(account.Viewer)
	for _, path := range []string{"/dashboards", "/dashboards/health?days=7", "/saved", "/saved/health-1", "/active", "/notes", "/alerts"} {
		page := viewer.Get("/p/{project}" + path)
		for _, hidden := range []string{`method="post" action="/p/`, "/alerts/new", "data-grip", link, "chat.example.com"} {
			assert.NotContains(t, page, hidden, path)
		}
	}
	assert.NotRegexp(t, "chat.example.com|/webhook", s.As(account.Editor).Get("/p/{project}/alerts"))
}
