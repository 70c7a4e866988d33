package server_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/alert"
	"footfall/query"
	"footfall/report/reporttest"
	"footfall/server/servertest"
	"footfall/store/lookup/lookuptest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
)

// withWorkspaces has 24 users in four workspaces. All start a trial, and in the first two a colleague pays a day later.
func withWorkspaces(t *testing.T) *servertest.Server {
	var events []schema.Event
	add := func(user, day, name string, workspace int) {
		events = append(events, schema.Event{
			User: user, Name: name, Time: storetest.At("2025-06-" + day + " 10:00:00"), Seq: uint64(len(events) + 1),
			Props: []schema.Prop{{Name: "workspace", Value: fmt.Sprint("zq-", workspace)}},
		})
	}
	for user := range 24 {
		add(fmt.Sprint("u", user), "10", "trial", user%4)
	}
	add("payer0", "11", "pay", 0)
	add("payer1", "11", "pay", 1)
	s := servertest.Start(t, events...)
	lookuptest.Load(t, s.Project, "company", "prop.workspace", []string{"id", "name", "plan"},
		[]string{"zq-0", "Zq North", "team"}, []string{"zq-1", "Zq South", "team"},
		[]string{"zq-2", "Zq East", "free"}, []string{"zq-3", "Zq West", "free"})
	return s
}

func nameWorkspaces(t *testing.T, s *servertest.Server, usual string) {
	postForm(t, s, "/settings/units", "field", "prop.workspace", "singular", "company", "plural", "", "default", usual)
}

func TestLabelsFollowTheUnit(t *testing.T) {
	t.Parallel()
	s := withWorkspaces(t)
	for _, asked := range []string{
		"active?", "cube?", "trends?measure=users&", "funnel?step=trial&step=pay&", "retention?", "lifecycle?",
		"stickiness?", "why?days=1&baseline=2025-06-10&", "people?",
	} {
		address := "/p/{project}/" + asked + "unit=prop.workspace"
		for language, users := range map[string]string{"en": `(?i)\b(users|people)\b`, "zh": "用户|人数"} {
			page := parsePage(t, s.Get(address, "Accept-Language", language)).one("main")
			words := page.one("h1").text() + page.one(".page-head").one("p").text() + page.one(".figures").text() +
				page.one("thead").text() + page.one(".people-head").one("h2").text()
			assert.NotRegexp(t, users, words, address)
			assert.Regexp(t, "(?i)workspace|工作区", page.one("#count-by").one("summary").one("span").NextSibling.Data,
				address)
		}
	}
	page := parsePage(t, s.Get("/p/{project}/active?unit=prop.workspace&filter=user:ne:u1"))
	assert.Equal(t, "4", page.figure("Active workspaces").one(".value").text())
	assert.Contains(t, page.one(".pill").text(), "User")

	require.NoError(t, s.Project.SetUnits(t.Context(), query.UnitNames{{Field: "prop.workspace", Singular: "5% <b>"}}, ""))
	assert.Contains(t, s.Get("/p/{project}/people?unit=prop.workspace"), "5% &lt;b&gt;")
	assert.Contains(t, s.Get(reportsAPI+"people.csv?unit=prop.workspace"), "zq-0,2025-06-10T10:00:00Z,2025-06-11,2,7,Zq North,team")
	assert.Contains(t, s.Get(reportsAPI+"unit.csv?field=prop.workspace&id=zq-0"), ",payer0,pay,")
	trend := s.Get(reportsAPI + "trends?unit=prop.workspace&measure=users&name=Paying+users")
	assert.Contains(t, trend, `"label":"Paying users"`)
}

func TestADefaultUnitChangesOnlyWhereTheMenuLeads(t *testing.T) {
	t.Parallel()
	s := withWorkspaces(t)
	postForm(t, s, "/saved", "name", "Before", "report", "active", "query", "days=2")
	nameWorkspaces(t, s, "0")

	assert.Equal(t, "4", parsePage(t, s.Get("/p/{project}")).figure("Active companies").one(".value").text())
	for _, path := range []string{"/active", "/saved/" + workspaceOf(t, s).Reports[0].ID, "?unit=user"} {
		assert.Equal(t, "26", parsePage(t, s.Get("/p/{project}"+path)).figure("Active users").one(".value").text(), path)
	}
	assert.Contains(t, s.Get(reportsAPI+"active.csv?interval=none"), ",26,26,")
	assert.Contains(t, s.Get("/p/{project}/segments"), `/funnel?unit=prop.workspace"`)
	assert.Contains(t, s.Get("/p/{project}/active"), `/funnel?unit=user"`)

	for field, complaint := range map[string]string{"workspace": "unknown field", "user": "need no name"} {
		refused := s.Post("/p/{project}/settings/units", url.Values{"field": {field}, "singular": {"typed"}})
		assert.Equal(t, http.StatusBadRequest, refused.Status)
		assert.Regexp(t, `(?s)`+complaint+`.*value="typed"`, refused.Body)
	}
	postForm(t, s, "/settings/units", "field", "", "singular", "company", "default", "0")
	assert.Equal(t, "26", parsePage(t, s.Get("/p/{project}")).figure("Active users").one(".value").text())
}

