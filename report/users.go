package report

import (
	"context"
	"fmt"
	"slices"
)

func init() {
	Register(Report{
		Name: "users", Title: "User list", Group: Users, Position: 90,
		Summary: "Each active or new user, with what their earliest event in the range says.",
		Params: slices.Concat(RangeParams, []Param{FilterBy, BreakDown, IntervalParam(Whole), {
			Name: "kind", Label: "Users", Kind: ChoiceParam, Default: "active", Choices: []string{"active", "new"},
			Help: "Everyone active in the range, or only those who are new in it.",
		}}),
		Run: users,
	})
}

func users(ctx context.Context, q *Query) (*Table, error) {
	// The views pick the events, and only the page's own are then read whole.
	picking := q.With(func(picking *Query) { picking.By = nil })
	picked := picking.Earliest("")
	if q.Text("kind") == "new" {
		picked = picking.Newcomers("")
	}
	pageOnly := ""
	if order, early := map[string]string{"": "DESC", "first_time": "DESC", "-first_time": "ASC"}[q.Text("sort")]; early {
		// Sorting by first_time alone leaves ties, so a page's end takes all of its millisecond.
		pageOnly = fmt.Sprintf("ORDER BY bitShiftRight(first_precedence, 64) %s LIMIT %d WITH TIES", order, q.Int("offset")+q.Int("limit")+1)
	}

	columns := []Column{
		{Name: "user", Label: "User", Type: Text, Key: true},
		{Name: "first_time", Label: "First seen", Type: Time, Help: "The time of the user's earliest event in the range."},
		{Name: "ip", Label: "IP address", Type: Text},
		{Name: "page", Label: "Page", Type: Text},
		{Name: "is_new", Label: "New", Type: Boolean, Help: "Whether this was the user's first event ever."},
	}
	more := ""
	for _, field := range slices.Concat(EventFields.Listed, q.By) {
		wanted := field.Dimension || slices.ContainsFunc(q.By, func(by Field) bool { return by.Name == field.Name })
		if wanted && !slices.ContainsFunc(columns, func(c Column) bool { return c.Name == field.Name }) {
			columns = append(columns, Column{Name: field.Name, Label: field.Label, Type: field.Type})
			more += fmt.Sprintf(", %s AS field%d", field.SQL, len(columns))
		}
	}
	if q.Interval != Whole {
		columns = append(columns, PeriodColumn)
		more += ", " + q.PeriodSQL("day")
	}
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT user_id, time, ip, page, toBool((day, user) IN ($first_days)) AS is_new $more, seq
		FROM events
		WHERE $range AND (day, user, precedence) IN (SELECT first_day, user, first_precedence FROM ($picked) $page_only)
		LIMIT 1 BY day, user`,
		Parts{"first_days": q.FirstDays(), "more": more, "picked": picked, "page_only": pageOnly}), "time, seq, user_id")
}
