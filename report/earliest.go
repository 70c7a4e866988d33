package report

// Reports about users look at one event per user and period, so that the parts of a breakdown add up
// to the whole. This file picks that event. To count longer periods, windowTally takes the first of its daily picks.

// userAnd is one key for a user and a day, which a set finds several times faster than a pair.
func userAnd(day string) string { return "bitXor(user, toUInt16(" + day + "))" }

// Earliest is SQL for each user's earliest event in each period, of the events that meet a condition
// ("" for all), where the filters hold. Its columns are period, user, the event's first_day and
// first_precedence, and the breakdown's aliases.
func (q *Query) Earliest(condition string) string {
	onDimensions, _ := SplitFilters(q.Filters)
	parts := Parts{"source": "user_days", "condition": "1", "matches": AllOf(onDimensions), "has_event": q.hasEvent()}
	switch {
	case condition != "":
		parts["source"], parts["condition"] = "events", condition+" AND user != 0"
	case !AllDimensions(q.By):
		parts["source"], parts["condition"] = "events", "user != 0"
	case q.Interval == Daily || len(q.By)+len(onDimensions) > 0:
		// Picking each user's first day, and then reading it, is much quicker than carrying text through a grouping.
		if parts["is_first"] = "1"; q.Interval != Daily && q.From < q.To {
			parts["is_first"] = q.SQL(userAnd("day")+" IN (SELECT "+userAnd("min(day)")+" FROM user_days WHERE $range GROUP BY $period, user)", nil)
		}
		return q.SQL(`
			SELECT $period AS period, user, day AS first_day, precedence AS first_precedence $by_values
			FROM user_days FINAL WHERE $range AND $matches AND $has_event AND $is_first`, parts)
	}
	parts["by_values"] = q.EachBy("argMax(tuple(%s), precedence).1 AS %s")
	parts["having"] = ""
	if len(onDimensions) > 0 {
		parts["having"] = "HAVING argMax(" + parts["matches"] + ", precedence)"
	}
	return q.SQL(`
		SELECT $period AS period, user, min(day) AS first_day, max(precedence) AS first_precedence $by_values
		FROM $source WHERE $range AND $condition AND $has_event
		GROUP BY period, user $having`, parts)
}

// Newcomers is Earliest, kept to the period in which each user's first such event ever lies.
func (q *Query) Newcomers(condition string) string {
	if condition != "" {
		// The earliest of a single period that has no beginning is the first ever.
		ever := q.With(func(ever *Query) {
			ever.From, ever.Interval = 0, Whole
			ever.Filters, _ = SplitFilters(q.Filters)
		})
		return q.SQL(`
			SELECT $period AS period, user, day AS first_day, first_precedence $by
			FROM (SELECT first_day AS day, user, first_precedence $by FROM ($ever))
			WHERE day >= $from AND $has_event AND user NOT IN (SELECT user FROM first_events FINAL WHERE NOT ($is_new))`,
			Parts{"ever": ever.Earliest(condition), "has_event": q.hasEvent(), "is_new": q.canBeNew()})
	}
	if !AllDimensions(q.By) {
		return "SELECT * FROM (" + q.Earliest("") + ") WHERE (first_day, user) IN (" + q.FirstDays() + ")"
	}
	onDimensions, _ := SplitFilters(q.Filters)
	return q.SQL(`
		SELECT $period AS period, user, day AS first_day, precedence AS first_precedence $by_values
		FROM first_events FINAL WHERE $range AND $is_new AND $matches AND $has_event`,
		Parts{"is_new": q.canBeNew(), "matches": AllOf(onDimensions), "has_event": q.hasEvent()})
}

// FirstDays is SQL for the day and user of everyone who is new in the range, whatever the filters.
func (q *Query) FirstDays() string {
	return q.SQL("SELECT day, user FROM first_events FINAL WHERE $range AND $is_new", Parts{"is_new": q.canBeNew()})
}

// canBeNew is the condition on first_events that leaves out users who were there before the data begins.
func (q *Query) canBeNew() string {
	if q.hasKnownUsers {
		return "NOT not_new AND user NOT IN (SELECT user FROM known_users)"
	}
	return "NOT not_new"
}

// hasEvent is the condition that a row's user has, in the row's period, an event that matches all the
// filters on anything but dimensions.
func (q *Query) hasEvent() string {
	_, onEvents := SplitFilters(q.Filters)
	if len(onEvents) == 0 {
		return "1"
	}
	return q.SQL("$key IN (SELECT $key FROM ($days))", Parts{"key": userAnd(q.SQL("$period", nil)), "days": q.daysWithEvent()})
}

// daysWithEvent is SQL for the day and user of the events that match all the filters on anything but dimensions.
func (q *Query) daysWithEvent() string {
	_, onEvents := SplitFilters(q.Filters)
	return q.listedEvents("day, user", onEvents)
}
