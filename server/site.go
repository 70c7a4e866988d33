package server

import (
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"footfall/etl/collect"
	"footfall/report/paging"
	"footfall/store"
	"footfall/web"
)

// The browser's script sets these cookies, and the server only reads them.
const (
	languageCookie = "footfall_language"
	themeCookie    = "footfall_theme"
)

// site is what every page of one server has in common.
type site struct {
	*web.Site
	public *url.URL
	now    func() time.Time
	routes []Route

	downloads *downloads
	collector *collect.Collector
	cursors   paging.Cursors
}

func (s *site) newPage(c *Call) *web.Page {
	language, _ := c.Cookie(languageCookie)
	page := s.NewPage(c.Request.URL, language, c.GetHeader("Accept-Language"))
	page.Theme, _ = c.Cookie(themeCookie)
	page.Now, page.Address = s.now(), s.addressFor(c)
	page.MayOpen = func(path string) bool { return s.mayOpen(c, path) }
	return page
}

func (s *site) addressFor(c *Call) string {
	switch {
	case s.public.Host != "":
		return s.public.String()
	case overHTTPS(c):
		return "https://" + c.Request.Host
	}
	return "http://" + c.Request.Host
}

// mayOpen says whether a link to a path within the project would lead anywhere but to a refusal.
func (s *site) mayOpen(c *Call, path string) bool {
	return !slices.ContainsFunc(s.routes, func(r Route) bool {
		return r.Path == inProject+path && r.Method == http.MethodGet &&
			(!allows(c.Caller, r) || r.ShowsPeople && c.Project.TotalsOnly())
	})
}

func showHome(c *Call) error {
	projects, err := visibleProjects(c)
	if err != nil {
		return err
	}
	if len(projects) == 0 && !c.Caller.IsInstallationAdmin {
		return c.Show(http.StatusOK, "Welcome", "no-projects", nil)
	}
	if len(projects) == 0 {
		return c.Show(http.StatusOK, "Welcome", "welcome", nil)
	}
	// People come for their own project rather than for a public one, such as the demo.
	if private := slices.DeleteFunc(slices.Clone(projects),
		func(p store.ProjectInfo) bool { return p.Public }); len(private) > 0 {
		projects = private
	}
	usual := slices.IndexFunc(projects, func(p store.ProjectInfo) bool { return p.Name == store.DefaultProject })
	return c.SeeOther("/p/" + projects[max(usual, 0)].Name)
}

func sendStatic(c *Call) error {
	name := strings.TrimPrefix(c.Param("file"), "/")
	content, found := c.site.Static(name)
	if !found {
		return errNoPage
	}
	if c.Param("version") == c.site.Version() {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	c.Data(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
	return nil
}
