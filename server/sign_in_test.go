package server_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store/storetest"
)

const goodPassword = "correct horse battery"

var joinLink = regexp.MustCompile(`/join/\w+`)

// invited returns the path of a new invitation to the server's project, and the address that it is for.
func invited(t *testing.T, s *servertest.Server, role string) (path, email string) {
	email = role + "@" + s.Project.Name + ".example.com"
	page := s.Post("/p/{project}/settings", url.Values{"email": {email}, "role": {role}})
	assert.Equal(t, "no-store", page.Header.Get("Cache-Control"))
	require.Regexp(t, joinLink, page.Body)
	return joinLink.FindString(page.Body), email
}

func stayPut(s *servertest.Server) *servertest.Server {
	s.Client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s
}

func TestAnInvitedViewerComesAndGoes(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, threeDays()...)
	link, email := invited(t, s, "viewer")
	guest := s.Visitor()
	assert.Contains(t, guest.Get(link), email)
	assert.Contains(t, guest.Post(link, url.Values{"password": {"short"}, "name": {"<Vi>"}}).Body, `value="&lt;Vi&gt;"`)
	assert.Equal(t, http.StatusOK, guest.Post(link, url.Values{"password": {goodPassword}, "email": {"other@example.com"}}).Status)
	assert.Contains(t, guest.Get("/p/{project}/active"), email)
	assert.Equal(t, http.StatusNotFound, s.Visitor().Do(http.MethodGet, link, "").Status)

	member, err := s.Accounts.Find(t.Context(), email)
	require.NoError(t, err)
	s.Post("/p/{project}/settings/members/"+member.ID, url.Values{"role": {"admin"}})
	assert.Contains(t, guest.Post("/p/{project}/settings/members/"+member.ID, nil).Body, "Only another administrator")
	s.Post("/p/{project}/settings/members/"+member.ID, nil)
	assert.Equal(t, http.StatusNotFound, guest.Do(http.MethodGet, "/p/{project}/active", "").Status)
	assert.Contains(t, guest.Get("/account"), email)
	s.Post("/accounts/"+member.ID+"/remove", nil)
	assert.Contains(t, guest.Get("/account"), "Sign in to Footfall")
}

func TestAMemberJoinsASecondProject(t *testing.T) {
	t.Parallel()
	s, second := servertest.Start(t), servertest.Start(t)
	link, email := invited(t, s.As(account.Admin), "editor")
	guest := s.Visitor()
	guest.Post(link, url.Values{"password": {goodPassword}})

	link = joinLink.FindString(s.Post("/p/"+second.Project.Name+"/settings", url.Values{"email": {email}, "role": {"viewer"}}).Body)
	assert.Contains(t, s.Visitor().Get(link), "Sign in to Footfall")
	assert.Contains(t, s.Get(link), "This invitation is for")
	assert.Contains(t, guest.Get(link), "Accept the invitation")
	assert.Contains(t, guest.Post(link, nil).Body, "· "+second.Project.Name+" ·")
}

func TestSignInLeadsBackButNeverAway(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	link, email := invited(t, s, "viewer")
	s.Visitor().Post(link, url.Values{"password": {goodPassword}})
	assert.Equal(t, "/sign-in?next=%2Fp%2Fshop%2Factive%3Fdays%3D7", stayPut(s.Visitor()).Do(http.MethodGet, "/p/shop/active?days=7", "").Header.Get("Location"))
	for next, want := range map[string]string{
		"/p/shop/pages?filter=referrer:https://example.org": "/p/shop/pages?filter=referrer:https://example.org",
		"":                    "/",
		"https://example.org": "/", "//example.org": "/", `/\example.org`: "/", "/\t/example.org": "/", `/a/../\example.org`: "/",
	} {
		answer := stayPut(s.Visitor()).Post("/sign-in", url.Values{"email": {email}, "password": {goodPassword}, "next": {next}})
		assert.Equal(t, want, answer.Header.Get("Location"), next)
	}
	for range 10 {
		assert.Equal(t, http.StatusBadRequest, s.Visitor().Post("/sign-in", url.Values{"email": {email}}).Status)
	}
	assert.Equal(t, http.StatusTooManyRequests, s.Visitor().Post("/sign-in", url.Values{"email": {email}}).Status)
	assert.Contains(t, s.Visitor().Post("/sign-in", url.Values{"email": {strings.Repeat("a", 1<<16)}}).Body, "too large")
}

func TestCookiesAreSafeAndSignOutEndsTheSession(t *testing.T) {
	installation := storetest.Shared(t)
	installation.Config.PublicURL = "https://example.com/stats"
	s := servertest.Start(t)
	installation.Config.PublicURL = ""
	link, _ := invited(t, s, "viewer")
	answer := stayPut(s.Visitor()).Post("/stats"+link, url.Values{"password": {goodPassword}})
	assert.Equal(t, "/stats/p/"+s.Project.Name, answer.Header.Get("Location"))
	assert.Regexp(t, `^footfall_session=\w{26}; Path=/stats/; Max-Age=2592000; HttpOnly; Secure; SameSite=Lax$`, answer.Header.Get("Set-Cookie"))

	cookie, _, _ := strings.Cut(answer.Header.Get("Set-Cookie"), ";")
	visitor := stayPut(s.Visitor())
	visitor.Get("/stats/account", "Cookie", cookie)
	visitor.Do(http.MethodPost, "/stats/sign-out", "", "Cookie", cookie)
	assert.Equal(t, "/stats/sign-in?next=%2Faccount", visitor.Do(http.MethodGet, "/stats/account", "", "Cookie", cookie).Header.Get("Location"))
}

func TestAnyHostNameWorksWithoutAPublicURL(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	link, _ := invited(t, s, "viewer")
	answer := stayPut(s.Visitor()).Do(http.MethodPost, link, "password=correct+horse+battery",
		"Content-Type", "application/x-www-form-urlencoded", "Host", "stats.internal:8080", "Origin", "http://stats.internal:8080")
	assert.Equal(t, http.StatusSeeOther, answer.Status)
	assert.NotContains(t, answer.Header.Get("Set-Cookie"), "Secure")
}

func TestAKeyIsShownOnceAndStopsWhenRevoked(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	key := regexp.MustCompile(`ffr_\w{34}`).FindString(s.Post("/p/{project}/settings/keys", url.Values{"scope": {"read"}}).Body)
	assert.NotContains(t, s.Get("/p/{project}/settings/keys"), key)
	assert.Contains(t, s.Visitor().Get("/api/v1/projects", "Authorization", "bearer "+key), s.Project.Name)
	s.Post("/p/{project}/settings/keys/"+key[:12]+"/revoke", nil)
	answer := s.Visitor().Do(http.MethodGet, "/api/v1/projects", "", "Authorization", "Bearer "+key)
	assert.Equal(t, http.StatusUnauthorized, answer.Status)
	assert.Equal(t, "Bearer", answer.Header.Get("WWW-Authenticate"))
}

func TestANewProjectsFormNamesItsFault(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	assert.Contains(t, s.Post("/projects/new", url.Values{"name": {"a/b"}}).Body, "up to 63 letters")
	assert.Contains(t, s.Post("/projects/new", url.Values{"name": {"a"}, "timezone": {"Mars"}}).Body, "Mars is not a time zone")
	assert.Contains(t, s.Post("/projects/new", url.Values{"name": {s.Project.Name}}).Body, "That name is taken")
}
