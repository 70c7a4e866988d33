package server

import (
	"net/http"
	"slices"

	"footfall/account"
	"footfall/web"
)

func init() {
	const path = "/p/:project/settings"
	web.AddToMenu(web.MenuEntry{Section: web.ProjectSection, Position: 99, Title: "Settings", Path: "/settings", Icon: "settings"})
	web.AddSettingsTab(web.SettingsTab{Title: "Members", Path: "/settings"})
	Register(
		Route{Method: http.MethodGet, Path: path, Access: ProjectAdmin, Handle: blank(showMembers)},
		Route{Method: http.MethodPost, Path: path, Access: ProjectAdmin, Handle: submitted(invite, showMembers)},
		Route{Method: http.MethodPost, Path: path + "/invitations/:id/withdraw", Access: ProjectAdmin, Handle: submitted(withdrawInvitation, showMembers)},
		Route{Method: http.MethodPost, Path: path + "/members/:id", Access: ProjectAdmin, Handle: submitted(changeMember, showMembers)},
		Route{Method: http.MethodPost, Path: path + "/public", Access: ProjectAdmin, Handle: submitted(switchPublic, showMembers)},
	)
}

// peoplePath is the page that lists the people of the call's project, or else of the installation.
func (c *Call) peoplePath() string {
	if c.Project == nil {
		return "/accounts"
	}
	return "/p/" + c.Project.Name + "/settings"
}

func (c *Call) readAccounts(form *web.AccessForm) (err error) {
	form.Path = c.Server.Site.URL(c.peoplePath())
	if form.Accounts, err = c.Server.Accounts.List(c.Ctx()); err != nil {
		return err
	}
	form.Invitations, err = c.Server.Accounts.Invitations(c.Ctx(), c.Param("project"))
	return err
}

func showMembers(c *Call, form *web.AccessForm) error {
	if err := c.readAccounts(form); err != nil {
		return err
	}
	form.Accounts = slices.DeleteFunc(form.Accounts, func(a *account.Account) bool { return a.RoleIn(c.Project.Name) == "" })
	return c.showAccessForm(form, "Members", "members")
}

func invite(c *Call, form *web.AccessForm) error {
	token, err := c.Server.Accounts.Invite(c.Ctx(), account.Link{
		Email: form.Get("email"), Project: c.Param("project"), Role: account.Role(form.Get("role")), By: c.account.ID,
	})
	if err != nil {
		return err
	}
	if token == "" {
		return c.SeeOther(c.peoplePath())
	}
	c.revealLink(form, token)
	return nil
}

func (c *Call) revealLink(form *web.AccessForm, token string) {
	form.Reveal(c.Page().T("Send this link to %s. It works once, for 7 days, and is not shown again.", form.Get("email")), c.Page().Address+JoinPath+token)
}

func withdrawInvitation(c *Call, _ *web.AccessForm) error {
	if err := c.Server.Accounts.Withdraw(c.Ctx(), c.Param("project"), c.Param("id")); err != nil {
		return err
	}
	return c.SeeOther(c.peoplePath())
}

// changeMember sets a role, or with none removes the member. Nobody changes their own, so an administrator remains.
func changeMember(c *Call, form *web.AccessForm) error {
	if err := c.readAccounts(form); err != nil {
		return err
	}
	id := c.Param("id")
	if !slices.ContainsFunc(form.Accounts, func(a *account.Account) bool { return a.ID == id && a.Roles[c.Project.Name] != "" }) {
		return account.ErrNoAccount
	}
	if id == c.account.ID {
		return errOwnAccess
	}
	if err := c.Server.Accounts.SetRole(c.Ctx(), id, c.Project.Name, account.Role(form.Get("role"))); err != nil {
		return err
	}
	return c.SeeOther(c.peoplePath())
}

func switchPublic(c *Call, form *web.AccessForm) error {
	if err := c.Store.SetPublic(c.Ctx(), c.Project.Name, form.Get("public") == "on"); err != nil {
		return err
	}
	return c.SeeOther(c.peoplePath())
}
