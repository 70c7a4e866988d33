package server

import (
	"net/http"

	"footfall/report"
	"footfall/web"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/p/:project", Access: Viewer, Handle: showOverview},
		Route{Method: http.MethodGet, Path: "/p/:project/:report", Access: Viewer, Handle: showReport},
		Route{Method: http.MethodGet, Path: "/p/:project/panels/:report", Access: Viewer, Handle: showPanel},
	)
}

func findReport(name string) (*report.Report, error) {
	if r := report.Find(name); r != nil {
		return r, nil
	}
	return nil, Refuse(http.StatusNotFound, "There is no report called %s.", name)
}

// newResult prepares the report in the route's path with the parameters in the query string.
func (c *Call) newResult(name string) (*web.Result, error) {
	r, err := findReport(name)
	if err != nil {
		return nil, err
	}
	values, err := c.Values()
	if err != nil {
		return nil, err
	}
	return c.Page().NewResult(c.Ctx(), r, values)
}

func showOverview(c *Call) error {
	result, err := c.newResult("active")
	if err != nil {
		return err
	}
	if result.Extent.Empty() {
		return c.Show(http.StatusOK, "Overview", "welcome", nil)
	}
	overview, err := web.NewOverview(c.Ctx(), result)
	return c.Show(c.keepControls(result, err), "Overview", "overview", overview)
}

func showReport(c *Call) error {
	result, err := c.newResult(c.Param("report"))
	if err != nil {
		return err
	}
	return c.Show(c.keepControls(result, result.Run(c.Ctx())), result.Report.Title, "report", result)
}

// keepControls shows a failure under the controls, with which the reader can mend it, and returns the status.
func (c *Call) keepControls(result *web.Result, err error) int {
	if err == nil {
		return http.StatusOK
	}
	failure := c.note(err)
	result.Failure = &web.Failure{Message: c.Page().T(failure.Message, failure.Args...), Param: failure.Param}
	return failure.Status
}

func showPanel(c *Call) error {
	result, err := c.newResult(c.Param("report"))
	if err == nil {
		err = result.RunPanel(c.Ctx())
	}
	if err != nil {
		return err
	}
	return c.Fragment("panel", result)
}
