package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footfall/etl/format"
	"footfall/store"
	"footfall/store/clickhouse"
)

// maxKeptText is how much of a rejected line is kept.
const maxKeptText = 64 << 10

// Reject is a line that could not be loaded.
type Reject struct {
	// Name is that of the file or the stream.
	Name string `ch:"name"`
	Line int64  `ch:"line"`
	// Reason is shared by lines with the same fault, and Detail shows the value at fault.
	Reason string `ch:"reason"`
	Detail string `ch:"detail"`
	Text   string `ch:"text"`

	source uint64
	offset int64
}

// Cells lays the line out as a row of a table.
func (r Reject) Cells() []any { return []any{r.Name, r.Line, r.Reason, r.Detail, r.Text} }

// NewReject describes a line and what is wrong with it. It copies the text.
func NewReject(name string, line int64, text string, cause error) Reject {
	text = strings.TrimRight(text[:min(len(text), maxKeptText)], "\r\n")
	reject := Reject{Name: name, Line: line, Text: strings.Clone(text)}
	if fault, ok := errors.AsType[format.Fault](cause); ok {
		cause, reject.Detail = fault.Reason, fault.Value
	}
	reject.Reason = cause.Error()
	return reject
}

// StoreRejects keeps lines that came from no file. Call it from a batch's Attach.
func StoreRejects(ctx context.Context, db *clickhouse.Database, stored store.Stored, rejects []Reject) error {
	return storeRejects(ctx, db, 0, stored, rejects)
}

func storeRejects(
	ctx context.Context, db *clickhouse.Database, load uint64, stored store.Stored, rejects []Reject,
) error {
	rows := make([][]any, len(rejects))
	for i, r := range rejects {
		text, detail := stored.Privacy.Redact(r.Text, r.Detail)
		rows[i] = []any{r.source, r.offset, r.Name, r.Line, r.Reason, detail, text, load, stored.Number}
	}
	return db.Insert(ctx, "rejects (source, offset, name, line, reason, detail, text, load, batch)", rows...)
}

// retryRejects loads the file's rejected lines that have become readable. They get batches of their own,
// so that they can be undone with the load that rejected them.
func (l *loader) retryRejects(ctx context.Context, r *reading, spans []span) error {
	first := slices.IndexFunc(spans, func(s span) bool { return s.Rejected > 0 })
	if first < 0 {
		return nil
	}
	offsets := []int64{}
	sql := fmt.Sprint("SELECT arraySort(groupArray(offset)) FROM open_rejects WHERE source = ", r.source)
	err := l.project.DB.Scan(ctx, sql, nil, &offsets)
	if err != nil || len(offsets) == 0 {
		return err
	}
	if err := l.pipeline.flush(ctx); err != nil {
		return err
	}
	r.findSites(0)
	err = r.eachJob(ctx, stretch{start: spans[first].Start, end: spans[len(spans)-1].End}, func(j job, _ int64) error {
		j.only = offsets
		return l.pipeline.submit(ctx, j)
	})
	return cmp.Or(l.pipeline.flush(ctx), err)
}

// RejectFilter selects lines that are still rejected. A zero field selects all.
type RejectFilter struct {
	Load   uint64
	Reason string
}

const rejectFilterSQL = "FROM open_rejects WHERE (@load = 0 OR load = @load) AND (@reason = '' OR reason = @reason)"

func (f RejectFilter) args() []any {
	return []any{clickhouse.Named("load", f.Load), clickhouse.Named("reason", f.Reason)}
}

// CountRejects counts the lines that a filter selects.
func CountRejects(ctx context.Context, project *store.Project, filter RejectFilter) (count int64, err error) {
	err = project.DB.Scan(ctx, "SELECT toInt64(count()) "+rejectFilterSQL, filter.args(), &count)
	return count, err
}

// EachReject visits up to limit of them after the first skip, the latest load first and in the order of their files.
func EachReject(
	ctx context.Context, project *store.Project, filter RejectFilter, skip, limit int, visit func(Reject) error,
) error {
	sql := fmt.Sprintf(`SELECT name, line, reason, detail, text %s
		ORDER BY load DESC, name, line, batch, source, text LIMIT %d OFFSET %d`, rejectFilterSQL, limit, skip)
	return project.DB.Each(clickhouse.Streaming(ctx), sql, filter.args(), func(row clickhouse.Row) error {
		var reject Reject
		if err := row.ScanStruct(&reject); err != nil {
			return err
		}
		return visit(reject)
	})
}
