package server_test

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// openRoutes are the paths that ask for no right, each with the reason why that is safe.
var openRoutes = map[string]string{
	"/static/:version/*file":     "the same for everybody",
	"/api/v1/openapi.json":       "the same for everybody",
	"/healthz":                   "the same for everybody",
	"/readyz":                    "says only whether the database answers",
	"/sign-in":                   "checks the password",
	"/sign-in/reset":             "answers alike for every address",
	"/sign-in/oidc":              "leads to the provider",
	"/sign-in/oidc/callback":     "checks the provider's token",
	"/join/:token":               "checks its token",
	"/script.js":                 "the same for every key",
	"/flags":                     "the same for every key",
	"/flags/":                    "the same for every key",
	"/decide":                    "the same for every key",
	"/decide/":                   "the same for every key",
	"/array/:key/config":         "the same for every key",
	"/array/:key/config.js":      "the same for every key",
	"/v1/projects/:key/settings": "the same for every key",
	"/share/:token":              "checks its token",
	"/share/:token/:panel":       "checks its token",
}

// viewerChanges are the routes that change something although they ask for no more than a viewer.
var viewerChanges = []string{"/sign-out", "/account", "/account/password", "/p/:project/digests/:digest/subscription"}

// membersOnly are the paths that no visitor may read, whatever their routes declare.
var membersOnly = regexp.MustCompile(`/(settings|data|setup|accounts?)(/|$)`)

// aboutPeople are those that show rules or examples, which may name a person.
var aboutPeople = regexp.MustCompile(`/(segments|properties|lookups)(/|$)|/search/people|/dictionary/|/api/.*/dictionary`)

// secret is in the project's data, so that no refusal may hold it.
const secret = "confidential"

// caller is somebody who calls every route, with the highest level that should let them in.
type caller struct {
	name   string
	client *servertest.Server
	key    string
	level  server.Access
}

func (c caller) may(route server.Route) bool {
	switch inProject := strings.Contains(route.Path, ":project"); {
	case route.Access == server.WriteKey:
		return strings.HasPrefix(c.key, "ffw_") || route.Method == http.MethodOptions
	case route.Access == server.ReadKey:
		return strings.HasPrefix(c.key, "ffr_")
	case route.Access == server.Viewer && !inProject:
		return c.client.Account != nil || c.mayWithKey(route) && strings.HasPrefix(c.key, "ffr_")
	case route.Access == server.SignedIn:
		return c.client.Account != nil
	case route.Access > server.Viewer && !inProject:
		return c.level == server.InstallationAdmin
	}
	return route.Access <= c.level && (c.key == "" || c.mayWithKey(route))
}

func (c caller) mayWithKey(route server.Route) bool {
	return strings.HasPrefix(route.Path, "/api/") && route.Method == http.MethodGet
}

var pathParameter = regexp.MustCompile(`[:*]\w+`)

func (c caller) call(route server.Route, project string, headers ...string) servertest.Response {
	path := pathParameter.ReplaceAllStringFunc(route.Path, func(name string) string {
		return cmp.Or(map[string]string{":project": project, ":report": "trends"}[name], "x")
	})
	if c.key != "" {
		headers = append(headers, "Authorization", "Bearer "+c.key)
	}
	body := ""
	if route.Method == http.MethodGet && strings.Contains(route.Path, ":report") {
		path += "?by=event"
	} else if route.Access == server.WriteKey {
		body = `{"event":"open","user_id":"ann"}`
	}
	c.client.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c.client.Do(route.Method, path, body, headers...)
}

func refused(r servertest.Response) bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden || strings.HasPrefix(r.Header.Get("Location"), "/sign-in") ||
		r.Status == http.StatusNotFound && strings.Contains(r.Body, "There is no project called")
}

func newKey(t *testing.T, project *store.Project, scope catalog.Scope) string {
	key, err := project.Keys().Create(t.Context(), scope, "")
	require.NoError(t, err)
	return key
}

func secretEvent() schema.Event {
	return schema.Event{Time: storetest.At("2025-06-14 09:00:00"), User: secret + "-user", Name: secret}
}

func guardedRoutes(s *servertest.Server) []server.Route {
	return slices.DeleteFunc(s.Routes(), func(r server.Route) bool { return r.Access == server.Anyone })
}

// catalogue sums up every stored record, so that any change shows.
func catalogue(t *testing.T, s *servertest.Server) (sum uint64) {
	require.NoError(t, s.Store.Catalog.Scan(t.Context(), "SELECT sum(cityHash64(kind, key, version)) FROM records FINAL", nil, &sum))
	return sum
}

