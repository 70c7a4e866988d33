package server_test

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/etl/shop/shoptest"
	"footfall/report"
	"footfall/report/reports"
	"footfall/server"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// planted matches every id, name, e-mail address and network address of withPlantedPeople.
var planted = regexp.MustCompile(`(?i).{0,60}(zq9|203\.0\.113|2001:db8|4915550).{0,40}`)

// withPlantedPeople is a public project of six users, the odd ones on the plan pro, who leave traces everywhere.
func withPlantedPeople(t *testing.T) *servertest.Server {
	var events []schema.Event
	orders := "id,total_amount,user_id,create_time\n"
	for n := range 6 {
		user, email := fmt.Sprint("zq9-user-", n), fmt.Sprintf("zq9%d@example.com", n)
		e := schema.Event{
			User: user, Account: fmt.Sprint("zq9-account-", n/2), Session: fmt.Sprint("zq9-session-", n), OS: "ios",
			IP: fmt.Sprint("203.0.113.", n+1), Referrer: "https://example.org/?from=" + user, Item: "tea",
			Props: []schema.Prop{
				{Name: "plan", Value: []string{"free", "pro"}[n%2]}, {Name: "price", Value: fmt.Sprint(n + 1)},
				{Name: "contact", Value: email}, {Name: "owner", Value: "zq9@example.com"},
				{Name: "called", Value: "Zq9 " + strings.Repeat("a", n+1)}, {Name: "team", Value: fmt.Sprint("zq9-account-", n/2)},
				{Name: "seen_from", Value: "2001:db8::1"}, {Name: "number", Value: fmt.Sprint(491555000+n, "1")},
			},
		}
		for step, page := range []string{"/", "/unsubscribe/" + email, "/users/" + user, "/pricing", "", "/"} {
			e.Name, e.Page, e.ID = schema.PageView, page, fmt.Sprint("zq9-event-", n, step)
			e.Time = storetest.At("2025-06-13 09:00:00").Add(time.Duration(step)*time.Minute).AddDate(0, 0, step/5)
			if e.Version = fmt.Sprint("1.2.3.", step/3); page == "" {
				e.Name, e.Props = "error", append(e.Props, schema.Prop{Name: "msg", Value: "no mail to " + email})
			}
			events = append(events, e)
		}
		orders += fmt.Sprintf("zq9-order-%d,10,%s,2025-06-13T09:00:00Z\n", n, e.Account)
	}
	s := servertest.Start(t, events...)
	shoptest.Load(t, s.Project, shoptest.Folder(t, shoptest.Files{"order_info.csv": orders}))
	block := s.Project.NewBlock()
	for _, e := range events {
		block.SetTraits(&e, []schema.Prop{{Name: "signs_as", Value: "Sir " + strings.ReplaceAll(e.User, "-", " ")}})
	}
	require.NoError(t, s.Project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	return s
}

var closedFields = []string{
	"user", "account", "session", "ip", "id", "buyer", "order",
	"prop.contact", "prop.owner", "prop.called", "prop.team", "prop.seen_from", "prop.number", "user.signs_as",
}

const reportsAPI = "/api/v1/projects/{project}/reports/"

// questionsTo asks a report plainly, with each of its choices of subject, and broken down by every kind of field.
func questionsTo(r *report.Report) (questions []string) {
	usual := map[string]string{
		"funnel": "step=page_view&step=error&", "drop-off": "step=page_view&step=error&", "timeline": "user=zq9-user-1&",
	}[r.Name]
	questions = append(questions, usual)
	for _, param := range r.Params {
		switch {
		case param.Kind == report.FieldsParam:
			for _, field := range append([]string{"page", "referrer"}, closedFields...) {
				questions = append(questions, usual+param.Name+"="+field)
			}
		case param.Name == "subject" || param.Name == "of":
			for _, choice := range param.Choices {
				questions = append(questions, usual+param.Name+"="+choice)
			}
		}
	}
	return questions
}

var linkToPeople = regexp.MustCompile(`/p/[\w-]+/(people|timeline|rows|users|segments|properties)\b[^"]*`)

func TestAVisitorFindsNobodyInAnyReport(t *testing.T) {
	t.Parallel()
	s := withPlantedPeople(t)
	visitor, answered := s.Visitor(), 0
	for _, r := range reports.All() {
		questions := questionsTo(r)
		paths := []string{
			"/p/{project}/" + r.Name + "?" + questions[0], "/p/{project}/panels/" + r.Name + "?" + questions[0],
			reportsAPI + r.Name + ".csv?" + questions[0], reportsAPI + r.Name + "/fields",
		}
		for _, question := range questions {
			paths = append(paths, reportsAPI+r.Name+"?"+question)
		}
		for _, path := range paths {
			answer := visitor.Do(http.MethodGet, path, "")
			require.Less(t, answer.Status, http.StatusInternalServerError, path)
			if answer.Status == http.StatusOK {
				answered++
				assert.Empty(t, linkToPeople.FindString(answer.Body), path)
			}
			if r.Name != "timeline" || answer.Status == http.StatusOK { // a refusal may repeat what was asked
				assert.Empty(t, planted.FindString(answer.Body), path)
			}
		}
	}
	assert.Greater(t, answered, 100)
	for _, name := range []string{"people", "timeline", "users", "rows", "customers", "summary", "order-flow", "favorites"} {
		assert.Equal(t, http.StatusForbidden, visitor.Do(http.MethodGet, reportsAPI+name+".xlsx", "").Status, name)
	}
	for _, field := range append([]string{"page", "referrer", "prop.msg", "segment"}, closedFields...) {
		for _, name := range []string{"trends", "orders", "summary", "rows"} {
			answer := visitor.Do(http.MethodGet, reportsAPI+name+"/values?for="+field, "")
			assert.Less(t, answer.Status, http.StatusInternalServerError, field)
			assert.Empty(t, planted.FindString(answer.Body), field)
		}
	}

	key := newKey(t, s.Project, catalog.ReadScope)
	assert.Contains(t, visitor.Get(reportsAPI+"users", "Authorization", "Bearer "+key), "zq9-user-1")
	assert.Contains(t, s.As(account.Viewer).Get(reportsAPI+"trends?by=prop.contact"), "zq91@example.com")
	outsider := servertest.Start(t).As(account.Admin)
	outsider.Project = s.Project
	assert.Equal(t, http.StatusForbidden, outsider.Do(http.MethodGet, reportsAPI+"users", "").Status)
	require.NoError(t, s.Project.Update(t.Context(), func(info *store.ProjectInfo) { info.Fictional = true }))
	assert.Contains(t, visitor.Get(reportsAPI+"users"), "zq9-user-1")
}

func TestAVisitorGetsTotalsAndCannotProbe(t *testing.T) {
	t.Parallel()
	s := withPlantedPeople(t)
	postForm(t, s, "/segments", "title", "One", "people", "filter=user:eq:zq9-user-1")
	ask := func(question string) servertest.Response {
		return s.Visitor().Do(http.MethodGet, reportsAPI+"trends.csv?interval=none&"+question, "")
	}
	for question, want := range map[string]string{
		"by=prop.plan":                      `pro,(\w+,)*18\b`,
		"by=version":                        `1\.2\.3\.1,(\w+,)*18\b`,
		"measure=sum&field=prop.price":      `,126\b`,
		"filter=prop.price:gt:4":            `,12\b`,
		"filter=page:contains:pric":         `,6\b`,
		"filter=page:contains:/zq91":        `,0\b`,
		"filter=page:not_contains:/zq91":    `,36\b`,
		"any=page:matches:zq91&any=os:eq:x": `,0\b`,
		"by=page":                           `(?s)(/unsubscribe/\(hidden \w{6}\),(\w+,)*1\b.*){6}`,
	} {
		assert.Regexp(t, want, ask(question).Body, question)
	}
	for _, filter := range []string{
		"user:eq:zq9-user-1", "user:ne:zq9-user-1", "ip:starts_with:203", "account:eq:zq9-account-1", "prop.called:contains:a",
		"prop.number:gt:5", "user.signs_as:contains:1", "page:eq:/unsubscribe/zq91@example.com", "segment:eq:One",
	} {
		for _, param := range []string{"filter=", "any="} {
			assert.Equal(t, http.StatusForbidden, ask(param+url.QueryEscape(filter)).Status, filter)
		}
	}
	for question, status := range map[string]int{
		"funnel?step=page_view&step=error&filter2=user:eq:a": http.StatusForbidden,
		"paths?group=/unsubscribe/z*":                        http.StatusForbidden,
		"paths?start=/users/ann":                             http.StatusForbidden,
		"paths?start=/users/u1":                              http.StatusForbidden,
		"paths?group=/unsubscribe/*":                         http.StatusOK,
		"summary?subject=area":                               http.StatusOK,
	} {
		assert.Equal(t, status, s.Visitor().Do(http.MethodGet, reportsAPI+question, "").Status, question)
	}
	assert.Contains(t, s.Visitor().Get(reportsAPI+"trends/values?for=prop.plan"), `"pro"`)
}

func TestStrangersFindNobodyInWhatMembersSaved(t *testing.T) {
	t.Parallel()
	s := withPlantedPeople(t)
	link := shareHealth(t, s)
	postForm(t, s, "/segments", "title", "One", "people", "filter=user:eq:zq9-user-1")
	statusByLink := map[string]int{}
	for saved, status := range map[string]int{
		"users?": 404, "rows?": 404, "timeline?user=zq9-user-1": 404, "trends?by=ip": 404, "trends?by=prop.contact": 404,
		"active?filter=user:eq:zq9-user-1": 404, "pages?": 200, "paths?": 200, "errors?": 200, "trends?by=prop.plan": 200,
		"trends?filter=user:ne:zq9-user-1": 200, "active?filter=account:eq:zq9-account-1": 200,
		"funnel?step=page_view&step=error&filter1=ip:ne:203.0.113.1&by=page": 200,
	} {
		name, query, _ := strings.Cut(saved, "?")
		postForm(t, s, "/saved", "name", map[int]string{404: "About zq9", 200: "Totals"}[status], "report", name, "query", query,
			"dashboard", "health")
		statusByLink[lastSaved(t, s).ID] = status
	}
	visitor := stayPut(s.Visitor())
	look := func(path string) int {
		answer := visitor.Do(http.MethodGet, path, "")
		assert.Empty(t, planted.FindString(html.UnescapeString(strings.ReplaceAll(
			answer.Body+answer.Header.Get("Location"), path[strings.LastIndex(path, "/"):], ""))), path)
		return answer.Status
	}
	for id, status := range statusByLink {
		assert.Equal(t, status, look(link+"/"+id), id)
		for _, path := range []string{"/saved/", "/dashboards/health/open/", "/dashboards/health/panels/"} {
			look("/p/{project}" + path + id)
		}
	}
	walk := func() {
		look(link)
		for _, route := range s.Routes() {
			if route.Method == http.MethodGet && route.Access != server.WriteKey && !strings.HasPrefix(route.Path, "/static") {
				assert.Less(t, look(pathParameter.ReplaceAllStringFunc(route.Path, func(name string) string {
					return cmp.Or(map[string]string{":project": "{project}", ":report": "pages", ":dashboard": "health", ":saved": "health-1"}[name], "1")
				})), http.StatusInternalServerError, route.Path)
			}
		}
	}
	walk()
	postForm(t, s, "/dashboards/health/scope", "query", "filter=account:eq:zq9-account-1")
	assert.Equal(t, "2", firstFigure.FindStringSubmatch(visitor.Get(link + "/health-1"))[1])
	walk()
	postForm(t, s, "/dashboards/health/scope", "query", "filter=user:eq:zq9-user-1")
	assert.Equal(t, http.StatusForbidden, look(link))
}

func TestSharedDashboardsAreMarkedWhereOnePinsToThem(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, tenDays()...)
	postForm(t, s, "/saved", "name", "Unpinned", "report", "active")
	pages := []string{"/active", "/saved", "/dashboards", "/dashboards/health"}
	for _, path := range pages {
		assert.NotContains(t, s.Get("/p/{project}"+path), "shared by link", path)
	}
	shareHealth(t, s)
	for _, path := range pages {
		assert.Contains(t, s.Get("/p/{project}"+path), "shared by link", path)
	}
}

