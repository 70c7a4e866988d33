package users

import (
	"context"
	"fmt"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// List has a row for each active or new user.
var List = report.Report{
	Name: "users", Title: "User list",
	Summary: "Each active or new user, with what their earliest event in the range says.",
	Params: slices.Concat(report.RangeParams,
		[]report.Param{report.FilterBy, report.BreakDown, report.IntervalParam(query.Whole), {
			Name: "kind", Label: "Users", Kind: report.ChoiceParam, Default: "active", Choices: []string{"active", "new"},
			Help: "Everyone active in the range, or only those who are new in it.",
		}}),
	Run: list,
}

var listColumns = []report.Column{
	report.UserColumn,
	{Name: "first_time", Label: "First seen", Type: report.Time,
		Help: "The time of the user's earliest event in the range."},
	{Name: "ip", Label: "IP address", Type: report.Text},
	{Name: "page", Label: "Page", Type: report.Text},
	{Name: "is_new", Label: "New", Type: report.Boolean, Help: "Whether this was the user's first event ever."},
}

// list picks the events first, and reads only the page's own whole.
func list(ctx context.Context, q *report.Query) (*report.Table, error) {
	p, columns := q.Plan, slices.Clone(listColumns)
	parts := plan.Parts{"first_days": p.FirstDays(), "picked": p.GroupedBy().Earliest(anyEvent), "page_only": "",
		"more": ""}
	if q.Text("kind") == "new" {
		parts["picked"] = p.GroupedBy().Newcomers(anyEvent)
	}
	if direction := q.Direction("first_time"); direction != "" {
		// Sorting by first_time alone leaves ties, so a page's end takes all of its millisecond.
		parts["page_only"] = fmt.Sprintf("ORDER BY bitShiftRight(bitNot(first_precedence), 64) %s LIMIT %d WITH TIES",
			direction, q.PageEnd())
	}
	for _, field := range slices.Concat(query.EventFields, p.By) {
		shown := slices.ContainsFunc(columns, func(c report.Column) bool { return c.Name == field.Name })
		if !shown && (field.Dimension || p.By.Has(field.Name)) {
			columns = append(columns, report.ColumnOf(field))
			parts["more"] += fmt.Sprintf(", %s AS field%d", p.Value(field), len(columns))
		}
	}
	if p.Interval != query.Whole {
		columns = append(columns, report.PeriodColumn)
		parts["more"] += ", " + p.PeriodSQL("day")
	}
	return q.SelectPage(ctx, columns, p.SQL(`
		SELECT user_id, time, ip, page, toBool((day, user) IN ($first_days)) AS is_new $more, seq
		FROM events
		WHERE $range AND (day, user, precedence) IN (SELECT first_day, user, first_precedence FROM ($picked) $page_only)
		LIMIT 1 BY day, user`, parts), "time, seq, user_id")
}
