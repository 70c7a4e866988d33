//go:build browser

package server_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/storetest"
)

func TestBrowserFromTheFirstAdministratorToAnInvitedViewer(t *testing.T) {
	s := servertest.StartAsVisitor(t, storetest.Open(t, storetest.Data(t)))
	b := s.Browser("400")
	look := func(name, heading string) {
		assert.Equal(t, []string{heading}, b.Texts("h1"))
		b.CheckAccessibility()
		b.Screenshot("access-" + name)
	}
	b.Open("/")
	look("empty", "Create the first account")
	link, err := s.SetupLink(t.Context())
	require.NoError(t, err)
	b.Open(joinLink.FindString(link))
	b.Type("[name=email]", "owner@example.com")
	b.Type("[name=password]", goodPassword)
	look("setup", "Create the first account")
	b.Follow(".gate .primary")

	b.Follow(`.welcome a[href="/projects/new"]`)
	b.Type("[name=name]", "Web shop")
	look("new-project", "New project")
	b.Follow(".gate .primary")
	b.Follow(`nav a[href="/p/web-shop/settings"]`)
	b.Type("[name=email]", "viewer@example.com")
	b.Follow(".add-row .primary")
	invitation := joinLink.FindString(b.Texts(".revealed code")[0])
	look("invited", "Members")
	b.Follow(`.place-tabs a[href$="/keys"]`)
	b.Follow(".add-row .primary")
	assert.True(t, strings.HasPrefix(b.Texts(".revealed code")[0], "ffr_"))
	b.Click(".account-menu summary")
	look("keys", "API keys")
	b.Follow(".account-menu button")

	b.Open(invitation)
	b.Type("[name=password]", goodPassword)
	look("join", "Join web-shop")
	b.Follow(".gate .primary")
	assert.Empty(t, b.Texts(`a[href$="/settings"]`))
	b.Open("/account")
	b.Type("[name=current]", goodPassword)
	b.Type("[name=password]", "another long password")
	b.Follow(`form[action$="/password"] button`)
	assert.Contains(t, b.Texts(".note")[0], "Your password is changed")
	look("account", "Your account")
	b.Click(".account-menu summary")
	b.Follow(".account-menu button")

	b.Open("/accounts")
	b.Type("[name=email]", "owner@example.com")
	b.Navigating(func() { b.Type("[name=password]", "wrong\r") })
	look("sign-in", "Sign in to Footfall")
	b.Navigating(func() { b.Type("[name=password]", goodPassword+"\r") })
	look("accounts", "Accounts")
	b.Click("[data-toggle-theme]")
	b.Resize(390, 800)
	look("accounts-phone", "Accounts")
	b.Open("/p/web-shop/settings")
	b.Type(".role select", "E")
	b.Follow(".role button")
	assert.Equal(t, "editor", servertest.Eval[string](b, `document.querySelector(".role select").value`))
	look("members-phone", "Members")
}

func TestBrowserSignsInThroughTheProvider(t *testing.T) {
	s, provider := startWithProvider(t)
	provider.claims = claims{"sub": "1", "email": s.Account.Email, "email_verified": true}
	b := s.Visitor().Browser()
	b.Open("/p/{project}/settings/keys")
	b.Screenshot("access-single-sign-on")
	b.Follow(".gate a.button")
	assert.Equal(t, []string{"API keys"}, b.Texts(".place-tabs [aria-current]"))
}
