package report

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"footfall/store/schema"
)

func hourCounts() map[string]string {
	counts := map[string]string{}
	for hour := range 24 {
		counts[fmt.Sprintf("hour%02d", hour)] = fmt.Sprintf("%02d:00", hour)
	}
	return counts
}

func hourCountsUsers(_ url.Values, c *Count) bool {
	kpi, _ := c.text("kpi")
	return kpi == "active_users" || kpi == "new_users" || kpi == "installs"
}

func hourlyPeople(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	q = c.within(q.With(func(days *Query) { days.Interval = Daily }), "day")
	source := q.SQL("events WHERE $range AND $filters", nil)
	switch kpi, _ := c.text("kpi"); kpi {
	case "new_users":
		source = q.hourlyNewcomers()
	case "installs":
		source += " AND event = '" + schema.Install + "'"
	}
	source += " AND hour = toUInt8('" + strings.TrimPrefix(c.Column, "hour") + "')"
	for _, name := range []string{"platform", "version"} {
		if value, _ := c.key(name); value != nil { // a null is not split
			source += " AND " + c.is(q, name, name)
		}
	}
	return c.usersOf(ctx, q, q.SQL("SELECT user $by_values FROM $source", Parts{"source": source}), "1")
}

// hourlyNewcomers is a FROM clause with its WHERE, for the first events ever that lie in the range and pass the filters.
func (q *Query) hourlyNewcomers() string {
	firsts := q.firstEvents(q.SQL("$range", nil), q.usesOnly(func(f Field) bool { return f.Dimension }))
	return firsts + " AND " + AllOf(q.Filters) + " AND " + q.canBeNew()
}
