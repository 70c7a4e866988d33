package digest

import (
	"context"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store"
	"footfall/workspace"
)

// usualSilence is how long before a period's end a source may fall silent and still count as complete.
const usualSilence = 30 * time.Minute

// Lag says that events or orders stop early in a period, while the other goes on. They are loaded apart, so fresh
// events prove nothing about orders, nor the reverse.
type Lag struct {
	OfOrders bool
	Latest   time.Time
}

// Lags lists those of the sources that the digest's dashboard reads.
func (d *Digest) Lags(ctx context.Context, data *plan.Plan, period Period) (lags []Lag, _ error) {
	if !data.Extent.HasOrders {
		return nil, nil
	}
	sources, err := d.sources(ctx, data.Project)
	if err != nil {
		return nil, err
	}
	end := (period.To + 1).Start(data.Project.Location)
	for _, lag := range sources {
		if lag.Latest, err = latestIn(ctx, data, lag.OfOrders); err != nil {
			return nil, err
		}
		if !lag.Latest.IsZero() && calendar.DayOf(lag.Latest) < data.Horizon && end.Sub(lag.Latest) > usualSilence {
			lags = append(lags, lag)
		}
	}
	return lags, nil
}

func (d *Digest) sources(ctx context.Context, p *store.Project) (sources []Lag, _ error) {
	w, err := workspace.Read(ctx, p)
	if err != nil {
		return nil, err
	}
	board, err := workspace.Find(w.Dashboards, d.Dashboard)
	if err != nil {
		return nil, err
	}
	for _, panel := range board.Panels {
		saved, isCard := workspace.Find(w.Reports, panel.Saved)
		if isCard != nil {
			continue
		}
		r := reports.Find(saved.Report)
		if source := (Lag{OfOrders: r != nil && r.Group == report.Commerce}); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources, nil
}

// latestIn returns the time of the last order or event up to the horizon, or the zero time.
func latestIn(ctx context.Context, data *plan.Plan, orders bool) (latest time.Time, _ error) {
	table := "events"
	if orders {
		table = "order_facts"
	}
	var count uint64
	err := data.Project.DB.Scan(ctx, "SELECT count(), max(time) FROM "+table+
		" WHERE day = (SELECT max(day) FROM "+table+" WHERE day <= "+data.Horizon.SQL()+")", nil, &count, &latest)
	if err != nil || count == 0 {
		return time.Time{}, err
	}
	return latest.In(data.Project.Location), nil
}
