package servertest

import (
	"crypto/rand"
	"net/http"
	"net/http/cookiejar"
	"net/url"

	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server"
)

// Visitor returns the same server as somebody who is not signed in calls it.
func (s *Server) Visitor() *Server {
	visitor := *s
	visitor.Account, visitor.Client = nil, &http.Client{Transport: s.Client.Transport}
	visitor.Client.Jar, _ = cookiejar.New(nil)
	return &visitor
}

// As returns the same server as a new member of its project calls it.
func (s *Server) As(role account.Role) *Server {
	s.t.Helper()
	member, err := s.Accounts.Create(s.t.Context(), string(role)+"-"+rand.Text()[:6]+"@example.com", "", false)
	require.NoError(s.t, err)
	require.NoError(s.t, s.Accounts.SetRole(s.t.Context(), member.ID, s.Project.Name, role))
	return s.signedIn(member)
}

func (s *Server) asAdministrator() *Server {
	const email = "admin@example.com"
	admin, err := s.Accounts.Find(s.t.Context(), email)
	if err != nil {
		_, _ = s.Accounts.Create(s.t.Context(), email, "Admin", true)
		admin, err = s.Accounts.Find(s.t.Context(), email) // a parallel test may have been first
	}
	require.NoError(s.t, err)
	return s.signedIn(admin)
}

func (s *Server) signedIn(who *account.Account) *Server {
	grant, err := s.Accounts.StartSession(s.t.Context(), who.ID)
	require.NoError(s.t, err)
	caller := s.Visitor()
	caller.Account = who
	caller.Client.Jar.SetCookies(s.address(), []*http.Cookie{{Name: server.SessionCookie, Value: grant.Session}})
	return caller
}

func (s *Server) address() *url.URL {
	address, err := url.Parse(s.URL)
	require.NoError(s.t, err)
	return address
}
