package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"footfall/account"
	"footfall/config"
	"footfall/web"
)

const (
	oidcPath     = "/sign-in/oidc"
	callbackPath = oidcPath + "/callback"
	flowCookie   = "footfall_oidc"
	flowLife     = 10 * time.Minute
)

var (
	errStaleFlow = Refuse(http.StatusBadRequest, "This sign-in took too long or began in another browser. Try again.")
	errProvider  = Refuse(http.StatusBadGateway,
		"The identity provider did not confirm the sign-in. The server's log has the details.")
)

// identityProvider is discovered at first use, so that the server starts while the provider is away.
type identityProvider struct {
	config.OIDC
	discovered atomic.Pointer[oidc.Provider]
}

// newIdentityProvider returns nil if single sign-on is not set up.
func newIdentityProvider(settings config.OIDC) (*identityProvider, error) {
	if settings == (config.OIDC{}) {
		return nil, nil
	}
	if settings.Issuer == "" || settings.ClientID == "" {
		return nil, errors.New("oidc: set both issuer and client_id")
	}
	return &identityProvider{OIDC: settings}, nil
}

// oidcClient is the provider as one request talks to it.
type oidcClient struct {
	*oidc.Provider
	oauth oauth2.Config
}

func (p *identityProvider) client(ctx context.Context, address string) (oidcClient, error) {
	if p.discovered.Load() == nil {
		provider, err := oidc.NewProvider(ctx, p.Issuer)
		if err != nil {
			return oidcClient{}, err
		}
		p.discovered.Store(provider)
	}
	provider := p.discovered.Load()
	return oidcClient{provider, oauth2.Config{
		ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: address + callbackPath, Scopes: []string{oidc.ScopeOpenID, "email", "profile"},
	}}, nil
}

// withProvider shows a step's failure on the sign-in page.
func (h accountHandlers) withProvider(step func(context.Context, *Call, oidcClient) error) func(*Call) error {
	return func(c *Call) error {
		if h.provider == nil {
			return errNoPage
		}
		ctx := oidc.ClientContext(c.Ctx(), &http.Client{Timeout: 10 * time.Second})
		client, err := h.provider.client(ctx, c.Page().Address)
		if err == nil {
			err = step(ctx, c, client)
		}
		if err == nil {
			return nil
		}
		form := &web.AccessForm{}
		if !rejectForm(c, form, err) {
			slog.Error("single sign-on failed", "error", err)
			rejectForm(c, form, errProvider)
		}
		return h.showSignIn(c, form)
	}
}

// startOIDC is opened by a link: the content policy would stop a form from being redirected to the provider.
func startOIDC(_ context.Context, c *Call, client oidcClient) error {
	state, nonce, verifier := rand.Text(), rand.Text(), oauth2.GenerateVerifier()
	flow := url.Values{"state": {state}, "nonce": {nonce}, "verifier": {verifier}}
	if next := c.Query("next"); len(url.QueryEscape(next)) < 3000 { // browsers drop a cookie above 4 KB
		flow.Set("next", next)
	}
	setPrivateCookie(c, flowCookie, flow.Encode(), flowLife)
	c.Redirect(http.StatusSeeOther,
		client.oauth.AuthCodeURL(state, oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)))
	return nil
}

func (h accountHandlers) finishOIDC(ctx context.Context, c *Call, client oidcClient) error {
	cookie, err := c.Request.Cookie(flowCookie)
	if err != nil {
		return errStaleFlow
	}
	flow, _ := url.ParseQuery(cookie.Value)
	if flow.Get("state") == "" || flow.Get("state") != c.Query("state") {
		return errStaleFlow
	}
	setPrivateCookie(c, flowCookie, "", -time.Second)
	if reason := c.Query("error"); reason != "" {
		return fmt.Errorf("the provider answered %.100q: %.300q", reason, c.Query("error_description"))
	}
	who, err := client.identify(ctx, c.Query("code"), flow)
	if err != nil {
		return err
	}
	who.Issuer = h.provider.Issuer
	grant, err := h.directory.SignInAs(c.Ctx(), who)
	if err != nil {
		return err
	}
	return startSession(c, grant, flow.Get("next"))
}

func (o oidcClient) identify(ctx context.Context, code string, flow url.Values) (who account.Identity, err error) {
	tokens, err := o.oauth.Exchange(ctx, code, oauth2.VerifierOption(flow.Get("verifier")))
	if err != nil {
		return who, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	token, err := o.Verifier(&oidc.Config{ClientID: o.oauth.ClientID}).Verify(ctx, raw)
	if err != nil {
		return who, err
	}
	if token.Nonce != flow.Get("nonce") {
		return who, errors.New("the ID token belongs to another sign-in")
	}
	var claims profileClaims
	if err := token.Claims(&claims); err != nil {
		return who, err
	}
	if claims.Email == "" || claims.Verified == nil && o.UserInfoEndpoint() != "" {
		claims, err = o.completeClaims(ctx, tokens, claims)
	}
	return account.Identity{
		Subject: token.Subject, Email: claims.Email, Name: claims.Name, Verified: fmt.Sprint(claims.Verified) == "true",
	}, err
}

type profileClaims struct {
	Subject  string `json:"sub"`
	Email    string `json:"email"`
	Verified any    `json:"email_verified"` // some providers send the text "true"
	Name     string `json:"name"`
}

// completeClaims asks the userinfo endpoint for what a provider such as Okta leaves out of its ID token.
// The address and its verification are taken together, so that one never vouches for another address.
func (o oidcClient) completeClaims(
	ctx context.Context, tokens *oauth2.Token, own profileClaims,
) (profileClaims, error) {
	var claims profileClaims
	info, err := o.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&claims)
	}
	switch {
	case err != nil && own.Email != "": // whoever has signed in before needs no verified address
		slog.Warn("the identity provider's userinfo endpoint failed", "error", err)
		return own, nil
	case err != nil:
		return own, err
	case claims.Subject != own.Subject:
		return own, errors.New("the user info belongs to another subject")
	case claims.Email == "":
		return own, nil
	}
	claims.Name = cmp.Or(claims.Name, own.Name)
	return claims, nil
}
