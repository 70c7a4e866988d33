package plan

import (
	"context"
	"time"

	"footfall/calendar"
	"footfall/query"
)

// UsersWithin counts the users who were active in a stretch of time that ends now, whatever the range.
func (p *Plan) UsersWithin(ctx context.Context, length time.Duration) (users int64, err error) {
	start := p.Now.Add(-length)
	if calendar.DayOf(start) > p.Extent.Last {
		return 0, nil
	}
	p = p.With(func(p *Plan) { p.From, p.To = calendar.DayOf(start), p.Today() })
	lately := query.Holds("user != 0 AND time > " + TimeSQL(start) + " AND time <= " + TimeSQL(p.Now))
	events := p.Events(WholeEvents, p.active(query.Events().Where(p.Filters...)).Where(lately), "user")
	err = p.Scan(ctx, "SELECT toInt64(uniqExact(user)) FROM ("+events+")", &users)
	return users, err
}
