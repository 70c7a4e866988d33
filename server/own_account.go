package server

import (
	"footfall/web"
)

func showOwnAccount(c *Call, form *web.AccessForm) error {
	form.Account = c.who.account
	return showAccessForm(c, form, "Your account", "own-account")
}

func (h accountHandlers) renameAccount(c *Call, form *web.AccessForm) error {
	if err := h.directory.Rename(c.Ctx(), c.who.account.ID, form.Get("name")); err != nil {
		return err
	}
	return c.SeeOther("/account?saved=name")
}

func (h accountHandlers) changePassword(c *Call, form *web.AccessForm) error {
	grant, err := h.directory.ChangePassword(c.Ctx(), c.who.account, form.Get("current"), form.Get("password"))
	if err != nil {
		return err
	}
	return startSession(c, grant, "/account?saved=password")
}
