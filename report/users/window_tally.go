package users

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// dayFact is something known of a user's day. Within a day the kinds come in this order.
type dayFact struct {
	group uint32
	// period is the number of the day's period, counted from the first one that is read.
	period uint16
	kind   uint8
}

const (
	activeFilteredOut = iota
	activeAndMatching
	isFirstEver
	hasMatchingEvent
)

var dayFollower = stream.NewUserScanner[dayFact](plan.EventsPerRange)

// windowTally counts users in windows of several days, from their earliest event of each day. A window
// is one period, or some number of days, and is known by the period with which it ends.
type windowTally struct {
	// days is the plan for all the days that any window holds.
	p, days    *plan.Plan
	rows       *plan.PeriodRows
	periodOf   []uint16
	length     int
	needsEvent bool
	workers    []*windowRuns
}

// windowRuns counts the users who are in a group throughout a run of windows.
type windowRuns struct {
	stream.Numbering
	counts []activeCounts
}

// countWindows counts the active and new users of windows that are some number of periods long.
func countWindows(ctx context.Context, p *plan.Plan, length int) (*plan.PeriodRows, []activeCounts, error) {
	t := &windowTally{p: p, rows: p.NewPeriodRows(), length: length}
	t.days = p.Days(p.From-calendar.Day(length-1), p.To).Per(query.Daily).WithWholeLists()
	for day := t.days.From; day <= p.To; day++ {
		t.periodOf = append(t.periodOf, uint16(p.Number(day)-p.Number(t.days.From)))
	}
	for range stream.Workers {
		t.workers = append(t.workers, new(windowRuns))
	}
	sources := []stream.Source[dayFact]{t.activeDays(), t.marked(isFirstEver, t.days.FirstDays())}
	if len(p.Filters.OnEvents()) > 0 {
		t.needsEvent = true
		sources = append(sources, t.marked(hasMatchingEvent, t.days.DaysWithEvent()))
	}
	if err := dayFollower.Follow(ctx, p.Columnar, t.count, sources...); err != nil {
		return nil, nil, err
	}
	counts, err := t.totals()
	return t.rows, counts, err
}

func (t *windowTally) set(event *stream.Event[dayFact], day proto.Date, kind uint8, group uint32) {
	event.Time, event.Data = int64(day)<<2|int64(kind), dayFact{group, t.periodOf[calendar.Day(day)-t.days.From], kind}
}

func (t *windowTally) activeDays() stream.Source[dayFact] {
	var (
		users   proto.ColUInt64
		days    proto.ColDate
		matches proto.ColUInt8
	)
	passes := query.Field{Source: t.days.Where(t.days.Filters.OnUsers()), Dimension: true}
	unfiltered := t.days.Filtered(nil).GroupedBy(append(slices.Clone(t.days.By), passes)...)
	groups := t.rows.Groups
	results, keys := groups.Results(proto.Results{{Data: &users}, {Data: &days}, {Data: &matches}})
	return stream.Source[dayFact]{
		SQL: "SELECT user, period, CAST(" + plan.Alias(len(t.days.By)) + " != 0 AS UInt8)" + keys + " FROM (" + unfiltered.Earliest(anyEvent) + ")", Results: results,
		Add: func(into *stream.Timelines[dayFact]) error {
			groups.Next()
			events := into.Add(users)
			for row := range events {
				t.set(&events[row], days[row], matches[row], groups.Of(row))
			}
			return report.CheckTally(groups.Count())
		},
	}
}

// marked notes a fact for each day and user of a query.
func (t *windowTally) marked(kind uint8, sql string) stream.Source[dayFact] {
	var users proto.ColUInt64
	var days proto.ColDate
	return stream.Source[dayFact]{
		SQL: "SELECT user, day FROM (" + sql + ")", Results: proto.Results{{Data: &users}, {Data: &days}},
		Add: func(into *stream.Timelines[dayFact]) error {
			events := into.Add(users)
			for row := range events {
				t.set(&events[row], days[row], kind, 0)
			}
			return nil
		},
	}
}

// count avoids looking at each window by itself. An active day is the user's earliest in every window
// from the one that has lost their previous active day to the last that still holds this one.
func (t *windowTally) count(worker int, events []stream.Event[dayFact]) {
	runs, free, matching := t.workers[worker], t.length-1, 0
	for i := range events {
		day := &events[i].Data
		if day.kind > activeAndMatching {
			continue
		}
		opens := max(int(day.period), free)
		closes := min(int(day.period)+t.length, int(t.periodOf[len(t.periodOf)-1])+1)
		if free = closes; opens >= closes || day.kind != activeAndMatching {
			continue
		}
		if t.needsEvent {
			for matching = max(matching, i); matching < len(events) && events[matching].Data.kind != hasMatchingEvent; {
				matching++
			}
			if matching == len(events) {
				return
			}
			opens = max(opens, int(events[matching].Data.period))
		}
		run := int(runs.Number(stream.PairOf(day.group, uint32(opens<<16|closes))))
		counts := &plan.Grown(&runs.counts, run+1)[run]
		counts.active++
		counts.newcomers += report.OneIf(i+1 < len(events) && events[i+1].Time == events[i].Time-activeAndMatching+isFirstEver)
	}
}

func (t *windowTally) totals() (totals []activeCounts, err error) {
	p := t.p
	first := p.Number(t.days.From)
	t.rows.AddEmpty()
	for _, runs := range t.workers {
		for run, pair := range runs.Pairs {
			for _, group := range t.rows.Groups.Elements(pair.First()) {
				for period := pair.Second() >> 16; period < pair.Second()&0xffff; period++ {
					row := t.rows.Number(p.Start(first+int(period)), group)
					total := &plan.Grown(&totals, t.rows.Count())[row]
					total.active += runs.counts[run].active
					total.newcomers += runs.counts[run].newcomers
				}
			}
			if err := report.CheckTally(t.rows.Count()); err != nil {
				return nil, err
			}
		}
	}
	return plan.Grown(&totals, t.rows.Count()), nil
}
