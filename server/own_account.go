package server

import (
	"net/http"

	"footfall/web"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/account", Access: SignedIn, Handle: blank(showOwnAccount)},
		Route{Method: http.MethodPost, Path: "/account", Access: SignedIn, Handle: submitted(renameAccount, showOwnAccount)},
		Route{Method: http.MethodPost, Path: "/account/password", Access: SignedIn, Handle: submitted(changePassword, showOwnAccount)},
	)
}

func showOwnAccount(c *Call, form *web.AccessForm) error {
	form.Account = c.account
	return c.showAccessForm(form, "Your account", "own-account")
}

func renameAccount(c *Call, form *web.AccessForm) error {
	if err := c.Server.Accounts.Rename(c.Ctx(), c.account.ID, form.Get("name")); err != nil {
		return err
	}
	return c.SeeOther("/account?saved=name")
}

func changePassword(c *Call, form *web.AccessForm) error {
	grant, err := c.Server.Accounts.ChangePassword(c.Ctx(), c.account, form.Get("current"), form.Get("password"))
	if err != nil {
		return err
	}
	return c.admit(grant, "/account?saved=password")
}
