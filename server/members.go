package server

import (
	"slices"

	"footfall/account"
	"footfall/web"
)

// peoplePath is the page that lists the people of the call's project, or else of the installation.
func peoplePath(c *Call) string {
	if c.Project == nil {
		return "/accounts"
	}
	return "/p/" + c.Project.Name + "/settings"
}

func (h accountHandlers) readAccounts(c *Call, form *web.AccessForm) (err error) {
	form.Path = c.site.URL(peoplePath(c))
	if form.Accounts, err = h.directory.List(c.Ctx()); err != nil {
		return err
	}
	form.Invitations, err = h.directory.Invitations(c.Ctx(), c.Param("project"))
	return err
}

func (h accountHandlers) showMembers(c *Call, form *web.AccessForm) error {
	if err := h.readAccounts(c, form); err != nil {
		return err
	}
	form.Accounts = slices.DeleteFunc(form.Accounts,
		func(a *account.Account) bool { return a.RoleIn(c.Project.Name) == "" })
	return showAccessForm(c, form, "Members", "members")
}

func (h accountHandlers) invite(c *Call, form *web.AccessForm) error {
	token, err := h.directory.Invite(c.Ctx(), account.Link{
		Email: form.Get("email"), Project: c.Param("project"), Role: account.Role(form.Get("role")),
		By: c.who.account.ID,
	})
	if err != nil {
		return err
	}
	return handOver(c, form.Get("email"), token, invitationLetter(c, token))
}

func (h accountHandlers) withdrawInvitation(c *Call, _ *web.AccessForm) error {
	if err := h.directory.Withdraw(c.Ctx(), c.Param("project"), c.Param("id")); err != nil {
		return err
	}
	return c.SeeOther(peoplePath(c))
}

// changeMember sets a role, or with none removes the member. Nobody changes their own, so an administrator remains.
func (h accountHandlers) changeMember(c *Call, form *web.AccessForm) error {
	if err := h.readAccounts(c, form); err != nil {
		return err
	}
	id := c.Param("id")
	if !slices.ContainsFunc(form.Accounts,
		func(a *account.Account) bool { return a.ID == id && a.Roles[c.Project.Name] != "" }) {
		return account.ErrNoAccount
	}
	if id == c.who.account.ID {
		return errOwnAccess
	}
	if err := h.directory.SetRole(c.Ctx(), id, c.Project.Name, account.Role(form.Get("role"))); err != nil {
		return err
	}
	return c.SeeOther(peoplePath(c))
}

func switchPublic(c *Call, form *web.AccessForm) error {
	if err := c.Store.SetPublic(c.Ctx(), c.Project.Name, form.Get("public") == "on"); err != nil {
		return err
	}
	return c.SeeOther(peoplePath(c))
}
