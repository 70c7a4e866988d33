package users

import (
	"context"

	"footfall/query/plan"
	"footfall/report"
)

// Stickiness counts users by their number of active days.
var Stickiness = report.Report{
	Name: "stickiness", Title: "Stickiness",
	Summary: "How many users were active on one day of the range, on two, and so on.",
	Params: report.Shared(report.Param{
		Name: "event", Label: "Events", Kind: report.EventParam, Repeated: true,
		Help: "Count only days with one of these events. Any by default.",
	}),
	Run:    stickiness,
	People: report.People{Counts: map[string]string{"users": "Users"}, Find: stickinessPeople},
}

// activeDays is SQL for each user, with active_days and the breakdown.
func activeDays(q *report.Query) string {
	p := q.Plan
	parts := plan.Parts{"has_event": p.HasEvent(), "days": p.Filtered(nil).ActiveDays(q.Events("event")), "join": ""}
	if len(p.Filters.OnUsers())+len(p.By) > 0 {
		parts["join"] = "JOIN (" + p.ByFirstEvent() + ") AS firsts USING user"
	}
	return p.SQL(`
		SELECT user, active_days $by FROM (
			SELECT user, sum(bitCount(bits)) AS active_days FROM (
				SELECT user, groupBitOr(bitShiftLeft(toUInt64(1), toUInt16(day) % 64)) AS bits
				FROM ($days) WHERE user != 0 AND $has_event GROUP BY user, intDiv(toUInt16(day), 64)
			) GROUP BY user
		) AS days $join`, parts)
}

func stickinessPeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	return c.UsersOf(ctx, q.Plan, activeDays(q), c.Is(q.Plan, "active_days", "active_days"))
}

func stickiness(ctx context.Context, q *report.Query) (*report.Table, error) {
	columns := q.Columns(nil,
		report.Column{Name: "active_days", Label: "Active days", Type: report.Integer, Key: true,
			Help: "Days of the range with an event."},
		report.Column{Name: "users", Label: "Users", Type: report.Integer,
			Help: "Users who were active on exactly that many days."})
	return q.SelectPage(ctx, columns, q.Plan.SQL(`
		SELECT * EXCEPT place FROM (SELECT 0 AS place $by, active_days, count() AS users FROM ($users)
		GROUP BY active_days $by)`,
		plan.Parts{"users": activeDays(q)}), "active_days, users DESC $by_order")
}
