package server_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// threeDays ends on the day of the frozen clock. Ann comes every day, and Bob and Cy twice and once.
func threeDays() []schema.Event {
	event := func(at, user, name, os, channel string) schema.Event {
		return schema.Event{Time: storetest.At("2025-06-" + at + ":00:00"), User: user, Name: name, OS: os, Channel: channel}
	}
	return []schema.Event{
		event("13 09", "ann", "open", "ios", "store"), event("13 10", "bob", "open", "android", "ads"),
		event("14 09", "ann", "open", "ios", "store"), event("14 10", "ann", "buy", "ios", "store"), event("14 15", "cy", "open", "ios", "ads"),
		event("15 08", "ann", "open", "ios", "store"), event("15 09", "bob", "open", "android", "ads"),
	}
}

func TestEveryReportHasAPageAndAPanel(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for _, r := range reports.All() {
		for _, path := range []string{"/p/{project}/" + r.Name, "/p/{project}/panels/" + r.Name} {
			// A report may need a parameter, which its page then asks for.
			assert.Contains(t, []int{http.StatusOK, http.StatusBadRequest}, s.Do(http.MethodGet, path, "").Status, path)
		}
		assert.Contains(t, s.Get("/api/v1/openapi.json"), `"/api/v1/projects/{project}/reports/`+r.Name+`"`)
	}
	assert.Contains(t, s.Get("/p/{project}"), "Top events")
	assert.Contains(t, s.Get("/p/{project}/api"), "Active and new users")
}

func TestAPIAnswersInJSON(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	assert.Contains(t, s.Get("/api/v1/projects/{project}/reports/active?days=2"),
		`"rows":[{"period":"2025-06-14","active_users":2,"new_users":1,"complete":true},{"period":"2025-06-15","active_users":2,"new_users":0,"complete":false}]`)
	assert.JSONEq(t, `[{"value":"ios","count":5}]`, s.Get("/api/v1/projects/{project}/reports/active/values?for=os&q=IO"))

	file := s.Do(http.MethodGet, "/api/v1/projects/{project}/reports/trends.csv?interval=none&days=3&by=event", "")
	assert.Equal(t, "attachment; filename="+s.Project.Name+"-trends.csv", file.Header.Get("Content-Disposition"))
	assert.Contains(t, file.Body, "2025-06-13,open,6,false")
}

func TestProblemsNameTheirCause(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	for path, want := range map[string]struct {
		status int
		text   string
	}{
		"{project}/reports/active?days=many":     {400, `"parameter":"days"`},
		"{project}/reports/active.csv?dayz=1":    {400, `"parameter":"dayz"`},
		"{project}/reports/active?filter=os:%zz": {400, "malformed"},
		"{project}/reports/active.pdf":           {404, ".xlsx"},
		"{project}/reports/nothing":              {404, "no report called nothing"},
		"nowhere/reports/active":                 {404, "no project called nowhere"},
	} {
		response := s.Do(http.MethodGet, "/api/v1/projects/"+path, "")
		assert.Equal(t, want.status, response.Status, path)
		assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"), path)
		assert.Empty(t, response.Header.Get("Content-Disposition"), path)
		assert.Contains(t, response.Body, want.text, path)
	}
	page := s.Do(http.MethodGet, "/p/{project}/active?days=many&by=os", "")
	assert.Equal(t, http.StatusBadRequest, page.Status)
	assert.Contains(t, page.Body, `/active?by=os">Reset days</a>`)
}

func TestPagesSpeakTheBrowsersLanguage(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	assert.Contains(t, s.Get("/p/{project}/active", "Accept-Language", "zh-CN,zh;q=0.9"), "<h1>活跃与新增用户</h1>")
	assert.Contains(t, s.Get("/p/{project}/active", "Accept-Language", "fr"), "<h1>Active and new users</h1>")
}

func TestEveryLinkCarriesTheBasePath(t *testing.T) {
	installation := storetest.Shared(t)
	installation.Config.PublicURL = "https://example.com/stats/"
	s := servertest.Start(t, threeDays()...)
	installation.Config.PublicURL = ""
	link := regexp.MustCompile(`(?:href|src|action|data-panel|data-source|data-fields|data-values)="(/[^"]*)"`)
	for _, path := range []string{"/stats/p/{project}", "/stats/p/{project}/cube", "/p/{project}/active?by=os", "/stats/p/{project}/api"} {
		links := link.FindAllStringSubmatch(s.Get(path), -1)
		assert.NotEmpty(t, links)
		for _, match := range links {
			assert.Regexp(t, "^/stats/", match[1], path)
		}
	}
}

func TestStaticFilesAreCompressedAndImmutable(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	response := s.Do(http.MethodGet, "/static/"+s.Site.Version()+"/app.css", "", "Accept-Encoding", "gzip")
	assert.Equal(t, "gzip", response.Header.Get("Content-Encoding"))
	assert.Contains(t, response.Header.Get("Cache-Control"), "immutable")
	assert.NotContains(t, s.Do(http.MethodGet, "/static/older/app.css", "").Header.Get("Cache-Control"), "immutable")
}

func TestAnEmptyProjectSaysHowToLoad(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	assert.Contains(t, s.Get("/p/{project}"), "footfall load --project "+s.Project.Name)
	for _, name := range []string{"active", "users", "cube", "retention", "trends"} {
		assert.Contains(t, s.Get("/p/{project}/"+name), "This project has no data yet", name)
	}
}
