package server

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"footfall/report"
	"footfall/report/output"
	"footfall/web"
)

const reportsPath = projectAPI + "/reports/"

func reportAndValues(c *Call, name string) (*report.Report, url.Values, error) {
	r, err := findReport(name)
	if err != nil {
		return nil, nil, err
	}
	values, err := c.Values()
	return r, values, err
}

// sendReport answers NAME with one page of JSON, and NAME.csv and the like with a file of every row.
func sendReport(c *Call) error {
	name, extension, isFile := strings.Cut(c.Param("report"), ".")
	r, values, err := reportAndValues(c, name)
	if err != nil {
		return err
	}
	if !isFile {
		return sendPage(c, r, values)
	}
	format, known := output.Formats[extension]
	if !known || extension == "table" {
		return Refuse(http.StatusNotFound, "A report downloads as .csv, .xlsx, .parquet or .json.")
	}
	return sendFile(c, format, r.Name, output.All(c.Ctx(), r, c.Ask(values)))
}

func sendPage(c *Call, r *report.Report, values url.Values) error {
	send := c.site.downloads.send
	if limit, _ := strconv.Atoi(values.Get("limit")); limit > report.DefaultLimit {
		send = c.site.downloads.inTurn
	}
	reader := c.Caller.UserEmail + " " + c.GetHeader("Authorization")
	return send(c, output.Formats["json"], func(yield func(*report.Table, error) bool) {
		yield(c.site.cursors.Answer(c.Ctx(), r, c.Ask(values), reader))
	})
}

var listFieldsOperation = Operation{
	ID: "listFields", Tag: "Suggestions", Summary: "List fields",
	Description: "What a report can filter and break down by.",
	Response:    object{"application/json": list(schemaOf[web.FieldEntry]())},
}

func sendFields(c *Call) error {
	r, values, err := reportAndValues(c, c.Param("report"))
	if err != nil {
		return err
	}
	fields, err := r.SuggestFields(c.Ctx(), c.Ask(values))
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, c.Page().FieldEntries(fields))
	return nil
}

var listValuesOperation = Operation{
	ID: "listValues", Tag: "Suggestions", Summary: "List common values",
	Description: "The most common values of a field in a range of days.",
	Params: append([]report.Param{
		{Name: "for", Kind: report.FieldParam, Help: "The field whose values to list."},
		{Name: "q", Kind: report.TextParam, Help: "Text that the values must contain."},
	}, report.RangeParams...),
	Response: object{"application/json": list(schemaOf[web.ValueEntry]())},
}

func sendValues(c *Call) error {
	r, values, err := reportAndValues(c, c.Param("report"))
	if err != nil {
		return err
	}
	suggestions, err := r.SuggestValues(c.Ctx(), c.Ask(values), values.Get("for"), values.Get("q"))
	if err == nil {
		c.JSON(http.StatusOK, c.Page().ValueEntries(suggestions))
	}
	return err
}

var listProjectsOperation = Operation{
	ID: "listProjects", Tag: "Projects", Summary: "List projects",
	Description: "The projects that the caller may view.",
	Response: object{"application/json": list(record([]string{"name", "timezone", "week_start"}, object{
		"name": typed("string"), "timezone": typed("string"), "week_start": typed("string"),
	}))},
}

func sendProjects(c *Call) error {
	projects, err := visibleProjects(c)
	if err != nil {
		return err
	}
	entries := make([]object, len(projects))
	for i, project := range projects {
		entries[i] = object{
			"name": project.Name, "timezone": project.Timezone,
			"week_start": strings.ToLower(project.WeekStart.String()),
		}
	}
	c.JSON(http.StatusOK, entries)
	return nil
}
