package users

import (
	"context"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// dayFact is something known of a user's day. Its time is the day and then, within it, the active events by their
// own times, followed by the other kinds in order.
type dayFact struct {
	seq   uint64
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

var dayScanner = stream.NewUserScanner[dayFact](plan.EventsPerRange)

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
	t := &windowTally{p: p, rows: p.NewPeriodRows(), length: length, needsEvent: length > 1 &&
		len(p.Filters.OnEvents()) > 0}
	t.days = p.Days(p.From-calendar.Day(length-1), p.To).Per(query.Daily).WithWholeLists()
	for day := t.days.From; day <= p.To; day++ {
		t.periodOf = append(t.periodOf, uint16(p.Number(day)-p.Number(t.days.From)))
	}
	for range stream.Workers {
		t.workers = append(t.workers, new(windowRuns))
	}
	sources := []stream.Source[dayFact]{t.activeDays(), t.marked(isFirstEver, t.days.FirstDays())}
	if t.needsEvent {
		sources = append(sources, t.marked(hasMatchingEvent, t.days.DaysWithEvent()))
	}
	if err := dayScanner.Follow(ctx, p.Columnar, t.count, sources...); err != nil {
		return nil, nil, err
	}
	counts, err := t.totals()
	return t.rows, counts, err
}

// dayShift leaves room for a time in Unix milliseconds, and for the kinds after it.
const dayShift = 46

func (t *windowTally) set(event *stream.Event[dayFact], day proto.Date, within int64, fact dayFact) {
	fact.period = t.periodOf[calendar.Day(day)-t.days.From]
	event.Time, event.Data = int64(day)<<dayShift|within, fact
}

func (t *windowTally) activeDays() stream.Source[dayFact] {
	var (
		users, seqs proto.ColUInt64
		days        proto.ColDate
		times       proto.ColInt64
		matches     proto.ColUInt8
	)
	hasEvent, groups := t.p.HasEvent(), t.rows.Groups
	if t.needsEvent { // windows overlap, so each is judged by itself
		hasEvent = "1"
	}
	results, keys := groups.Results(proto.Results{{Data: &users}, {Data: &days}, {Data: &times}, {Data: &seqs},
		{Data: &matches}})
	return stream.Source[dayFact]{
		SQL:     "SELECT user, day, ms, seq, CAST(matches AS UInt8)" + keys + " FROM (" + t.days.DailyFirsts(hasEvent) + ")",
		Results: results,
		Add: func(into *stream.Timelines[dayFact]) error {
			groups.Next()
			events := into.Add(users)
			for row := range events {
				t.set(&events[row], days[row], times[row], dayFact{seq: seqs[row], group: groups.Of(row), kind: matches[row]})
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
				t.set(&events[row], days[row], int64(kind)<<(dayShift-2), dayFact{kind: kind})
			}
			return nil
		},
	}
}

// count avoids looking at each window by itself. An active day is the user's earliest in every window
// from the one that has lost their previous active day to the last that still holds this one.
func (t *windowTally) count(worker int, events []stream.Event[dayFact]) {
	stream.OrderTies(events, func(fact *dayFact) uint64 { return fact.seq })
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
		counts.newcomers += report.OneIf(isFirstDay(events[i:]))
	}
}

// isFirstDay reports whether the day of the first of some facts is the user's first ever.
func isFirstDay(events []stream.Event[dayFact]) bool {
	for i := 1; i < len(events) && events[i].Time>>dayShift == events[0].Time>>dayShift; i++ {
		if events[i].Data.kind == isFirstEver {
			return true
		}
	}
	return false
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
