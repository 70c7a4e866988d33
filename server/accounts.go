package server

import (
	"net/http"

	"footfall/web"
)

var errOwnAccess = Refuse(http.StatusBadRequest, "Only another administrator can change your own access.")

func init() {
	post := func(path string, act func(*Call, *web.AccessForm) error) Route {
		return Route{Method: http.MethodPost, Path: "/accounts" + path, Access: InstallationAdmin, Handle: submitted(act, showAccounts)}
	}
	Register(
		Route{Method: http.MethodGet, Path: "/accounts", Access: InstallationAdmin, Handle: blank(showAccounts)},
		post("", invite), post("/invitations/:id/withdraw", withdrawInvitation),
		post("/:id/role", appointAdmin), post("/:id/reset", resetAccount), post("/:id/remove", removeAccount),
	)
}

func showAccounts(c *Call, form *web.AccessForm) error {
	if err := c.readAccounts(form); err != nil {
		return err
	}
	return c.showAccessForm(form, "Accounts", "accounts")
}

func appointAdmin(c *Call, form *web.AccessForm) error {
	if c.Param("id") == c.account.ID {
		return errOwnAccess
	}
	if err := c.Server.Accounts.SetAdmin(c.Ctx(), c.Param("id"), form.Get("role") == "admin"); err != nil {
		return err
	}
	return c.SeeOther("/accounts")
}

func resetAccount(c *Call, form *web.AccessForm) error {
	if c.Param("id") == c.account.ID {
		return errOwnAccess
	}
	token, err := c.Server.Accounts.Reset(c.Ctx(), c.Param("id"), c.account.ID)
	if err == nil {
		c.revealLink(form, token)
	}
	return err
}

func removeAccount(c *Call, _ *web.AccessForm) error {
	if c.Param("id") == c.account.ID {
		return errOwnAccess
	}
	if err := c.Server.Accounts.Remove(c.Ctx(), c.Param("id")); err != nil {
		return err
	}
	return c.SeeOther("/accounts")
}
