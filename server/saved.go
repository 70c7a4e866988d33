package server

import (
	"net/http"
	"net/url"

	"footfall/report"
	"footfall/workspace"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/p/:project/saved", Access: Viewer, Handle: listSaved},
		Route{Method: http.MethodGet, Path: "/p/:project/saved/:saved", Access: Viewer, Handle: openSaved},
		Route{Method: http.MethodGet, Path: "/p/:project/saved/:saved/view", Access: Viewer, Handle: showSaved},
		formRoute("/saved", Editor, saveReport),
		formRoute("/saved/:saved", Editor, saveReport),
		formRoute("/saved/:saved/rename", Editor, renameSaved),
		formRoute("/saved/:saved/delete", Editor, deleteSaved),
	)
}

func listSaved(c *Call) error {
	w, err := workspace.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Saved reports", "saved-list", c.Page().SavedRows(w))
}

func (c *Call) readSaved() (*workspace.Saved, error) {
	w, err := workspace.Read(c.Ctx(), c.Project)
	if err != nil {
		return nil, err
	}
	return workspace.Find(w.Reports, c.Param("saved"))
}

func openSaved(c *Call) error {
	saved, err := c.readSaved()
	if err != nil {
		return err
	}
	return c.SeeOther(c.Page().SavedPath(saved, saved.Values()))
}

func showSaved(c *Call) error {
	saved, err := c.readSaved()
	if err != nil {
		return err
	}
	result, err := c.newResult(saved.Report)
	if err != nil {
		return err
	}
	result.ShowAsSaved(saved)
	return c.Show(c.keepControls(result, result.Run(c.Ctx())), "", "report", result)
}

// saveReport adds a saved report or updates the one in the path, and pins it in the same write.
func saveReport(c *Call) (next string, err error) {
	r, query, err := c.viewToSave()
	if err != nil {
		return "", err
	}
	err = c.changeWorkspace(func(w *workspace.Workspace) error {
		saved, err := c.putSaved(w, r, query)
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

func (c *Call) putSaved(w *workspace.Workspace, r *report.Report, query string) (*workspace.Saved, error) {
	if c.Param("saved") == "" {
		return w.Save(c.PostForm("name"), r.Name, query)
	}
	saved, err := workspace.Find(w.Reports, c.Param("saved"))
	if err != nil {
		return nil, err
	}
	saved.Report, saved.Query = r.Name, query
	return saved, saved.Rename(c.PostForm("name"))
}

func (c *Call) postedQuery() (url.Values, error) {
	values, err := url.ParseQuery(c.PostForm("query"))
	if err != nil {
		return nil, Refuse(http.StatusBadRequest, "The query string is malformed: %v.", err)
	}
	return values, workspace.CheckQuery(values.Encode())
}

// viewToSave checks the posted view, and makes its dates roll or stand still.
func (c *Call) viewToSave() (*report.Report, string, error) {
	r, err := findReport(c.PostForm("report"))
	if err != nil {
		return nil, "", err
	}
	state, err := c.postedQuery()
	if err != nil {
		return nil, "", err
	}
	state.Del("offset")
	result, err := c.Page().NewResult(c.Ctx(), r, state)
	if err != nil {
		return nil, "", err
	}
	q, err := r.NewQuery(c.Ctx(), c.Ask(result.Values))
	if err != nil {
		return nil, "", err
	}
	if c.PostForm("dates") != "fixed" {
		return r, workspace.Rolling(state).Encode(), nil
	}
	state.Del("days")
	for name, day := range map[string]string{"from": q.From.String(), "to": q.To.String()} {
		if _, takes := r.Param(name); takes {
			state.Set(name, day)
		}
	}
	return r, state.Encode(), nil
}

func renameSaved(c *Call) (string, error) {
	return "/saved", c.changeWorkspace(func(w *workspace.Workspace) error {
		saved, err := workspace.Find(w.Reports, c.Param("saved"))
		if err != nil {
			return err
		}
		return saved.Rename(c.PostForm("name"))
	})
}

func deleteSaved(c *Call) (string, error) {
	return "/saved", c.changeWorkspace(func(w *workspace.Workspace) error {
		w.DeleteReport(c.Param("saved"))
		return nil
	})
}