func TestAnAlertSpeaksOfItsUnit(t *testing.T) {
	t.Parallel()
	s := withWorkspaces(t)
	for question, want := range map[string]string{
		"active active_users":                        "Active workspaces on Tue, Jun 10, 2025: 4, below 9.",
		"funnel rate_from_first step=trial&step=pay": "Count by: Workspaces",
	} {
		parts := append(strings.Fields(question), "")
		values, _ := url.ParseQuery(parts[2] + "&unit=prop.workspace")
		rule := alert.Rule{Kind: alert.Below, Threshold: 9}
		require.NoError(t, rule.Watching(t.Context(), s.Project, parts[0], values, parts[1], reporttest.Now))
		message := &alert.Message{Rule: rule}
		message.Reading.Day, message.Reading.Value = mustParseDay(t, "2025-06-10"), new(4.0)
		assert.Contains(t, web.NewAlertWords(i18n.English, views.All()).Message(message, nil, s.Project.Location), want)
	}
}

func TestStrangersLearnNoGroupOrAccountThoughNoneIsNamed(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for user := range 24 {
		id := fmt.Sprint("zq-", user%4)
		events = append(events, schema.Event{
			User: fmt.Sprint("u", user), Account: id, Name: "trial", Time: storetest.At("2025-06-10 10:00:00"),
			Props: []schema.Prop{{Name: "group.company", Value: fmt.Sprint("c", user%4)}},
		})
	}
	s := servertest.Start(t, events...)
	for name, on := range map[string][2]string{"company": {"prop.group.company", "c"}, "crm": {"account", "zq-"}} {
		rows := [][]string{{"id", "name", "plan", "domains"}}
		for i, word := range []string{"North", "South", "East", "West"} {
			rows = append(rows, []string{fmt.Sprint(on[1], i), word, "team", `["` + word + `.example"]`})
		}
		lookuptest.Load(t, s.Project, name, on[0], rows...)
	}
	require.NoError(t, s.Project.Store.SetPublic(t.Context(), s.Project.Name, true))
	visitor := s.Visitor()
	for _, field := range []string{"prop.group.company", "company.name", "company.domains", "crm.name"} {
		assert.Equal(t, http.StatusForbidden, visitor.Do(http.MethodGet, reportsAPI+"trends?by="+field, "").Status, field)
	}
	answer := visitor.Get(reportsAPI + "active?interval=none&unit=prop.group.company&by=company.plan,crm.plan")
	assert.Contains(t, answer, `"active_users":4`)
	assert.Contains(t, answer, `"label":"Active companies"`)
}

func TestStrangersCountUnitsButLearnNoneOfThem(t *testing.T) {
	t.Parallel()
	s := withWorkspaces(t)
	nameWorkspaces(t, s, "-1")
	require.NoError(t, s.Project.Store.SetPublic(t.Context(), s.Project.Name, true))
	visitor := s.Visitor()
	assert.Contains(t, visitor.Get(reportsAPI+"active.csv?interval=none&unit=prop.workspace&by=company.plan"), ",team,2,2,")
	assert.NotContains(t, visitor.Get("/p/{project}/active?unit=prop.workspace"), "/people?")
	for _, question := range []string{
		"active?by=prop.workspace", "active?by=company.name", "active?filter=prop.workspace:starts_with:zq",
		"cube?dims=prop.workspace", "active?segment=prop.workspace:eq:zq-1", "trends/values?for=prop.workspace",
		"trends/values?for=company.name", "people?unit=prop.workspace", "unit?field=prop.workspace&id=zq-1",
	} {
		answer := visitor.Do(http.MethodGet, reportsAPI+question, "")
		assert.Contains(t, []int{http.StatusUnauthorized, http.StatusForbidden}, answer.Status, question)
	}

	postForm(t, s, "/dashboards", "name", "Shared")
	boards := workspaceOf(t, s).Dashboards
	board := boards[len(boards)-1].ID
	for _, asked := range []string{"filter=prop.workspace:eq:zq-1", "by=prop.workspace", "by=company.name"} {
		postForm(t, s, "/saved", "name", "Panel", "report", "active", "query", "unit=prop.workspace&"+asked, "dashboard", board)
	}
	postForm(t, s, "/dashboards/"+board+"/share")
	link := sharedLink.FindString(s.Get("/p/{project}/dashboards/" + board))
	var seen string
	for _, saved := range workspaceOf(t, s).Reports {
		seen += visitor.Do(http.MethodGet, link+"/"+saved.ID, "").Body
	}
	assert.Contains(t, seen, "Active companies")
	assert.NotContains(t, strings.ToLower(seen), "zq-1")
	assert.NotContains(t, seen, "Zq South")
}

var sharedLink = regexp.MustCompile(`/share/[\w-]+`)
