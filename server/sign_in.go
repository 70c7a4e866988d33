package server

import (
	"net/http"
	"time"

	"footfall/account"
	"footfall/web"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/sign-in", Access: Anyone, Handle: blank(showSignIn)},
		Route{Method: http.MethodPost, Path: "/sign-in", Access: Anyone, Handle: submitted(signIn, showSignIn)},
		Route{Method: http.MethodPost, Path: "/sign-out", Access: SignedIn, Handle: submitted(signOut, showSignIn)},
	)
}

func showSignIn(c *Call, form *web.AccessForm) error {
	if c.account != nil && form.Error == "" {
		return c.SeeOther(localPath(form.Get("next")))
	}
	empty, err := c.Server.Accounts.Empty(c.Ctx())
	if err != nil {
		return err
	}
	if empty {
		return c.showAccessForm(form, "Welcome", "no-accounts")
	}
	form.SingleSignOn = c.Server.provider != nil
	return c.showAccessForm(form, "Sign in", "sign-in")
}

func signIn(c *Call, form *web.AccessForm) error {
	device, _ := c.Cookie(deviceCookie)
	grant, err := c.Server.Accounts.SignIn(c.Ctx(), account.Attempt{
		Email: form.Get("email"), Password: form.Get("password"), Address: c.ClientIP(), Device: device,
	})
	if err != nil {
		return err
	}
	return c.admit(grant, form.Get("next"))
}

func signOut(c *Call, _ *web.AccessForm) error {
	token, _ := c.Cookie(SessionCookie)
	if err := c.Server.Accounts.SignOut(c.Ctx(), c.account.ID, token); err != nil {
		return err
	}
	c.setPrivateCookie(SessionCookie, "", -time.Second)
	return c.SeeOther("/sign-in")
}
