package server

import (
	"context"
	"time"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web"
)

const liveWindow = 5 * time.Minute

// liveCount is the data of the template of that name.
type liveCount struct {
	Users int64
	// DataEnds is set if the last day with data is before yesterday, so that nothing seems to arrive live.
	DataEnds calendar.Day
}

// showLiveCount heeds the overview's filters, and not its dates or its unit.
func showLiveCount(c *Call) error {
	values, err := c.Values()
	if err != nil {
		return err
	}
	active := reports.Find("active")
	values = web.Changed(web.Carried(values, active), "from", "", "to", "", "range", "", "days", "2", "unit", "")
	count, err := report.Ask(c.Ctx(), active, c.Ask(values), countLive)
	if err != nil {
		return err
	}
	return c.Fragment("live-count", count)
}

func countLive(ctx context.Context, q *report.Query) (count liveCount, err error) {
	if last := q.Plan.Extent.Last; last < q.Plan.Today()-1 {
		count.DataEnds = last
	}
	count.Users, err = q.Plan.UsersWithin(ctx, liveWindow)
	return count, err
}