func TestStrangersSeeNoIDInAProjectsOwnFolders(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for n, name := range []string{"ann", "bob", "cy"} {
		pages := []string{"/team/" + name + "/board", "/team/ann", "/items/1", "/items/2", "/items/3", "/in#token=secret"}
		for _, page := range pages {
			events = append(events, schema.Event{
				Time: storetest.At("2025-06-13 09:00:00"), Name: schema.PageView, User: fmt.Sprint(n + 1), Account: name, Page: page,
			})
		}
	}
	s := servertest.Start(t, events...)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	for _, question := range []string{"trends.csv?by=page", "pages.csv", "paths.csv", "trends/values?for=page"} {
		answer := s.Visitor().Get(reportsAPI + question)
		assert.Contains(t, answer, "/items/2", question)
		assert.NotRegexp(t, `/team/\w|secret`, answer, question)
	}
	assert.Regexp(t, `,0\b`, s.Visitor().Get(reportsAPI+"trends.csv?interval=none&filter=page:contains:m/a"))
	assert.Equal(t, http.StatusForbidden, s.Visitor().Do(http.MethodGet, reportsAPI+"paths?start=/team/ann", "").Status)
}

func TestStrangersSeeNoStoredIDWhateverItsShape(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	add := func(user, name, page, message string) {
		events = append(events, schema.Event{
			Time: storetest.At("2025-06-13 09:00:00"), User: user, Account: "zq9corp", Session: "zq9visit", Name: name,
			Page: page, Props: []schema.Prop{{Name: "msg", Value: message}},
		})
	}
	for _, user := range []string{"zq9.ann", "Zq9 Lee", "4711", "404", "undefined"} {
		for _, page := range []string{"/docs/intro", "/docs/api", "/docs/faq", "/docs/help", "/docs/404", "/docs/zq9.ann"} {
			add(user, schema.PageView, page, "")
		}
		for _, message := range []string{"HTTP 404", "x is undefined", "no Zq9 Lee in ZQ9CORP (zq9visit)"} {
			add(user, "error", "", message)
		}
	}
	add("4711", schema.PageView, "/docs/4711", "")
	add("4711", "error", "", "quota of 4711")
	add("404", "error", "", "SMS to +49 170 555 0106 or (415) 555-0119 failed")
	add("Zq9 Lee", "purchase", "", "")
	events[len(events)-1].Item = "Lesson for Zq9 Lee"
	s := servertest.Start(t, events...)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	for question, shown := range map[string]string{
		"errors.csv":                                   `(?s)HTTP 404.*no \(hidden \w+\) in \(hidden \w+\) \(\(hidden \w+\)\),,5,5.*undefined`,
		"trends.csv?by=prop.msg":                       `quota of \(hidden`,
		"trends/values?for=prop.msg":                   `HTTP 404`,
		"trends.csv?by=prop.msg&filter=event:eq:error": `SMS to \(hidden \w+\) or \(hidden \w+\) failed`,
		"products.csv?by=sku":                          `Lesson for \(hidden`,
		"products.csv?by=spu":                          `Lesson for \(hidden`,
		"summary.csv?subject=sku":                      `Lesson for \(hidden`,
		"products.csv?by=sku&filter=sku:contains:zq":   `^[^\n]*\n$`,
		"products/values?for=spu":                      `\[\]|null`,
		"pages.csv":                                    `/docs/404`,
		"paths.csv?depth=8":                            `/docs/\(hidden`,
		"trends/values?for=page":                       `/docs/intro`,
	} {
		answer := s.Visitor().Get(reportsAPI + question)
		assert.Regexp(t, shown, answer, question)
		assert.NotRegexp(t, `(?i)zq9|\b4711\b`, answer, question)
	}
	for filter, total := range map[string]int{
		"page:contains:docs": 25, "page:contains:/z": 0, "page:not_contains:/z": 49, "page:eq:/docs/zq9.ann": 0,
		"page:eq:/docs/404": 5, "prop.msg:contains:47": 0, "prop.msg:contains:40": 5,
	} {
		answer := s.Visitor().Get(reportsAPI + "trends.csv?interval=none&filter=" + filter)
		assert.Regexp(t, fmt.Sprintf(`,%d\b`, total), answer, filter)
	}
	for page, status := range map[string]int{"/docs/zq9.ann": http.StatusForbidden, "/none/zq9.ann": http.StatusOK} {
		assert.Equal(t, status, s.Visitor().Do(http.MethodGet, reportsAPI+"paths?start="+page, "").Status, page)
	}
}

