package report

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strconv"
	"time"

	"footfall/store/clickhouse"
)

// A stream holds a few blocks of the engine's and one table of cells at a time.
const (
	streamedBlock = 2048
	streamedRows  = 1024
)

var (
	errStale    = errors.New("what the answer read has moved")
	errNoReader = errors.New("nobody reads the rows any more")
)

// Stream yields every row from one query, and so from one state of the project, a few at a time. There is at
// least one table, and only the first has a comparison. The time limit applies to each wait for rows.
func (r *Report) Stream(ctx context.Context, request Request) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		ctx, cancel := context.WithCancelCause(clickhouse.Streaming(ctx))
		defer cancel(nil)
		timeout := request.Project.Store.Config.ClickHouse.QueryTimeout.Duration
		waiting := time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })
		defer waiting.Stop()
		pass := func(table *Table) error {
			waiting.Stop()
			if !yield(table, nil) {
				cancel(errNoReader) // or the driver would read the rest of the result
			}
			waiting.Reset(timeout)
			return context.Cause(ctx)
		}
		err := errStale
		for errors.Is(err, errStale) {
			err = r.stream(ctx, request.With("limit", strconv.Itoa(MaxLimit)), pass)
		}
		if cause := context.Cause(ctx); err != nil && !errors.Is(cause, errNoReader) {
			yield(nil, cmp.Or(cause, err))
		}
	}
}

func (r *Report) stream(ctx context.Context, request Request, pass func(*Table) error) error {
	q, err := r.NewQuery(ctx, request)
	if err != nil {
		return err
	}
	q.streams = true
	table, err := r.compare(ctx, q, request)
	if err != nil {
		return err
	}
	started := false
	flush := func() error {
		if !started && q.Plan.Stale() { // once rows have come, the query keeps the files that it began with
			return errStale
		}
		part := *table
		started, table.Rows, table.Previous = true, nil, nil
		if err := part.maskFor(ctx, q.Plan); err != nil {
			return err
		}
		return pass(&part)
	}
	err = table.source(func(row []any) error {
		if table.Rows = append(table.Rows, row); len(table.Rows) < streamedRows {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
