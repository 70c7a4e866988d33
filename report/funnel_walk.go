package report

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store"
	"footfall/store/stream"
)

// Impression is the name of the event that says that an item was shown.
const Impression = "impression"

// funnelRowsPerPass and funnelPasses bound the memory of all funnels together, at 40 bytes a row.
const funnelRowsPerPass = 8_000_000

var funnelPasses = make(chan struct{}, 2)

// funnelTimelines spares a funnel the page faults of fresh memory, which cost as much as its sorting.
var funnelTimelines = sync.Pool{New: func() any { return new(stream.Timelines[funnelFacts]) }}

// Walk calls visit, never twice at once, for every user who entered the funnel and passes its filters.
// An outcome is valid until visit returns.
func (f *Funnel) Walk(ctx context.Context, visit func(*Outcome)) error {
	q := f.q
	span := q.With(func(span *Query) {
		if f.rules.order != "independent" {
			span.To = store.DayOf((q.To + 1).Start(q.Project.Location).Add(f.window() - 1))
		}
	}).SQL("$range", nil)
	var rows uint64
	if err := q.Project.DB.Scan(ctx, "SELECT count() FROM events WHERE "+span, nil, &rows); err != nil {
		return err
	}
	select {
	case funnelPasses <- struct{}{}:
		defer func() { <-funnelPasses }()
	case <-ctx.Done():
		return ctx.Err()
	}
	timelines := funnelTimelines.Get().(*stream.Timelines[funnelFacts])
	defer funnelTimelines.Put(timelines)
	for _, users := range stream.UserRanges(rows, funnelRowsPerPass) {
		timelines.Reset()
		if err := f.read(ctx, span+" AND user != 0 AND "+users, timelines); err != nil {
			return err
		}
		f.judge(timelines, visit)
	}
	return nil
}

// marksSQL computes funnelFacts.marks.
func (f *Funnel) marksSQL() string {
	onDimensions, onEvents := SplitFilters(f.q.Filters)
	mark := func(condition string, bit uint32) string { return fmt.Sprintf("toUInt32(%s) * %d", condition, bit) }
	var marks []string
	for step, condition := range f.conditions {
		marks = append(marks, mark(condition+" AND "+AllOf(onEvents), 1<<step))
	}
	marks = append(marks, mark(AllOf(onDimensions), markPasses))
	if f.excluded != nil {
		marks = append(marks, mark(f.q.OneOf("event", f.excluded), markExcluded))
	}
	if f.rules.order == "strict" {
		marks = append(marks, mark("event != '"+Impression+"'", markInterrupts))
	}
	return "toUInt32(" + strings.Join(marks, " + ") + ")"
}

func (f *Funnel) read(ctx context.Context, scope string, into *stream.Timelines[funnelFacts]) error {
	var (
		users, seqs, held proto.ColUInt64
		times             proto.ColInt64
		marks             proto.ColUInt32
	)
	results, more := f.Groups.results(proto.Results{{Data: &users}, {Data: &times}, {Data: &seqs}, {Data: &marks}},
		func(i int) string { return f.q.By[i].SQL })
	if f.rules.holds {
		results = append(results, proto.ResultColumn{Data: &held})
		more += ", xxh3(CAST(ifNull(toString(" + f.hold[0].SQL + "), '') AS String))"
	}
	matters := f.q.OneOf("event", append(eitherOf(f.Steps...), f.excluded...))
	if f.rules.order == "strict" {
		matters += " OR event != '" + Impression + "'"
	}
	return f.q.Columnar(ctx, ch.Query{
		Body: fmt.Sprintf("SELECT user, toUnixTimestamp64Milli(time), seq, CAST(%s AS UInt32) %s FROM events WHERE %s AND (%s)",
			f.marksSQL(), more, scope, matters),
		Result: results,
		OnResult: func(context.Context, proto.Block) error {
			for row, user := range users {
				if marks[row]&^markPasses == 0 {
					continue
				}
				facts := funnelFacts{marks: marks[row], group: f.Groups.of(row)}
				if f.rules.holds {
					facts.held = held[row]
				}
				into.Add(funnelEvent{User: user, Time: times[row], Seq: seqs[row], Data: facts})
			}
			return nil
		},
	})
}

// judge finds the outcomes on all processors, and hands them over a shard at a time.
func (f *Funnel) judge(timelines *stream.Timelines[funnelFacts], visit func(*Outcome)) {
	var (
		workers  sync.WaitGroup
		visiting sync.Mutex
		taken    atomic.Int32
	)
	for range min(runtime.GOMAXPROCS(0), 8) {
		workers.Go(func() {
			var sorter stream.Sorter[funnelFacts]
			judge := funnelJudge{funnelRules: f.rules}
			for shard := taken.Add(1) - 1; shard < stream.Shards; shard = taken.Add(1) - 1 {
				judge.outcomes, judge.times = judge.outcomes[:0], judge.times[:0]
				sorter.EachUser(timelines, int(shard), judge.user)
				visiting.Lock()
				for i := range judge.outcomes {
					visit(&judge.outcomes[i])
				}
				visiting.Unlock()
			}
		})
	}
	workers.Wait()
}
