package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"footfall/account"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
)

var (
	errSignIn    = Refuse(http.StatusUnauthorized, "Sign in, or send a read key, to see this.")
	errForbidden = Refuse(http.StatusForbidden, "Your role does not allow this. An administrator can change it.")
)

func init() {
	OnStart(func(s *Server) error {
		s.Accounts = account.Open(s.Store)
		s.forgetKeys()
		return nil
	})
	web.FilterMenu(func(_ context.Context, p *web.Page, entries []web.MenuEntry) ([]web.MenuEntry, error) {
		return slices.DeleteFunc(entries, func(entry web.MenuEntry) bool { return !mayOpen(p.Caller, entry.Path) }), nil
	})
}

// forgetKeys makes a revoked key fail from the next request on.
func (s *Server) forgetKeys() { s.readKeys.Store(catalog.NewKeyring(s.Store.Catalog)) }

// authorize is the one place that decides on c.Route.Access. It opens the project in the route's path.
func (c *Call) authorize() error {
	if c.Route.Access == WriteKey {
		return nil
	}
	if err := c.identify(); err != nil && c.Route.Access != Anyone {
		return err
	}
	name := c.Param("project")
	var role account.Role
	if c.Route.Access != Anyone { // an open page, such as a shared dashboard, looks the same to everybody
		role = c.account.RoleIn(name)
	}
	c.Caller = web.Caller{IsMember: role.Includes(account.Viewer), CanEdit: role.Includes(account.Editor), IsAdmin: role == account.Admin}
	if c.account != nil {
		c.Caller.UserName, c.Caller.UserEmail, c.Caller.IsInstallationAdmin = c.account.DisplayName(), c.account.Email, c.account.Admin
	}
	if name != "" {
		if err := c.openProject(name); err != nil {
			return err
		}
	}
	if !allows(c.Caller, c.Route) {
		return c.refusal(errForbidden)
	}
	if c.Route.Access == Viewer && name == "" && c.anonymous() {
		if projects, err := c.visibleProjects(); err != nil || len(projects) == 0 {
			return cmp.Or[error](err, errSignIn)
		}
	}
	return nil
}

// identify reads a read key, which counts on the API only, or else the session's cookie.
func (c *Call) identify() (err error) {
	if c.Route.CrossOrigin && c.Route.Access == Anyone {
		return nil
	}
	scheme, secret, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	// A proxy in front may add a bearer token of its own, which is no key of ours.
	if secret = strings.TrimSpace(secret); strings.EqualFold(scheme, "Bearer") && strings.HasPrefix(secret, "ff") && strings.HasPrefix(c.Route.Path, "/api/") {
		return c.identifyKey(secret)
	}
	if token, _ := c.Cookie(SessionCookie); token != "" && !c.Route.CrossOrigin && !strings.HasPrefix(c.Route.Path, "/static/") {
		c.account, err = c.Server.Accounts.BySession(c.Ctx(), token)
	}
	return err
}

func (c *Call) identifyKey(secret string) error {
	key, err := c.Server.readKeys.Load().Find(secret)
	switch {
	case errors.Is(err, catalog.ErrUnknownKey):
		return Refuse(http.StatusUnauthorized, "The API key is unknown or revoked.")
	case err != nil:
		return err
	case key.Scope != catalog.ReadScope:
		return Refuse(http.StatusForbidden, "A write key can only send events. Use a read key.")
	}
	c.keyProject = key.Project
	return nil
}

// openProject answers the same for a project that is private and one that does not exist.
func (c *Call) openProject(name string) error {
	project, err := c.Store.Project(c.Ctx(), name)
	if errors.Is(err, catalog.ErrNotFound) || err == nil && c.Route.Access != Anyone && !c.mayView(project.ProjectInfo) {
		return c.refusal(Refuse(http.StatusNotFound, "There is no project called %s.", name))
	}
	c.Project = project
	return err
}

func (c *Call) anonymous() bool { return c.account == nil && c.keyProject == "" }

// refusal asks a stranger to sign in, and gives the reason to anybody else.
func (c *Call) refusal(reason error) error {
	if c.anonymous() {
		return errSignIn
	}
	return reason
}

func (c *Call) mayView(project store.ProjectInfo) bool {
	return project.Public || project.Name == c.keyProject || c.account.RoleIn(project.Name) != ""
}

// allows decides for a caller who may view the route's project.
func allows(caller web.Caller, route Route) bool {
	switch route.Access {
	case Anyone:
		return true
	case SignedIn:
		return caller.SignedIn()
	case Viewer:
		return route.Method == http.MethodGet || route.Method == http.MethodHead || caller.IsMember
	case Member:
		return caller.IsMember
	case Editor:
		return caller.CanEdit
	case ProjectAdmin:
		return caller.IsAdmin
	default:
		return caller.IsInstallationAdmin
	}
}

// mayOpen says whether a link to a path within the project would lead anywhere but to a refusal.
func mayOpen(caller web.Caller, path string) bool {
	path = "/p/:project" + path
	return !slices.ContainsFunc(routes, func(r Route) bool { return r.Path == path && r.Method == http.MethodGet && !allows(caller, r) })
}

// visibleProjects lists the projects that the caller may view.
func (c *Call) visibleProjects() ([]store.ProjectInfo, error) {
	projects, err := c.Store.Projects(c.Ctx())
	return slices.DeleteFunc(projects, func(p store.ProjectInfo) bool { return !c.mayView(p) }), err
}

// turnAway sends a browser to the sign-in page, from which it comes back, and passes other errors on.
func (c *Call) turnAway(err error) error {
	if explain(err).Status != http.StatusUnauthorized {
		return err
	}
	if c.wantsJSON() {
		c.Header("WWW-Authenticate", "Bearer")
		return err
	}
	if c.Request.Method != http.MethodGet || c.Route.Path == "/" {
		return c.SeeOther("/sign-in")
	}
	return c.SeeOther("/sign-in?next=" + url.QueryEscape(c.Request.URL.RequestURI()))
}
