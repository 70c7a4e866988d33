package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"footfall/account"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
)

var (
	errSignIn    = Refuse(http.StatusUnauthorized, "Sign in, or send a read key, to see this.")
	errForbidden = Refuse(http.StatusForbidden, "Your role does not allow this. An administrator can change it.")
	errNoReadKey = Refuse(http.StatusUnauthorized, "Send a read key in the header Authorization: Bearer KEY.")
)

// gate decides who a caller is, and whether they may use a route.
type gate struct {
	accounts *account.Directory
	keys     *readKeys
	origins  *http.CrossOriginProtection
}

// admit lets a request through to its handler, or answers in its place.
func (g gate) admit(c *Call) error {
	if !c.Route.CrossOrigin && g.origins.Check(c.Request) != nil {
		return Refuse(http.StatusForbidden, "Another site may not send this request.")
	}
	if err := g.authorize(c); err != nil {
		return askToSignIn(c, err)
	}
	attend(c)
	return c.Route.Handle(c)
}

// authorize is the one place that decides on c.Route.Access. It opens the project in the route's path.
func (g gate) authorize(c *Call) error {
	if c.Route.Access == WriteKey {
		return nil
	}
	if err := g.identify(c); err != nil && c.Route.Access != Anyone {
		return err
	}
	name := c.Param("project")
	if c.Route.Access == ReadKey {
		if name = c.who.keyProject; name == "" {
			return errNoReadKey
		}
	}
	c.Caller = c.who.callerOf(c.Route, name)
	if name != "" {
		if err := openProject(c, name); err != nil {
			return err
		}
	}
	if !allows(c.Caller, c.Route) {
		return c.who.refusal(errForbidden)
	}
	if c.Route.ShowsPeople && c.Project.TotalsOnly() {
		return c.who.refusal(errPersonal)
	}
	if c.Route.Access == Viewer && name == "" && c.who.anonymous() {
		if projects, err := visibleProjects(c); err != nil || len(projects) == 0 {
			return cmp.Or[error](err, errSignIn)
		}
	}
	return nil
}

// identify reads a read key, which counts only on the API and for assistants, or else the session's cookie.
func (g gate) identify(c *Call) (err error) {
	if c.Route.CrossOrigin && c.Route.Access == Anyone {
		return nil
	}
	scheme, secret, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	// A proxy in front may add a bearer token of its own, which is no key of ours.
	secret = strings.TrimSpace(secret)
	if strings.EqualFold(scheme, "Bearer") && strings.HasPrefix(secret, "ff") &&
		(strings.HasPrefix(c.Route.Path, "/api/") || c.Route.Access == ReadKey) {
		return g.identifyKey(c, secret)
	}
	if token, _ := c.Cookie(SessionCookie); token != "" && !c.Route.CrossOrigin &&
		!strings.HasPrefix(c.Route.Path, "/static/") {
		c.who.account, err = g.accounts.BySession(c.Ctx(), token)
	}
	return err
}

func (g gate) identifyKey(c *Call, secret string) error {
	key, err := g.keys.ring.Load().Find(secret)
	switch {
	case errors.Is(err, catalog.ErrUnknownKey):
		return Refuse(http.StatusUnauthorized, "The API key is unknown or revoked.")
	case err != nil:
		return err
	case key.Scope != catalog.ReadScope:
		return Refuse(http.StatusForbidden, "A write key can only send events. Use a read key.")
	}
	c.who.keyProject = key.Project
	return nil
}

// openProject answers the same for a project that is private and one that does not exist.
func openProject(c *Call, name string) error {
	project, err := c.Store.Project(c.Ctx(), name)
	if errors.Is(err, catalog.ErrNotFound) ||
		err == nil && c.Route.Access != Anyone && !c.who.mayView(project.ProjectInfo) {
		return c.who.refusal(Refuse(http.StatusNotFound, "There is no project called %s.", name))
	}
	if c.Project = project; err == nil && !c.who.belongsTo(name) {
		c.Project = project.SeenBy(store.Visitors)
	}
	return err
}

// allows decides for a caller who may view the route's project.
func allows(caller web.Caller, route Route) bool {
	switch route.Access {
	case Anyone, ReadKey:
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

// askToSignIn sends a browser to the sign-in page, from which it comes back, and passes other errors on.
func askToSignIn(c *Call, err error) error {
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