func TestNoRouteOpensWithoutItsRight(t *testing.T) {
	s, other := servertest.Start(t, secretEvent()), servertest.Start(t)
	stranger := other.As(account.Admin)
	stranger.Project = s.Project
	callers := []caller{
		{"nobody", s.Visitor(), "", server.Anyone},
		{"a write key", s.Visitor(), newKey(t, s.Project, catalog.WriteScope), server.Anyone},
		{"another project's read key", s.Visitor(), newKey(t, other.Project, catalog.ReadScope), server.Anyone},
		{"another project's administrator", stranger, "", server.SignedIn},
		{"a read key", s.Visitor(), newKey(t, s.Project, catalog.ReadScope), server.Viewer},
		{"a viewer", s.As(account.Viewer), "", server.Member},
		{"an editor", s.As(account.Editor), "", server.Editor},
		{"the project's administrator", s.As(account.Admin), "", server.ProjectAdmin},
		{"the installation's administrator", s, "", server.InstallationAdmin},
	}
	before := catalogue(t, s)
	for _, who := range callers {
		for _, route := range guardedRoutes(s) {
			if who.may(route) {
				continue
			}
			answer, what := who.call(route, s.Project.Name), who.name+": "+route.Method+" "+route.Path
			// An SDK's endpoint may find fault with the body before it looks for the key inside it.
			assert.True(t, refused(answer) || route.Access == server.WriteKey && answer.Status >= 400, "%s answers %d", what, answer.Status)
			assert.NotContains(t, answer.Body, secret, what)
			if who.level < server.Viewer && strings.Contains(route.Path, ":project") {
				missing := who.call(route, "nowhere")
				assert.Equal(t, missing.Status, answer.Status, what)
				assert.Equal(t, strings.ReplaceAll(missing.Body, "nowhere", s.Project.Name), answer.Body, "%s tells that the project exists", what)
			}
		}
	}
	assert.Equal(t, before, catalogue(t, s), "a refused request has changed something")

	for _, who := range callers {
		for _, route := range guardedRoutes(s) {
			if who.may(route) && route.Method == http.MethodGet && route.Access != server.WriteKey {
				answer := who.call(route, s.Project.Name)
				assert.False(t, refused(answer), "%s is refused %s", who.name, route.Path)
				if who.level < server.Viewer {
					assert.NotContains(t, answer.Body+answer.Header.Get("Location"), s.Project.Name, "%s: %s", who.name, route.Path)
				}
			}
		}
	}
	assert.Contains(t, callers[4].call(server.Route{Method: http.MethodGet, Path: "/api/v1/projects/:project/reports/:report"}, s.Project.Name).Body, secret)
}

func TestOpenRoutesAreListedAndShowNoData(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, secretEvent())
	for _, route := range s.Routes() {
		if route.Access == server.Anyone {
			assert.Contains(t, openRoutes, route.Path, "a route that is open to anyone must be listed")
			body := caller{client: s.Visitor()}.call(route, s.Project.Name).Body
			assert.NotContains(t, body, secret, route.Path)
			assert.NotContains(t, body, s.Project.Name, route.Path)
		} else if route.Method != http.MethodGet && route.Access < server.Editor {
			assert.Contains(t, viewerChanges, route.Path, "a route by which a viewer changes something must be listed")
		}
	}
}

func TestAPublicProjectShowsItsReportsAndNothingElse(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, secretEvent())
	require.NoError(t, s.Store.SetPublic(t.Context(), s.Project.Name, true))
	visitor := caller{client: s.Visitor()}
	for _, route := range guardedRoutes(s) {
		if route.Access != server.WriteKey {
			open := route.Access == server.Viewer && route.Method == http.MethodGet && !membersOnly.MatchString(route.Path) &&
				!aboutPeople.MatchString(route.Path)
			assert.Equal(t, !open, refused(visitor.call(route, s.Project.Name)), "%s %s", route.Method, route.Path)
		}
	}
	page := s.Visitor().Get("/p/{project}/trends?by=event")
	assert.Contains(t, page, secret)
	assert.NotContains(t, page, "/settings")
	assert.Contains(t, s.Get("/p/{project}/trends"), "/settings")

	s.Post("/p/{project}/settings/public", nil)
	assert.True(t, refused(visitor.call(server.Route{Method: http.MethodGet, Path: "/p/:project"}, s.Project.Name)))
}

func TestAnotherSiteCanChangeNothing(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	for _, route := range s.Routes() {
		if route.Method == http.MethodGet || route.Method == http.MethodHead || route.CrossOrigin {
			continue
		}
		for _, header := range [][]string{{"Sec-Fetch-Site", "same-site"}, {"Origin", "https://example.org"}} {
			assert.Equal(t, http.StatusForbidden, caller{client: s}.call(route, s.Project.Name, header...).Status, route.Path)
		}
	}
}
