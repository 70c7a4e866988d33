package server

import (
	"net/http"
	"net/url"

	"footfall/report"
	"footfall/web"
	"footfall/workspace"
)

func listSaved(c *Call) error {
	w, err := readWorkspace(c, "")
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Saved reports", "saved-list", c.Page().SavedRows(w))
}

func readSaved(c *Call) (*workspace.Saved, error) {
	w, err := readWorkspace(c, "")
	if err != nil {
		return nil, err
	}
	return workspace.Find(w.Reports, c.Param("saved"))
}

func openSaved(c *Call) error {
	saved, err := readSaved(c)
	if err != nil {
		return err
	}
	return c.SeeOther(c.Page().SavedPath(saved, saved.Values()))
}

func showSaved(c *Call) error {
	saved, err := readSaved(c)
	if err != nil {
		return err
	}
	result, err := newReportPage(c, saved.Report)
	if err != nil {
		return err
	}
	result.ShowAsSaved(saved)
	return runAndShow(c, result)
}

// saveReport adds a saved report or updates the one in the path, and pins it in the same write.
func saveReport(c *Call) (next string, err error) {
	r, encoded, err := viewToSave(c)
	if err != nil {
		return "", err
	}
	err = changeWorkspace(c, func(w *workspace.Workspace) error {
		saved, err := putSaved(c, w, r, encoded)
		if err != nil {
			return err
		}
		var dashboard *workspace.Dashboard
		switch id := c.PostForm("dashboard"); id {
		case "":
			next = "/saved/" + saved.ID
			return nil
		case "new":
			dashboard, err = w.AddDashboard(c.PostForm("dashboard_name"))
		default:
			dashboard, err = workspace.Find(w.Dashboards, id)
		}
		if err != nil {
			return err
		}
		next = "/dashboards/" + dashboard.ID + "#panel-" + saved.ID
		return dashboard.Pin(saved, workspace.Half, "")
	})
	return next, err
}

func putSaved(c *Call, w *workspace.Workspace, r *report.Report, encoded string) (*workspace.Saved, error) {
	if c.Param("saved") == "" {
		return w.Save(c.PostForm("name"), r.Name, encoded)
	}
	saved, err := workspace.Find(w.Reports, c.Param("saved"))
	if err != nil {
		return nil, err
	}
	saved.Report, saved.Query = r.Name, encoded
	return saved, saved.Rename(c.PostForm("name"))
}

func postedQuery(c *Call) (url.Values, error) {
	values, err := url.ParseQuery(c.PostForm("query"))
	if err != nil {
		return nil, Refuse(http.StatusBadRequest, "The query string is malformed: %v.", err)
	}
	return values, workspace.CheckQuery(values.Encode())
}

// viewToSave checks the posted view, and makes its dates roll or stand still.
func viewToSave(c *Call) (*report.Report, string, error) {
	r, err := findReport(c.PostForm("report"))
	if err != nil {
		return nil, "", err
	}
	state, err := postedQuery(c)
	if err != nil {
		return nil, "", err
	}
	state.Del("offset")
	kept := state // a new report is saved as it is shown
	if c.Param("saved") != "" {
		saved, err := readSaved(c)
		if err != nil {
			return nil, "", err
		}
		kept = saved.Values()
	}
	state, keepsDates := web.OwnParams(state, kept)
	result, err := c.Page().NewState(c.Ctx(), r, state)
	if err != nil {
		return nil, "", err
	}
	q, err := r.NewQuery(c.Ctx(), c.Ask(result.Values))
	if err != nil {
		return nil, "", err
	}
	if keepsDates && c.Param("saved") != "" {
		return r, state.Encode(), nil
	}
	if c.PostForm("dates") != "fixed" {
		return r, workspace.Rolling(state).Encode(), nil
	}
	state.Del("days")
	for name, day := range map[string]string{"from": q.Plan.From.String(), "to": q.Plan.To.String()} {
		if _, takes := r.Param(name); takes {
			state.Set(name, day)
		}
	}
	return r, state.Encode(), nil
}

func renameSaved(c *Call) (string, error) {
	return "/saved", changeWorkspace(c, func(w *workspace.Workspace) error {
		saved, err := workspace.Find(w.Reports, c.Param("saved"))
		if err != nil {
			return err
		}
		return saved.Rename(c.PostForm("name"))
	})
}

func deleteSaved(c *Call) (string, error) {
	return "/saved", changeWorkspace(c, func(w *workspace.Workspace) error {
		w.DeleteReport(c.Param("saved"))
		return nil
	})
}
