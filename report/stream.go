package report

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"strconv"
	"time"

	"footfall/store"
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
	return streamTables(ctx, request.Project, func(ctx context.Context, pass func(*Table) error) error {
		return untilSteady(ctx, request.Project, func(release func()) error {
			return r.stream(ctx, request.With("limit", strconv.Itoa(MaxLimit)), func(part *Table) error {
				release()
				return pass(part)
			})
		})
	})
}

// StreamRows is Stream for rows that come from no report.
func StreamRows(
	ctx context.Context, project *store.Project, columns []Column, rows func(context.Context, func([]any) error) error,
) iter.Seq2[*Table, error] {
	return streamTables(ctx, project, func(ctx context.Context, pass func(*Table) error) error {
		table := &Table{Columns: columns, source: func(emit func([]any) error) error { return rows(ctx, emit) }}
		return table.inParts(pass)
	})
}

func streamTables(
	ctx context.Context, project *store.Project, produce func(ctx context.Context, pass func(*Table) error) error,
) iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		ctx, cancel := context.WithCancelCause(clickhouse.Streaming(ctx))
		defer cancel(nil)
		timeout := project.Store.Config.ClickHouse.QueryTimeout.Duration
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
		err := produce(ctx, pass)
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
	return table.inParts(func(part *Table) error {
		if !started && q.Plan.Stale() { // once rows have come, the query keeps the files that it began with
			return errStale
		}
		started = true
		if err := part.maskFor(ctx, q.Plan); err != nil {
			return err
		}
		return pass(part)
	})
}

// inParts passes on the rows of a table's source.
func (t *Table) inParts(pass func(*Table) error) error {
	flush := func() error {
		part := *t
		t.Rows, t.Previous = nil, nil
		return pass(&part)
	}
	err := t.source(func(row []any) error {
		if t.Rows = append(t.Rows, row); len(t.Rows) < streamedRows {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}
