// Package servertest runs a real server for tests. With the browser build tag it also drives Chromium.
package servertest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/report/reporttest"
	"footfall/server"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// Server is a running server whose reports have the clock reporttest.Now.
type Server struct {
	*server.Server
	URL string
	// Project fills in {project} in paths. It is nil after StartOn.
	Project *store.Project
	// Client keeps cookies and follows redirects.
	Client *http.Client
	// Account is whom Client and Browser are signed in as, or nil.
	Account *account.Account

	t testing.TB
}

// Start serves the shared installation, with a new project in UTC that holds the events.
func Start(t testing.TB, events ...schema.Event) *Server {
	t.Helper()
	s := StartOn(t, storetest.Shared(t))
	s.Project = storetest.Project(t, "UTC")
	if len(events) > 0 {
		storetest.Insert(t, s.Project, events...)
	}
	return s
}

// StartOn serves an installation until the test ends, and signs in as its administrator.
func StartOn(t testing.TB, installation *store.Store) *Server {
	t.Helper()
	return serve(t, installation).asAdministrator()
}

// StartAsVisitor is StartOn without making an account.
func StartAsVisitor(t testing.TB, installation *store.Store) *Server {
	t.Helper()
	return serve(t, installation).Visitor()
}

func serve(t testing.TB, installation *store.Store) *Server {
	t.Helper()
	app, err := server.New(installation)
	require.NoError(t, err)
	app.Now = func() time.Time { return reporttest.Now }
	running := httptest.NewServer(app)
	t.Cleanup(func() {
		running.Close()
		require.NoError(t, app.Close())
	})
	return &Server{Server: app, URL: running.URL, Client: running.Client(), t: t}
}

// Link makes the address of a path such as "/p/{project}/active?days=7".
func (s *Server) Link(path string) string {
	if s.Project != nil {
		path = strings.ReplaceAll(path, "{project}", s.Project.Name)
	}
	return s.URL + path
}

// Response is an answer that has been read.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Do sends a request, with headers as pairs of name and value.
func (s *Server) Do(method, path, body string, headers ...string) Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.Link(path), strings.NewReader(body))
	require.NoError(s.t, err)
	for ; len(headers) > 0; headers = headers[2:] {
		request.Header.Set(headers[0], headers[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := s.Client.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return Response{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

// Get returns the body of a request that must succeed.
func (s *Server) Get(path string, headers ...string) string {
	s.t.Helper()
	response := s.Do(http.MethodGet, path, "", headers...)
	require.Equal(s.t, http.StatusOK, response.Status, "%s: %s", path, response.Body)
	return response.Body
}

// Post sends a form.
func (s *Server) Post(path string, form url.Values) Response {
	s.t.Helper()
	return s.Do(http.MethodPost, path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}
