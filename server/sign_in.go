package server

import (
	"time"

	"footfall/account"
	"footfall/web"
)

func (h accountHandlers) showSignIn(c *Call, form *web.AccessForm) error {
	if c.who.account != nil && form.Error == "" {
		return c.SeeOther(localPath(form.Get("next")))
	}
	empty, err := h.directory.Empty(c.Ctx())
	if err != nil {
		return err
	}
	if empty {
		return showAccessForm(c, form, "Welcome", "no-accounts")
	}
	form.SingleSignOn, form.ResetsByMail = h.provider != nil, c.Store.Config.Mail.IsSet()
	return showAccessForm(c, form, "Sign in", "sign-in")
}

func (h accountHandlers) signIn(c *Call, form *web.AccessForm) error {
	device, _ := c.Cookie(deviceCookie)
	grant, err := h.directory.SignIn(c.Ctx(), account.Attempt{
		Email: form.Get("email"), Password: form.Get("password"), Address: c.ClientIP(), Device: device,
	})
	if err != nil {
		return err
	}
	return startSession(c, grant, form.Get("next"))
}

func (h accountHandlers) signOut(c *Call, _ *web.AccessForm) error {
	token, _ := c.Cookie(SessionCookie)
	if err := h.directory.SignOut(c.Ctx(), c.who.account.ID, token); err != nil {
		return err
	}
	setPrivateCookie(c, SessionCookie, "", -time.Second)
	return c.SeeOther("/sign-in")
}
