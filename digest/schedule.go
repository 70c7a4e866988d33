package digest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
)

const (
	// caughtUp bounds the periods that are sent after the server was down.
	caughtUp = 7
	// dataGrace is how long after its end a period waits for its data, which a nightly load may bring.
	dataGrace = 12 * time.Hour
)

// Intervals are those at which a digest can be sent.
var Intervals = []query.Interval{query.Daily, query.Weekly, query.Monthly}

// Period is the day, week or month that an issue covers.
type Period struct {
	From calendar.Day `json:"from"`
	To   calendar.Day `json:"to"`
}

// periodOf returns the period that comes n periods after a day's.
func (d *Digest) periodOf(p *store.Project, day calendar.Day, n int) Period {
	span := query.Span{From: day, To: day, Interval: d.Every, WeekStart: p.WeekStart}.Shifted(n)
	return Period{span.From, span.To}
}

// TimeOf is when a period's issue is due. An hour that the clock skips gives way to the moment after the gap.
func (d *Digest) TimeOf(p *store.Project, period Period) time.Time {
	day := period.To + 1
	year, month, date := day.Time().Date()
	moment := time.Date(year, month, date, d.Hour, 0, 0, 0, p.Location)
	if calendar.DayOf(moment) < day || moment.Hour() < d.Hour {
		_, moment = moment.ZoneBounds()
	}
	return moment
}

// lastDue is the latest period whose time has come.
func (d *Digest) lastDue(p *store.Project, now time.Time) Period {
	period := d.periodOf(p, calendar.DayOf(now.In(p.Location)), -1)
	if d.TimeOf(p, period).After(now) {
		return d.periodOf(p, period.From, -1)
	}
	return period
}

func (d *Digest) skipUntil(p *store.Project, now time.Time) {
	d.Done = d.Done.with(math.MinInt32, d.lastDue(p, now).To)
}

// Next is the earliest period that is still to be sent. Its time may have passed.
func (d *Digest) Next(p *store.Project, now time.Time) Period {
	period := d.periodOf(p, d.lastDue(p, now).From, 1-caughtUp)
	for d.Done.has(period.To) {
		period = d.periodOf(p, period.From, 1)
	}
	return period
}

// isReady says that a period's time has come, and that its data has too or is not worth more waiting.
func (d *Digest) isReady(ctx context.Context, p *store.Project, period Period, now time.Time) (bool, error) {
	end := (period.To + 1).Start(p.Location)
	if _, absurd := calendar.ParseDay(period.To.String()); absurd != nil || d.TimeOf(p, period).After(now) {
		return false, nil
	} else if now.Sub(end) >= dataGrace {
		return true, nil
	}
	data, err := plan.New(ctx, p, now)
	if err != nil || data.DataEnd().Before(end) {
		return false, err
	}
	lags, err := d.Lags(ctx, data, period)
	return err == nil && lags == nil, err
}

// Latest is the period that a preview shows: the last one that has ended, and that the data reaches the last day of.
func (d *Digest) Latest(ctx context.Context, p *store.Project, now time.Time) (Period, error) {
	extent, err := plan.ReadExtent(ctx, p)
	today := calendar.DayOf(now.In(p.Location))
	return d.periodOf(p, min(today, cmp.Or(extent.Last, today)+1), -1), err
}

// dayRuns is a set of days, as sorted pairs of a first and a last. Keeping only the last day that is done would let
// a clock that was once far ahead silence the digest until then.
type dayRuns [][2]int32

func (runs dayRuns) has(day calendar.Day) bool {
	return slices.ContainsFunc(runs, func(run [2]int32) bool { return run[0] <= int32(day) && int32(day) <= run[1] })
}

func (runs dayRuns) with(from, to calendar.Day) (joined dayRuns) {
	all := append(slices.Clone(runs), [2]int32{int32(from), int32(to)})
	slices.SortFunc(all, func(a, b [2]int32) int { return cmp.Compare(a[0], b[0]) })
	for _, run := range all {
		if last := len(joined) - 1; last >= 0 && run[0] <= joined[last][1]+1 {
			joined[last][1] = max(joined[last][1], run[1])
		} else {
			joined = append(joined, run)
		}
	}
	return joined
}
