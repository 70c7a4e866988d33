package report

import (
	"context"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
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

var dayFollower = stream.NewUserScanner[dayFact](eventsPerRange)

// windowTally counts users in windows of several days, from their earliest event of each day. A window
// is one period, or some number of days, and is known by the period with which it ends.
type windowTally struct {
	// days is the query for all the days that any window holds.
	days       *Query
	rows       *periodRows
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

// spansDays reports whether countWindows is the quicker way to count the rows of Earliest.
func (q *Query) spansDays() bool { return q.Interval != Daily && q.From < q.To && AllDimensions(q.By) }

// countWindows counts the active users of windows that are some number of periods long and, if asked, the new ones.
func countWindows(ctx context.Context, q *Query, length int, withNew bool) (*periodRows, []activeCounts, error) {
	t := &windowTally{rows: newPeriodRows(q), length: length, days: q.With(func(days *Query) {
		days.From, days.Interval = q.From-calendar.Day(length-1), Daily
	})}
	for day := t.days.From; day <= q.To; day++ {
		t.periodOf = append(t.periodOf, uint16(q.Number(day)-q.Number(t.days.From)))
	}
	for range stream.Workers {
		t.workers = append(t.workers, new(windowRuns))
	}
	sources := []stream.Source[dayFact]{t.activeDays()}
	if withNew {
		sources = append(sources, t.marked(isFirstEver, t.days.FirstDays()))
	}
	if _, onEvents := SplitFilters(q.Filters); len(onEvents) > 0 {
		t.needsEvent = true
		sources = append(sources, t.marked(hasMatchingEvent, t.days.daysWithEvent()))
	}
	if err := dayFollower.Follow(ctx, q.Columnar, t.count, sources...); err != nil {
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
	onDimensions, _ := SplitFilters(t.days.Filters)
	unfiltered := t.days.With(func(all *Query) {
		all.Filters, all.By = nil, append(all.By[:len(all.By):len(all.By)], Field{SQL: AllOf(onDimensions), Dimension: true})
	})
	groups := t.rows.groups
	results, keys := groups.results(proto.Results{{Data: &users}, {Data: &days}, {Data: &matches}}, byAlias)
	return stream.Source[dayFact]{
		SQL: "SELECT user, period, CAST(" + byAlias(len(t.days.By)) + " != 0 AS UInt8)" + keys + " FROM (" + unfiltered.Earliest("") + ")", Results: results,
		Add: func(into *stream.Timelines[dayFact]) error {
			groups.next()
			events := into.Add(users)
			for row := range events {
				t.set(&events[row], days[row], matches[row], groups.of(row))
			}
			return checkTally(groups.count())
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
		counts := &grown(&runs.counts, run+1)[run]
		counts.active++
		counts.newcomers += oneIf(i+1 < len(events) && events[i+1].Time == events[i].Time-activeAndMatching+isFirstEver)
	}
}

func (t *windowTally) totals() (totals []activeCounts, err error) {
	q := t.rows.q
	first := q.Number(t.days.From)
	t.rows.addEmpty()
	for _, runs := range t.workers {
		for run, pair := range runs.Pairs {
			for period := pair.Second() >> 16; period < pair.Second()&0xffff; period++ {
				row := t.rows.number(q.Start(first+int(period)), pair.First())
				total := &grown(&totals, t.rows.count())[row]
				total.active, total.newcomers = total.active+runs.counts[run].active, total.newcomers+runs.counts[run].newcomers
			}
			if err := checkTally(t.rows.count()); err != nil {
				return nil, err
			}
		}
	}
	return grown(&totals, t.rows.count()), nil
}
