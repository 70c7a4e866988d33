//go:build browser

package server_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/storetest"
)

func TestBrowserUnderAPathBehindAProxy(t *testing.T) {
	site := http.NewServeMux()
	proxy := httptest.NewServer(site)
	defer proxy.Close()
	installation := storetest.Open(t, storetest.Data(t))
	installation.Config.PublicURL = proxy.URL + "/stats"
	s := servertest.StartAsVisitor(t, installation)
	backend, err := url.Parse(s.URL)
	require.NoError(t, err)
	// Like nginx unless told otherwise, this sends the backend's own name as the host.
	site.Handle("/stats/", http.StripPrefix("/stats", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(backend) }}))
	site.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s lies outside the path", r.URL) })

	project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, project, threeDays()...)
	token, err := s.Accounts.SetupToken(t.Context())
	require.NoError(t, err)
	_, err = s.Accounts.Accept(t.Context(), token, account.Details{Email: "owner@example.com", Password: goodPassword})
	require.NoError(t, err)

	s.URL = installation.Config.PublicURL
	b := s.Browser()
	b.Open("/p/shop?days=3")
	b.Type("[name=email]", "owner@example.com")
	b.Type("[name=password]", goodPassword)
	b.Follow(".gate .primary")
	assert.Equal(t, []string{"3", "3", "2", "7", "50.0%"}, b.Texts(".figures .value"))
	b.Follow(`[data-filter="os:eq:android"] a`)
	b.Follow(`nav a[href*="/people"]`)
	assert.Equal(t, []string{"bob"}, b.Texts("tbody td:first-child"))
	assert.Empty(t, servertest.Eval[[]string](b, `[...document.links].map(a => a.href).filter(to => !to.startsWith(location.origin + "/stats/"))`))
}
