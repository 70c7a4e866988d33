package server

import (
	"slices"

	"footfall/account"
	"footfall/store"
	"footfall/web"
)

// identity is who sent a request: an account, a read key of one project, or neither.
type identity struct {
	account    *account.Account
	keyProject string
}

func (i identity) anonymous() bool { return i.account == nil && i.keyProject == "" }

// refusal asks a stranger to sign in, and gives the reason to anybody else.
func (i identity) refusal(reason error) error {
	if i.anonymous() {
		return errSignIn
	}
	return reason
}

func (i identity) mayView(project store.ProjectInfo) bool {
	return project.Public || i.belongsTo(project.Name)
}

func (i identity) belongsTo(project string) bool {
	return project == i.keyProject || i.account.RoleIn(project) != ""
}

// callerOf gives the rights that count on a route in a project.
func (i identity) callerOf(route Route, project string) web.Caller {
	var role account.Role
	if route.Access != Anyone { // an open page, such as a shared dashboard, looks the same to everybody
		role = i.account.RoleIn(project)
	}
	caller := web.Caller{
		IsMember: role.Includes(account.Viewer), CanEdit: role.Includes(account.Editor), IsAdmin: role == account.Admin,
	}
	if i.account != nil {
		caller.UserName, caller.UserEmail = i.account.DisplayName(), i.account.Email
		caller.IsInstallationAdmin = i.account.Admin
	}
	return caller
}

// visibleProjects lists the projects that the caller may view.
func visibleProjects(c *Call) ([]store.ProjectInfo, error) {
	projects, err := c.Store.Projects(c.Ctx())
	return slices.DeleteFunc(projects, func(p store.ProjectInfo) bool { return !c.who.mayView(p) }), err
}
