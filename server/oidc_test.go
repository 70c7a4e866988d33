package server_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/oauth2"

	"footfall/config"
	"footfall/server/servertest"
	"footfall/store/storetest"
)

type claims = map[string]any

// mockProvider signs in whoever its claims describe, if the client proves its secret and its PKCE verifier.
type mockProvider struct {
	claims claims
	// userInfo is what the userinfo endpoint answers.
	userInfo claims
	request  url.Values
}

func startWithProvider(t *testing.T) (*servertest.Server, *mockProvider) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	provider, routes := &mockProvider{}, http.NewServeMux()
	running := httptest.NewServer(routes)
	t.Cleanup(running.Close)
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	discovery.SetIssuer(running.URL)
	routes.Handle("/", discovery)
	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		usual, document := httptest.NewRecorder(), claims{"userinfo_endpoint": running.URL + "/userinfo"}
		discovery.ServeHTTP(usual, r)
		assert.NoError(t, json.Unmarshal(usual.Body.Bytes(), &document))
		assert.NoError(t, json.NewEncoder(w).Encode(document))
	})
	routes.HandleFunc("/userinfo", func(w http.ResponseWriter, r *http.Request) {
		if provider.userInfo == nil || r.Header.Get("Authorization") != "Bearer token" {
			http.Error(w, "invalid_token", http.StatusUnauthorized)
			return
		}
		assert.NoError(t, json.NewEncoder(w).Encode(provider.userInfo))
	})
	routes.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		provider.request = r.URL.Query()
		http.Redirect(w, r, provider.request.Get("redirect_uri")+"?code=code&state="+provider.request.Get("state"), http.StatusFound)
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := r.BasicAuth()
		if secret != "secret" || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != provider.request.Get("code_challenge") {
			http.Error(w, "invalid_grant", http.StatusBadRequest)
			return
		}
		all := claims{"iss": running.URL, "aud": "footfall", "exp": time.Now().Add(time.Hour).Unix(), "nonce": provider.request.Get("nonce")}
		maps.Copy(all, provider.claims)
		body, _ := json.Marshal(all)
		w.Header().Set("Content-Type", "application/json")
		assert.NoError(t, json.NewEncoder(w).Encode(claims{"access_token": "token", "id_token": oidctest.SignIDToken(key, "key", oidc.RS256, string(body))}))
	})
	installation := storetest.Shared(t)
	installation.Config.OIDC = config.OIDC{Issuer: running.URL, ClientID: "footfall", ClientSecret: "secret"}
	defer func() { installation.Config.OIDC = config.OIDC{} }()
	return servertest.Start(t), provider
}

func TestSingleSignOnLetsInOnlyTheInvited(t *testing.T) {
	s, provider := startWithProvider(t)
	_, email := invited(t, s, "editor")
	signIn := func(change claims) string {
		provider.claims = claims{"sub": "1", "email": email, "email_verified": true, "name": "Eddie"}
		maps.Copy(provider.claims, change)
		return s.Visitor().Do(http.MethodGet, "/sign-in/oidc?next=/account", "").Body
	}
	assert.Contains(t, signIn(claims{"email": "stranger@example.com"}), "Nobody has invited")
	assert.Contains(t, signIn(claims{"email_verified": false}), "has not verified")
	assert.Contains(t, signIn(claims{"email_verified": nil}), "has not verified")
	for _, fault := range []claims{{"nonce": "other"}, {"aud": "other"}, {"iss": "other"}, {"exp": 1}} {
		assert.Contains(t, signIn(fault), "did not confirm", fault)
	}
	assert.Contains(t, signIn(claims{"email_verified": "true"}), `value="Eddie"`)
	assert.Contains(t, signIn(claims{"sub": "2"}), "belongs to another identity")
	assert.Contains(t, signIn(claims{"email": "renamed@example.com"}), `value="Eddie"`)

	member, err := s.Accounts.Find(t.Context(), email)
	require.NoError(t, err)
	assert.EqualValues(t, "editor", member.RoleIn(s.Project.Name))
}

func TestSingleSignOnAsksTheUserInfoEndpointWhetherTheAddressIsVerified(t *testing.T) {
	s, provider := startWithProvider(t)
	_, email := invited(t, s, "editor")
	provider.claims = claims{"sub": "thin", "email": email, "name": "Eddie"}
	signIn := func(userInfo claims) string {
		provider.userInfo = userInfo
		return s.Visitor().Do(http.MethodGet, "/sign-in/oidc?next=/account", "").Body
	}
	assert.Contains(t, signIn(claims{"sub": "thin", "email": email, "email_verified": false}), "has not verified")
	assert.Contains(t, signIn(claims{"sub": "thin", "email_verified": true}), "has not verified")
	assert.Contains(t, signIn(claims{"sub": "thin", "email": "own@example.com", "email_verified": true}), "Nobody has invited")
	assert.Contains(t, signIn(claims{"sub": "other", "email": email, "email_verified": true}), "did not confirm")
	assert.Contains(t, signIn(claims{"sub": "thin", "email": email, "email_verified": true}), `value="Eddie"`)
	assert.Contains(t, signIn(nil), `value="Eddie"`, "a known subject needs no verified address")
}

func TestSingleSignOnEndsInTheBrowserWhereItBegan(t *testing.T) {
	s, provider := startWithProvider(t)
	provider.claims = claims{"sub": "1", "email": s.Account.Email, "email_verified": true}
	began := stayPut(s.Visitor())
	target, err := url.Parse(began.Do(http.MethodGet, "/sign-in/oidc", "").Header.Get("Location"))
	require.NoError(t, err)
	provider.request = target.Query()
	callback := "/sign-in/oidc/callback?code=code&state=" + provider.request.Get("state")
	assert.Contains(t, s.Visitor().Do(http.MethodGet, callback, "").Body, "began in another browser")
	assert.Contains(t, began.Do(http.MethodGet, callback+"x", "").Body, "began in another browser")
	assert.Equal(t, http.StatusSeeOther, began.Do(http.MethodGet, callback, "").Status)
	assert.Contains(t, began.Get("/account"), s.Account.Email)
}
