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
	// matching holds the windows in which the user at hand has a matching event.
	matching []windows
}

// windows are those from opens up to, but not including, closes.
type windows struct{ opens, closes int }

// countWindows counts the active and new users of windows that are some number of periods long.
func countWindows(ctx context.Context, p *plan.Plan, length int) (*plan.PeriodRows, []activeCounts, error) {
	t := &windowTally{p: p, rows: p.NewPeriodRows(), length: length, needsEvent: len(p.Filters.OnEvents()) > 0}
	t.days = p.Days(p.From-calendar.Day(length-1), p.To).Per(query.Daily).WithWholeLists()
	for day := t.days.From; day <= p.To; day++ {
		t.periodOf = append(t.periodOf, uint16(p.Number(day)-p.Number(t.days.From)))
	}
	for range stream.Workers {
		t.workers = append(t.workers, new(windowRuns))
	}
	sources := []stream.Source[dayFact]{t.marked(isFirstEver, t.days.FirstDays())}
	switch {
	case length == 1 && p.Interval == query.Daily && p.NeedsNoEarliest():
		sources, t.needsEvent = append(sources, t.marked(activeAndMatching, p.ActiveDays(anyEvent))), false
	case t.needsEvent:
		sources = append(sources, t.activeDays(), t.marked(hasMatchingEvent, t.days.DaysWithEvent()))
	default:
		sources = append(sources, t.activeDays())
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
	groups := t.rows.Groups
	results, keys := groups.Results(proto.Results{{Data: &users}, {Data: &days}, {Data: &times}, {Data: &seqs},
		{Data: &matches}})
	return stream.Source[dayFact]{
		SQL:     "SELECT user, day, ms, seq, CAST(matches AS UInt8)" + keys + " FROM (" + t.days.DailyFirsts() + ")",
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
			events := into.Add(stream.DropRepeats(users, days))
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
	runs, free := t.workers[worker], t.length-1
	matching := t.matchingWindows(runs, events)
	if len(matching) == 0 || events[0].User == 0 {
		return
	}
	stream.OrderTies(events, func(fact *dayFact) uint64 { return fact.seq })
	for i := range events {
		day := &events[i].Data
		if day.kind > activeAndMatching {
			continue
		}
		earliest := windows{max(int(day.period), free), min(int(day.period)+t.length, t.periods())}
		if free = earliest.closes; earliest.opens >= earliest.closes || day.kind != activeAndMatching {
			continue
		}
		for len(matching) > 0 && matching[0].closes <= earliest.opens {
			matching = matching[1:]
		}
		for _, some := range matching {
			if some.opens >= earliest.closes {
				break
			}
			opens, closes := max(some.opens, earliest.opens), min(some.closes, earliest.closes)
			run := int(runs.Number(stream.PairOf(day.group, uint32(opens<<16|closes))))
			counts := &plan.Grown(&runs.counts, run+1)[run]
			counts.active++
			counts.newcomers += report.OneIf(isFirstDay(events[i:]))
		}
	}
}

func (t *windowTally) periods() int { return int(t.periodOf[len(t.periodOf)-1]) + 1 }

// matchingWindows lists, in order and apart, the windows that hold an event that the filters ask for.
func (t *windowTally) matchingWindows(runs *windowRuns, events []stream.Event[dayFact]) []windows {
	found := runs.matching[:0]
	if !t.needsEvent {
		found, events = append(found, windows{0, t.periods()}), nil
	}
	for i := range events {
		switch period, last := int(events[i].Data.period), len(found)-1; {
		case events[i].Data.kind != hasMatchingEvent:
		case last >= 0 && period <= found[last].closes:
			found[last].closes = period + t.length
		default:
			found = append(found, windows{period, period + t.length})
		}
	}
	runs.matching = found
	return found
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
