package server

import (
	"net/http"

	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
	"footfall/web/views"
)

func findReport(name string) (*report.Report, error) {
	if r := reports.Find(name); r != nil {
		return r, nil
	}
	return nil, Refuse(http.StatusNotFound, "There is no report called %s.", name)
}

// newReportPage prepares the report in the route's path with the parameters in the query string.
func newReportPage(c *Call, name string) (*web.ReportPage, error) {
	r, err := findReport(name)
	if err != nil {
		return nil, err
	}
	values, err := c.Values()
	if err != nil {
		return nil, err
	}
	if !r.OpenTo(c.Project, values) {
		return nil, report.ErrPersonal
	}
	return c.Page().NewReportPage(c.Ctx(), r, values)
}

func showOverview(c *Call) error {
	if asked := c.Page().Query; c.Project.DefaultUnit != "" && len(asked) == 0 {
		return c.SeeOther(web.WithQuery("/p/"+c.Project.Name, web.Changed(nil, report.CountBy.Name, c.Project.DefaultUnit)))
	}
	result, err := newReportPage(c, "active")
	if err != nil {
		return err
	}
	if result.Extent.Empty() {
		return c.Show(http.StatusOK, "Overview", "welcome", nil)
	}
	overview, err := views.NewOverview(c.Ctx(), result)
	return c.Show(showFailure(c, result, err), "Overview", "overview", overview)
}

func showReport(c *Call) error {
	result, err := newReportPage(c, c.Param("report"))
	if err != nil {
		return err
	}
	return runAndShow(c, result)
}

func runAndShow(c *Call, page *web.ReportPage) error {
	status := showFailure(c, page, page.Run(c.Ctx()))
	if err := page.ReadActions(c.Ctx()); err != nil {
		return err
	}
	return c.Show(status, page.Report.Title, "report", page)
}

// showFailure shows a failure under the controls, with which the reader can mend it, and returns the status.
func showFailure(c *Call, result *web.ReportPage, err error) int {
	if err == nil {
		return http.StatusOK
	}
	failure := explainAndLog(c, err)
	result.Failure = &web.Failure{Message: c.Page().T(failure.Message, failure.Args...), Param: failure.Param}
	return failure.Status
}

func showPanel(c *Call) error {
	result, err := newReportPage(c, c.Param("report"))
	if err == nil {
		err = result.RunPanel(c.Ctx())
	}
	if err != nil {
		return err
	}
	return c.Fragment("panel", result)
}
