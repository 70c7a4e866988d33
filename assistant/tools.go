package assistant

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"

	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
)

type tool struct {
	name, title, description string
	schema                   object
	run                      func(context.Context, call, url.Values) (any, error)
}

// call is one use of a tool. It sees the project as a page in English does.
type call struct {
	*web.Page
	explain func(error) string
}

func (c call) ask(values url.Values) report.Request {
	return report.Request{Project: c.Project, Values: values, Now: c.Now}
}

func (c call) link(path string, values url.Values) string {
	return web.WithQuery(c.Address+"/p/"+c.Project.Name+path, values)
}

// tools is the one list of tools. Every conversation pays for their schemas, so only the two reports that answer
// most questions have tools of their own.
var tools = sync.OnceValue(func() []tool {
	return []tool{
		{
			"describe_project", "Describe the project",
			"Start here. The dictionary of events, fields and properties; the team's saved metrics, segments, " +
				"dashboards, saved reports and notes on dates; the time zone and the days with data.",
			closedSchema(nil, text("search", "Keep only the entries that contain one of these words.")),
			describeProject,
		},
		{
			"list_values", "List a field's values",
			"The most common values of a field, for spelling a filter. To count by them, run a report with by.",
			closedSchema([]string{"field"}, slices.Concat([]report.Param{
				text("field", "Such as channel, page, prop.plan or user.role."),
				text("search", "Text that the values must contain."),
				text("report", "The report that has the field, if that is not a field of events."),
			}, report.RangeParams)...),
			listValues,
		},
		reportTool("trends", `Paying users by week and channel: {"event":["pay"],"measure":"users","by":"channel",`+
			`"interval":"week"}. A ratio: {"event":["pay"],"event2":["view"],"formula":["A/B"]}.`),
		reportTool("funnel", `Example: {"step":["view","cart_add","pay"],"window":"7d","by":"os"}.`),
		{
			"describe_report", "Describe a report",
			"The JSON Schema of a report's parameters for run_report, and its fields if they are not those of events.",
			closedSchema([]string{"report"}, text("report", "One of the reports that run_report lists.")),
			describeReport,
		},
		{
			"run_report", "Run any report",
			"Active and new users, retention, why a number changed, experiments, paths, attribution, orders, lists " +
				"of people and more. Most take from, to, days, range, interval, filter, by, compare, sort and limit " +
				"as run_trends does. describe_report gives each one's own parameters.",
			runReportSchema(), runNamedReport,
		},
		{
			"run_saved", "Run a dashboard or a saved report",
			"The headline figures of each panel of a dashboard, or of one saved report, with the parameters for " +
				"which run_report gives all rows. Dates replace the saved ones, and filters are added.",
			closedSchema([]string{"name"}, slices.Concat([]report.Param{
				text("name", "Its name or id, from describe_project."), report.FilterBy, report.Compare, panelOffset,
			}, report.RangeParams)...),
			runSaved,
		},
	}
})

func text(name, help string) report.Param {
	return report.Param{Name: name, Kind: report.TextParam, Help: help}
}

func reportTool(name, example string) tool {
	r := reports.Find(name)
	return tool{"run_" + name, r.Title, r.Summary + " " + example, schemaOf(r.Params),
		func(ctx context.Context, c call, values url.Values) (any, error) { return runReport(ctx, c, r, values) }}
}

func runReportSchema() object {
	var summaries []string
	for _, r := range reports.All() {
		summaries = append(summaries, r.Name+": "+r.Summary)
	}
	return object{"type": "object", "required": []string{"report"}, "properties": object{
		"report": object{"type": "string", "enum": reportNames(), "description": strings.Join(summaries, "\n")},
		nested: object{
			"type": "object", "additionalProperties": true,
			"description": `The report's parameters, such as {"days":90,"interval":"week","filter":["os:eq:ios"]}.`,
		},
	}}
}

func reportNames() (names []string) {
	for _, r := range reports.All() {
		names = append(names, r.Name)
	}
	return names
}
