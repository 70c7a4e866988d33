package server

import (
	"net/http"
	"net/url"

	"footfall/web"
	"footfall/workspace"
)

func listDashboards(c *Call) error {
	w, err := readWorkspace(c, "")
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Dashboards", "dashboard-list", c.Page().DashboardCards(w))
}

// board is a dashboard with the dates and filters under which it is shown.
type board struct {
	*workspace.Dashboard
	workspace *workspace.Workspace
	scope     url.Values
}

func readBoard(c *Call, id string) (b board, err error) {
	if b.workspace, err = readWorkspace(c, id); err == nil {
		b.Dashboard, err = workspace.Find(b.workspace.Dashboards, id)
	}
	return b, err
}

// requestedBoard takes the scope from the request.
func requestedBoard(c *Call) (board, error) {
	b, err := readBoard(c, c.Param("dashboard"))
	if err != nil {
		return b, err
	}
	values, err := c.Values()
	b.scope = web.Scope(values)
	return b, err
}

func showDashboard(c *Call) error {
	b, err := requestedBoard(c)
	if err != nil {
		return err
	}
	here := "/p/" + c.Project.Name + "/dashboards/" + b.ID
	if c.Request.URL.RawQuery == "" && b.Query != "" {
		return c.SeeOther(here + "?" + b.Query)
	}
	page, err := c.Page().NewDashboard(c.Ctx(), b.workspace, b.Dashboard, b.scope, c.site.URL(here, "/panels/"))
	if err != nil {
		return err
	}
	if c.Caller.CanEdit {
		token, err := workspace.TokenOf(c.Ctx(), c.Project, b.ID)
		if err != nil {
			return err
		} else if token != "" {
			page.ShareURL = page.Address + "/share/" + token
		}
	}
	return c.Show(showFailure(c, page.ReportPage, page.ReadDates(c.Ctx())), "", "dashboard", page)
}

// scopedPanel prepares one of a dashboard's panels, and no other saved report.
func scopedPanel(c *Call, b board, id string) (*web.ScopedPanel, error) {
	panel, err := workspace.Find(b.Panels, id)
	if err != nil {
		return nil, err
	}
	saved, err := workspace.Find(b.workspace.Reports, id)
	if err != nil {
		return nil, err
	}
	r, err := findReport(saved.Report)
	if err != nil {
		return nil, err
	}
	return c.Page().NewScopedPanel(c.Ctx(), r, saved, panel, b.scope)
}

func requestedPanel(c *Call) (*web.ScopedPanel, error) {
	b, err := requestedBoard(c)
	if err != nil {
		return nil, err
	}
	return scopedPanel(c, b, c.Param("saved"))
}

func showDashboardPanel(c *Call) error {
	panel, err := requestedPanel(c)
	if err == nil {
		err = panel.Run(c.Ctx())
	}
	if err != nil {
		return err
	}
	return c.Fragment("dashboard-panel", panel)
}

func openDashboardPanel(c *Call) error {
	panel, err := requestedPanel(c)
	if err != nil {
		return err
	}
	c.Redirect(http.StatusSeeOther, panel.OpenURL())
	return nil
}
