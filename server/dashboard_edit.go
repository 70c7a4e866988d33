package server

import (
	"net/http"
	"slices"

	"footfall/report"
	"footfall/web"
	"footfall/workspace"
)

func init() {
	Register(
		formRoute("/dashboards", Editor, addDashboard),
		formRoute("/dashboards/:dashboard/delete", Editor, func(c *Call) (string, error) {
			return "/dashboards", workspace.DeleteDashboard(c.Ctx(), c.Project, c.Param("dashboard"))
		}),
		dashboardRoute("/rename", func(c *Call, b board) error { return b.Rename(c.PostForm("name")) }),
		dashboardRoute("/scope", keepScope),
		dashboardRoute("/order", func(c *Call, b board) error {
			b.Arrange(c.PostFormArray("saved"))
			return nil
		}),
		dashboardRoute("/panels", pinSaved),
		dashboardRoute("/panels/:saved", changePanel),
		dashboardRoute("/panels/:saved/delete", func(c *Call, b board) error {
			b.Panels = workspace.Without(b.Panels, c.Param("saved"))
			return nil
		}),
	)
}

// dashboardRoute changes the dashboard in the path.
func dashboardRoute(path string, change func(*Call, board) error) Route {
	return formRoute("/dashboards/:dashboard"+path, Editor, func(c *Call) (string, error) {
		return "/dashboards/" + c.Param("dashboard"), c.changeWorkspace(func(w *workspace.Workspace) error {
			dashboard, err := workspace.Find(w.Dashboards, c.Param("dashboard"))
			if err != nil {
				return err
			}
			return change(c, board{Dashboard: dashboard, workspace: w})
		})
	})
}

func addDashboard(c *Call) (next string, err error) {
	err = c.changeWorkspace(func(w *workspace.Workspace) error {
		dashboard, err := w.AddDashboard(c.PostForm("name"))
		if err == nil {
			next = "/dashboards/" + dashboard.ID
		}
		return err
	})
	return next, err
}

func keepScope(c *Call, b board) error {
	values, err := c.postedQuery()
	if err != nil {
		return err
	}
	scope := web.Scope(values)
	b.Query = scope.Encode()
	scope.Del("filter") // each panel judges the filters for itself
	_, err = report.Find("active").NewQuery(c.Ctx(), c.Ask(scope))
	return err
}

func pinSaved(c *Call, b board) error {
	saved, err := workspace.Find(b.workspace.Reports, c.PostForm("saved"))
	if err != nil {
		return err
	}
	return b.Pin(saved, workspace.Half, "")
}

func changePanel(c *Call, b board) error {
	panel, err := workspace.Find(b.Panels, c.Param("saved"))
	if err != nil {
		return err
	}
	saved, err := workspace.Find(b.workspace.Reports, panel.Saved)
	if err != nil {
		return err
	}
	panel.Width, panel.Show = workspace.Width(c.PostForm("width")), c.PostForm("show")
	if !slices.Contains(workspace.Widths, panel.Width) || !slices.Contains(web.Shows(saved), panel.Show) {
		return Refuse(http.StatusBadRequest, "The panel cannot be shown that way.")
	}
	return nil
}
