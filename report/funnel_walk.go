package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/stream"
)

// Impression is the name of the event that says that an item was shown.
const Impression = "impression"

var funnelFollower = stream.NewUserScanner[funnelFacts](eventsPerRange)

// Walk calls visit, never twice at once, for every user who entered the funnel and passes its filters.
// An outcome is valid until visit returns.
//
// Reading seq would cost a quarter of the time. Events of one millisecond nearly always come in their
// stored order, one right after the other, so only the users for whom they do not are read again, sorted.
func (f *Funnel) Walk(ctx context.Context, visit func(*Outcome)) error {
	var visiting sync.Mutex
	judges, unsure := make([]*funnelJudge, stream.Workers), make([]proto.ColUInt64, stream.Workers)
	for i := range judges {
		judges[i] = &funnelJudge{funnelRules: f.rules}
	}
	handOver := func(j *funnelJudge) {
		visiting.Lock()
		defer visiting.Unlock()
		for i := range j.outcomes {
			visit(&j.outcomes[i])
		}
		j.outcomes, j.times = j.outcomes[:0], j.times[:0]
	}
	judge := func(worker int, events []funnelEvent) {
		j := judges[worker]
		if j.user(events); len(j.outcomes) >= 512 {
			handOver(j)
		}
	}
	source := f.source()
	err := funnelFollower.Follow(ctx, f.q.Columnar, func(worker int, events []funnelEvent) {
		switch {
		case events[0].User == 0:
		case inKnownOrder(events):
			judge(worker, events)
		default:
			unsure[worker] = append(unsure[worker], events[0].User)
		}
	}, source)
	if source.Only = slices.Concat(unsure...); err == nil && len(source.Only) > 0 {
		source.Order = "user, time, seq"
		err = funnelFollower.Follow(ctx, f.q.Columnar, judge, source)
	}
	for _, j := range judges {
		handOver(j)
	}
	return err
}

func inKnownOrder(events []funnelEvent) bool {
	for i := 1; i < len(events); i++ {
		if events[i].Time == events[i-1].Time && events[i].Data.marks&markFollows == 0 {
			return false
		}
	}
	return true
}

// marksOf gives the marks of an event that passes every filter.
func (f *Funnel) marksOf(name string) uint32 {
	marks := uint32(markPasses)
	for step, choices := range f.Steps {
		if slices.Contains(eitherOf(choices), name) {
			marks |= 1 << step
		}
	}
	if slices.Contains(f.excluded, name) {
		marks |= markExcluded
	}
	if f.rules.order == "strict" && name != Impression {
		marks |= markInterrupts
	}
	return marks
}

// deniedSQL gives the marks that the filters take from an event. It is empty without filters.
func (f *Funnel) deniedSQL() string {
	var terms []string
	deny := func(filters []Filter, marks uint32) {
		if len(filters) > 0 {
			terms = append(terms, fmt.Sprintf("if(%s, toUInt32(0), toUInt32(%d))", AllOf(filters), marks))
		}
	}
	onDimensions, onEvents := SplitFilters(f.q.Filters)
	deny(onDimensions, markPasses)
	for step, filters := range f.filters {
		deny(slices.Concat(filters, onEvents), 1<<step)
	}
	return strings.Join(terms, " + ")
}

// span is the range of days in which events can matter.
func (f *Funnel) span() *Query {
	return f.q.With(func(span *Query) {
		if f.rules.order != "independent" {
			span.To = calendar.DayOf((span.To + 1).Start(span.Project.Location).Add(f.window() - 1))
		}
	})
}

// matters is the condition for the events that can fill a step or end an attempt.
func (f *Funnel) matters() string {
	sql := f.q.OneOf("event", append(eitherOf(f.Steps...), f.excluded...))
	if f.rules.order == "strict" {
		return "(" + sql + " OR event != '" + Impression + "')"
	}
	return sql
}

func (f *Funnel) source() stream.Source[funnelFacts] {
	var (
		users, held proto.ColUInt64
		times       proto.ColInt64
		denied      proto.ColUInt32
		marksByName []uint32
	)
	names := stream.NewText(&stream.Dictionary{})
	results, more := f.Groups.results(proto.Results{{Data: &users}, {Data: &times}, {Data: names}}, func(i int) string { return f.q.By[i].SQL })
	if sql := f.deniedSQL(); sql != "" {
		results, more = append(results, proto.ResultColumn{Data: &denied}), more+", CAST("+sql+" AS UInt32)"
	}
	if f.rules.holds {
		results = append(results, proto.ResultColumn{Data: &held})
		more += ", xxh3(CAST(ifNull(toString(" + f.hold[0].SQL + "), '') AS String))"
	}
	// The hint only chooses what is read. Testing the times here costs less than testing the days there.
	span := f.span()
	from, until := span.From.Start(span.Project.Location).UnixMilli(), (span.To + 1).Start(span.Project.Location).UnixMilli()
	if !span.cutoff.IsZero() {
		until = min(until, span.cutoff.UnixMilli())
	}
	return stream.Source[funnelFacts]{
		SQL: span.SQL("SELECT user, reinterpretAsInt64(time), event $more FROM events WHERE indexHint($range AND user != 0) AND $matters",
			Parts{"more": more, "matters": f.matters()}),
		Filtered: true, Results: results,
		Add: func(into *stream.Timelines[funnelFacts]) error {
			for _, name := range names.Dictionary.Values[len(marksByName):] {
				marksByName = append(marksByName, f.marksOf(name))
			}
			f.Groups.next()
			events := into.Add(users)
			for row := range events {
				event, marks, time := &events[row], marksByName[names.Codes[row]], times[row]
				if len(denied) > 0 {
					marks &^= denied[row]
				}
				if time < from || time >= until {
					marks = 0
				}
				if row > 0 && time == times[row-1] && users[row] == users[row-1] {
					marks |= markFollows
				}
				event.Time, event.Data.marks, event.Data.group, event.Data.held = time, marks, f.Groups.of(row), 0
			}
			for row, hash := range held {
				events[row].Data.held = hash
			}
			return nil
		},
	}
}
