package server

import (
	"errors"
	"net/http"
	"net/url"

	"footfall/query"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
	"footfall/workspace"
)

func shareDashboard(c *Call) (string, error) {
	b, err := readBoard(c, c.Param("dashboard"))
	if err != nil {
		return "", err
	}
	return "/dashboards/" + b.ID + "#share", workspace.Share(c.Ctx(), c.Project, b.ID)
}

func revokeShare(c *Call) (string, error) {
	return "/dashboards/" + c.Param("dashboard"), workspace.Revoke(c.Ctx(), c.Project, c.Param("dashboard"))
}

// hideErrorDetails keeps a failure from telling a visitor the project's name, or what a saved report or segment asks
// for.
func hideErrorDetails(handle func(*Call) error) func(*Call) error {
	return func(c *Call) error {
		err := handle(c)
		c.Project = nil
		if _, invalid := errors.AsType[*query.ParamError](err); invalid {
			return Refuse(http.StatusBadRequest,
				"This cannot be shown as it was saved. Whoever sent you the link can mend it.")
		}
		return err
	}
}

// sharedBoard opens the dashboard of the token in the path. Its scope is the stored one: the request has no say.
func sharedBoard(c *Call) (b board, err error) {
	c.Header("Cache-Control", "no-store")
	c.Header("X-Robots-Tag", "noindex")
	link, err := workspace.FindLink(c.Ctx(), c.Store, c.Param("token"))
	if err == nil {
		c.Project, err = c.Store.Project(c.Ctx(), link.Project)
	}
	if err == nil {
		attend(c)
		c.Project = c.Project.SeenBy(store.LinkReaders)
		b, err = readBoard(c, link.Dashboard)
	}
	if errors.Is(err, catalog.ErrNotFound) {
		return b, Refuse(http.StatusNotFound, "This link has been revoked, or is not complete.")
	} else if err != nil {
		return b, err
	}
	c.Page().IsShared = true
	b.scope, err = url.ParseQuery(b.Query)
	return b, err
}

func showShared(c *Call) error {
	b, err := sharedBoard(c)
	if err != nil {
		return err
	}
	page, err := c.Page().NewDashboard(c.Ctx(), b.workspace, b.Dashboard, b.scope,
		c.site.URL("/share/", c.Param("token"), "/"))
	if err == nil {
		err = page.ReadDates(c.Ctx())
	}
	if err != nil {
		return err
	}
	return c.Fragment("shared-dashboard", page)
}

func showSharedPanel(c *Call) error {
	b, err := sharedBoard(c)
	if err != nil {
		return err
	}
	panel, err := scopedPanel(c, b, c.Param("panel"))
	if err == nil {
		err = panel.Run(c.Ctx())
	}
	if err != nil {
		return err
	}
	html, err := panel.Render("dashboard-panel", panel)
	if err != nil {
		return err
	}
	inert, err := web.WithoutLinks(html)
	if err == nil {
		c.Data(http.StatusOK, "text/html; charset=utf-8", []byte(inert))
	}
	return err
}
