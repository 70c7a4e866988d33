// Package rows holds the report that lists the detail behind the others.
package rows

import (
	"context"
	"fmt"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Listing is one kind of detail.
type Listing struct {
	// Name is the value of the parameter of.
	Name   string
	Fields plan.FieldSet
	// Run lists the rows in the query's range that pass its filters, usually through SelectPage.
	Run func(context.Context, *report.Query) (*report.Table, error)
}

// Report offers some listings, the first by default.
func Report(listings ...Listing) report.Report {
	of := report.Param{Name: "of", Label: "Rows of", Kind: report.ChoiceParam, Default: listings[0].Name,
		Help: "What to list."}
	for _, listing := range listings {
		of.Choices = append(of.Choices, listing.Name)
	}
	find := func(name string) Listing { return listings[max(slices.Index(of.Choices, name), 0)] }
	return report.Report{
		Name: "rows", Title: "Raw data",
		Summary: "The detail behind the reports, filtered and paged.",
		Params:  slices.Concat([]report.Param{of}, report.RangeParams, []report.Param{report.FilterBy}),
		Fields:  func(values url.Values) plan.FieldSet { return find(values.Get("of")).Fields },
		Run: func(ctx context.Context, q *report.Query) (*report.Table, error) {
			return find(q.Text("of")).Run(ctx, q)
		},
	}
}

// Page is Query.SelectPage. A list that is compared also gets the number of all its rows, which other SQL
// gives more cheaply, since two lists compare by nothing else.
func Page(ctx context.Context, q *report.Query, columns []report.Column, sql, order, all string) (*report.Table,
	error) {
	table, err := q.SelectPage(ctx, columns, sql, order)
	if err != nil || !q.Compares() {
		return table, err
	}
	var total int64
	err = q.Plan.Scan(ctx, "SELECT toInt64(count()) FROM ("+all+")", &total)
	table.Meta.Extra = map[string]any{report.Total: total}
	return table, err
}

// The listings of what logs hold.
var (
	Events   = Listing{"events", plan.EventFields, events}
	Sessions = Listing{"sessions", plan.SessionFields, sessions}
)

// earliestOnly is the condition that keeps, of some rows, those as far as the requested page.
// Finding them reads three narrow columns, where sorting whole rows would read everything.
func earliestOnly(q *report.Query, rows string) string {
	direction := q.Direction("time")
	if direction == "" {
		return "1"
	}
	return fmt.Sprintf("(day, user, time) IN (SELECT day, user, time FROM (%s) ORDER BY day %s, time %[2]s LIMIT %d WITH TIES)",
		rows, direction, q.PageEnd())
}

func events(ctx context.Context, q *report.Query) (*report.Table, error) {
	columns, fields := report.ColumnsOf(query.EventFields.Without("user"))
	columns = slices.Concat([]report.Column{report.TimeColumn, report.UserColumn}, columns,
		[]report.Column{report.PropertiesColumn})
	all := q.Plan.Events(plan.EachEvent, query.Events(), "day, user, time")
	return Page(ctx, q, columns, q.Plan.SQL(
		"SELECT time, user_id $fields, $properties, seq, day FROM events WHERE $range AND $filters AND $page",
		plan.Parts{"fields": fields, "properties": plan.PropertiesSQL, "page": earliestOnly(q, all)}),
		report.DayByDay+"time, seq, user_id", all)
}

var sessionColumns = []report.Column{
	{Name: "time", Label: "Start", Type: report.Time},
	report.UserColumn,
	{Name: "session", Label: "Session", Type: report.Text, Help: "The source's session id, if it gives one."},
	{Name: "duration_seconds", Label: "Duration", Type: report.Seconds},
	{Name: "events", Label: "Events", Type: report.Integer},
	{Name: "page_views", Label: "Page views", Type: report.Integer},
	{Name: "first_page", Label: "First page", Type: report.Text, Grows: true},
	{Name: "last_page", Label: "Last page", Type: report.Text, Grows: true},
}

func sessions(ctx context.Context, q *report.Query) (*report.Table, error) {
	built, err := q.Plan.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	columns, fields := report.ColumnsOf(query.EventFields.Dimensions())
	all := built.Rows("day, user, time")
	rows := built.Rows(`day, user, time, seq, duration_ms, length(events) AS event_count, page_views,
		pages[1] AS first_page, pages[-1] AS last_page` + fields)
	page := earliestOnly(q, all)
	starts := page
	if q.Direction("time") == "" {
		starts = "(day, user, time) IN (" + all + ")"
	}
	// The ids' text is kept only in events.
	return Page(ctx, q, slices.Concat(sessionColumns, columns), q.Plan.SQL(`
		SELECT time, user_id, session_id, duration_ms / 1000, event_count, page_views, first_page, last_page $fields, seq
		FROM (SELECT * FROM ($rows) WHERE $page) AS listed
		LEFT ANY JOIN (SELECT user, time, seq, user_id, session_id FROM events WHERE $range AND $starts) AS ids
			USING (user, time, seq)`,
		plan.Parts{"fields": fields, "rows": rows, "page": page, "starts": starts}), "time, seq, user_id", all)
}
