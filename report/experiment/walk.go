package experiment

import (
	"context"
	"slices"
	"time"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store/stream"
)

// mark is what a timeline knows of an exposure or a goal event. An event that is several of these comes once for each.
type mark struct {
	amount float64
	// number is that of the variant or the goal.
	number     uint32
	isExposure bool
	// isChosen marks an exposure that passes the filters.
	isChosen bool
}

type event = stream.Event[mark]

var scanner = stream.NewUserScanner[mark](plan.EventsPerRange)

// member is a unit that was exposed in the range.
type member struct {
	variant uint32
	joined  int64
	// mixed says that it saw another variant too, and early that it was also exposed shortly before the range.
	mixed, early bool
}

// walk calls visit with each member and its events, in order of time. Calls with one worker never overlap.
// Members' variants are numbered by the dictionary.
func (d *design) walk(ctx context.Context, variants *stream.Dictionary, visit func(int, member, []event)) error {
	p, first := d.Plan, max(d.dayOf(d.start-d.lookback), 0)
	var sources []stream.Source[mark]
	// A filter must neither hide a second variant nor put off joining, since both may follow from the first one.
	// Only where the exposure is named by hand do the filters say which experiment is meant.
	steady, varying := p.Filters.Partition(func(f query.Field) bool { return !f.VariesByEvent() })
	for _, e := range d.exposures {
		sources = append(sources, d.exposureSource(p.Days(first, p.To), e, variants, true))
		if varying != nil && d.Given("experiment") {
			sources = append(sources, d.exposureSource(p.Days(first, p.To).Filtered(steady), e, variants, false))
		}
	}
	if !d.Bool("adjust") {
		first = p.From
	}
	// The filters choose who is in the experiment. A variant may change what they would say of later events.
	for number, g := range d.goals {
		sources = append(sources, goalSource(p.Filtered(nil).Days(first, d.dayOf(d.end-1+d.window)), g, number))
	}
	return scanner.Follow(ctx, p.Columnar, func(worker int, events []event) {
		if m, joined := d.memberOf(events); joined && events[0].User != 0 {
			visit(worker, m, events)
		}
	}, sources...)
}

func (d *design) dayOf(moment int64) calendar.Day {
	return calendar.DayOf(time.UnixMilli(moment).In(d.Plan.Project.Location))
}

// memberOf reports whether the unit has a first exposure in the range that passes the filters.
func (d *design) memberOf(events []event) (m member, isChosen bool) {
	joined := false
	for i := range events {
		e := &events[i]
		switch {
		case !e.Data.isExposure:
		case e.Time < d.start:
			m.early = true
		case !joined:
			m.variant, m.joined, joined = e.Data.number, e.Time, true
		case e.Data.number != m.variant:
			m.mixed = true
		}
		isChosen = isChosen || joined && e.Data.isChosen && e.Time == m.joined
	}
	return m, isChosen
}

// counts reports whether an event is an outcome of a member.
func (d *design) counts(m member, e *event) bool {
	return !e.Data.isExposure && e.Time >= m.joined && (d.window == 0 || e.Time-m.joined <= d.window)
}

func (d *design) exposureSource(
	p *plan.Plan, e exposure, variants *stream.Dictionary, isChosen bool,
) stream.Source[mark] {
	var users proto.ColUInt64
	var times proto.ColInt64
	p = p.GroupedBy(e.variant)
	groups, selector := p.NewGroups(), e.events.Where(plan.HasValue(e.variant))
	if d.idle != nil {
		selector = selector.Where(query.Is(e.variant, d.idle...).Not())
	}
	results, selected := groups.Results(proto.Results{{Data: &users}, {Data: &times}})
	// numbers holds one more than the number of each group's variant, since a column may list values that no row has.
	var numbers []uint32
	return stream.Source[mark]{
		SQL: "SELECT user, reinterpretAsInt64(time)" + selected +
			" FROM (" + p.Events(plan.EachEvent, selector, "user, time") + ")",
		Results: results,
		Add: func(into *stream.Timelines[mark]) error {
			groups.Next()
			plan.Grown(&numbers, groups.Count())
			events := into.Add(users)
			for row := range events {
				number := &numbers[groups.Of(row)]
				if *number == 0 {
					*number = 1 + variants.Code(groups.Texts(groups.Of(row))[0])
				}
				events[row].Time = times[row]
				events[row].Data = mark{number: *number - 1, isExposure: true, isChosen: isChosen}
			}
			if len(variants.Values) > MaxVariants {
				return query.Invalid("variant", "has more than %d values; choose another field, or filter", MaxVariants)
			}
			return nil
		},
	}
}

func goalSource(p *plan.Plan, g goal, number int) stream.Source[mark] {
	var (
		users   proto.ColUInt64
		times   proto.ColInt64
		amounts proto.ColFloat64
	)
	results, selected := proto.Results{{Data: &users}, {Data: &times}}, ""
	if g.Measure.NeedsField() {
		results, selected = slices.Concat(results, proto.Results{{Data: &amounts}}), ", amount"
	}
	return stream.Source[mark]{
		SQL:     "SELECT user, reinterpretAsInt64(time)" + selected + " FROM (" + p.Contributions(*g.Metric) + ")",
		Results: results,
		Add: func(into *stream.Timelines[mark]) error {
			events := into.Add(users)
			for row := range events {
				events[row].Time, events[row].Data = times[row], mark{amount: 1, number: uint32(number)}
			}
			for row, amount := range amounts {
				events[row].Data.amount = amount
			}
			return nil
		},
	}
}
