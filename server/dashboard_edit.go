package server

import (
	"net/http"
	"slices"

	"footfall/digest"
	"footfall/report/reports"
	"footfall/web"
	"footfall/web/views"
	"footfall/workspace"
)

// changingBoard changes the dashboard in the path.
func changingBoard(change func(*Call, board) error) func(*Call) (string, error) {
	return func(c *Call) (string, error) {
		return "/dashboards/" + c.Param("dashboard"), changeWorkspace(c, func(w *workspace.Workspace) error {
			dashboard, err := workspace.Find(w.Dashboards, c.Param("dashboard"))
			if err != nil {
				return err
			}
			return change(c, board{Dashboard: dashboard, workspace: w})
		})
	}
}

func deleteDashboard(c *Call) (string, error) {
	if err := workspace.DeleteDashboard(c.Ctx(), c.Project, c.Param("dashboard")); err != nil {
		return "", err
	}
	return "/dashboards", digest.Prune(c.Ctx(), c.Project)
}

func renameDashboard(c *Call, b board) error { return b.Rename(c.PostForm("name")) }

func arrangePanels(c *Call, b board) error {
	b.Arrange(c.PostFormArray("saved"))
	return nil
}

func removePanel(c *Call, b board) error {
	b.Panels = workspace.Without(b.Panels, c.Param("saved"))
	return nil
}

func addDashboard(c *Call) (next string, err error) {
	err = changeWorkspace(c, func(w *workspace.Workspace) error {
		dashboard, err := w.AddDashboard(c.PostForm("name"))
		if err == nil {
			next = "/dashboards/" + dashboard.ID
		}
		return err
	})
	return next, err
}

func keepScope(c *Call, b board) error {
	values, err := postedQuery(c)
	if err != nil {
		return err
	}
	scope := web.Scope(values)
	b.Query = scope.Encode()
	scope = web.Changed(scope, "filter", "", "any", "") // each panel judges the filters for itself
	_, err = reports.Find("active").NewQuery(c.Ctx(), c.Ask(scope))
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
	shows := []string{""} // a card has one look
	if saved, err := workspace.Find(b.workspace.Reports, panel.Saved); err == nil {
		shows = views.All().Shows(saved)
	}
	panel.Width, panel.Show = workspace.Width(c.PostForm("width")), c.PostForm("show")
	if !slices.Contains(workspace.Widths, panel.Width) || !slices.Contains(shows, panel.Show) {
		return Refuse(http.StatusBadRequest, "The panel cannot be shown that way.")
	}
	return nil
}
