package report

import "context"

func init() {
	Register(Report{
		Name: "stickiness", Title: "Stickiness", Group: Users, Position: 40,
		Summary: "How many users were active on one day of the range, on two, and so on.",
		Params:  Shared(Param{Name: "event", Label: "Events", Kind: EventParam, Repeated: true, Help: "Count only days with one of these events. Any by default."}),
		Run:     stickiness,
		People:  People{Counts: map[string]string{"users": "Users"}, Find: stickinessPeople},
	})
}

// activeDays is a FROM clause for each user, with active_days and the breakdown.
func activeDays(q *Query) string {
	parts := Parts{"has_event": q.hasEvent(), "events": q.OneOf("event", q.List("event")), "source": "user_days", "join": ""}
	if q.Given("event") {
		parts["source"] = "events"
	}
	if onDimensions, _ := SplitFilters(q.Filters); len(onDimensions)+len(q.By) > 0 {
		parts["join"] = "JOIN (" + q.byFirstEvent("") + ") AS firsts USING user"
	}
	return q.SQL(`(
		SELECT user, sum(bitCount(bits)) AS active_days FROM (
			SELECT user, groupBitOr(bitShiftLeft(toUInt64(1), toUInt16(day) % 64)) AS bits
			FROM $source WHERE $range AND user != 0 AND $events AND $has_event GROUP BY user, intDiv(toUInt16(day), 64)
		) GROUP BY user
	) AS days $join`, parts)
}

func stickinessPeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	return c.usersOf(ctx, q, q.SQL("SELECT user, active_days $by FROM $users", Parts{"users": activeDays(q)}), c.is(q, "active_days", "active_days"))
}

func stickiness(ctx context.Context, q *Query) (*Table, error) {
	columns := q.Columns(nil,
		Column{Name: "active_days", Label: "Active days", Type: Integer, Key: true, Help: "Days of the range with an event."},
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Users who were active on exactly that many days."})
	return q.SelectPage(ctx, columns, q.SQL(`
		SELECT * EXCEPT place FROM (SELECT 0 AS place $by, active_days, count() AS users FROM $users GROUP BY active_days $by)`,
		Parts{"users": activeDays(q)}), q.SQL("active_days, users DESC $by", nil))
}