func TestStrangersSeeNoStoredIDInAnEventsNameOrADevicesModel(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for user := range 6 {
		for n, name := range []string{"open", "invited zq9ann0"} {
			events = append(events, schema.Event{
				Time: storetest.At("2025-06-13 09:00:00").Add(time.Duration(n) * time.Minute), User: fmt.Sprint("zq9ann", user),
				Name: name, DeviceModel: "Phone of zq9ann1", Props: []schema.Prop{{Name: "plan", Value: "pro"}},
			})
		}
	}
	s := servertest.Start(t, events...)
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	for question, shown := range map[string]string{
		"trends.csv?interval=none&by=event":                 `invited \(hidden \w+\),6,`,
		"active.csv?by=device_model":                        `Phone of \(hidden \w+\),6,`,
		"paths.csv?over=events":                             `open,invited \(hidden \w+\),6`,
		"trends/values?for=event":                           `open`,
		"trends/fields":                                     `prop.plan`,
		"trends.csv?interval=none&filter=event:contains:zq": `,0,`,
	} {
		answer := s.Visitor().Get(reportsAPI + question)
		assert.Regexp(t, shown, answer, question)
		assert.NotContains(t, answer, "zq9", question)
	}
	for _, page := range []string{"", "/trends?by=event", "/funnel", "/retention", "/paths?over=events"} {
		assert.NotContains(t, s.Visitor().Get("/p/{project}"+page), "zq9", page)
	}
}
