package behaviour

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/schema"
)

func hourCounts() map[string]string {
	counts := map[string]string{}
	for hour := range 24 {
		counts[fmt.Sprintf("hour%02d", hour)] = fmt.Sprintf("%02d:00", hour)
	}
	return counts
}

func hourCountsUsers(_ url.Values, c *report.Count) bool {
	kpi, _ := c.Text("kpi")
	return kpi == "active_users" || kpi == "new_users" || kpi == "installs"
}

func hourlyPeople(ctx context.Context, q *report.Query, c *report.Count) ([]uint64, error) {
	p := c.Within(q.Plan.Per(query.Daily), "day")
	for _, field := range splitFields {
		if value, _ := c.Key(field.Name); value != nil { // a null is not split
			p = p.Filtered(p.Filters.With(query.Is(field, *value)))
		}
	}
	rows := p.Events(plan.UserHours, query.Events(), "user, hour")
	switch kpi, _ := c.Text("kpi"); kpi {
	case "new_users":
		rows = p.NewUserHours()
	case "installs":
		rows = p.Events(plan.UserHours, query.Events(schema.Install), "user, hour")
	}
	return c.UsersOf(ctx, p, rows, "hour = toUInt8('"+strings.TrimPrefix(c.Column, "hour")+"')")
}
