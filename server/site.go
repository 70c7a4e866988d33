package server

import (
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"

	"footfall/store"
)

// The browser's script sets these cookies, and the server only reads them.
const (
	languageCookie = "footfall_language"
	menuCookie     = "footfall_menu"
	themeCookie    = "footfall_theme"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/", Access: Viewer, Handle: showHome},
		Route{Method: http.MethodGet, Path: "/static/:version/*file", Access: Anyone, Handle: sendStatic},
	)
}

func showHome(c *Call) error {
	projects, err := c.visibleProjects()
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
	if private := slices.DeleteFunc(slices.Clone(projects), func(p store.ProjectInfo) bool { return p.Public }); len(private) > 0 {
		projects = private
	}
	usual := slices.IndexFunc(projects, func(p store.ProjectInfo) bool { return p.Name == store.DefaultProject })
	return c.SeeOther("/p/" + projects[max(usual, 0)].Name)
}

func sendStatic(c *Call) error {
	name := strings.TrimPrefix(c.Param("file"), "/")
	content, found := c.Server.Site.Static(name)
	if !found {
		return errNoPage
	}
	if c.Param("version") == c.Server.Site.Version() {
		c.Header("Cache-Control", "public, max-age=31536000, immutable")
	}
	c.Data(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
	return nil
}
