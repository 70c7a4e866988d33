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

func storeRejects(ctx context.Context, db *clickhouse.Database, load uint64, stored store.Stored, rejects []Reject) error {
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
	err := l.project.DB.Scan(ctx, fmt.Sprintf("SELECT arraySort(groupArray(offset)) FROM open_rejects WHERE source = %d", r.source), nil, &offsets)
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
