package etl

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/sheet"
	"footfall/store"
)

// Overlap says that loading a file would double rows that another file brought.
type Overlap struct{ Cause string }

func (o Overlap) Error() string {
	return o.Cause + ", so loading it would count rows twice. Nothing of it was stored.\n" +
		"Add --replace to drop what files with the same columns brought for this file's time span, or --append to keep both"
}

// resolveOverlap stops a new file that repeats another, or makes room for it.
func (l *loader) resolveOverlap(ctx context.Context, r *reading, known match, stretches []stretch) error {
	switch {
	case l.options.Replace:
		return l.makeRoom(ctx, r, stretches)
	case l.options.Append || known.spans != nil:
		return nil
	case known.edited != nil && l.cursors == nil && !r.plan.Export:
		return ofFile(Overlap{fmt.Sprintf("it was changed after load %d read it", known.edited.Load)})
	case !r.plan.Export || len(l.ledger.heads) == 1 && len(l.ledger.sources) == 0:
		return nil
	}
	for _, edge := range []struct {
		verb string
		find func() (string, error)
	}{{"begins", r.firstRow}, {"ends", r.lastRow}} {
		record, err := edge.find()
		events, _ := r.plan.NewParser().Parse(record)
		if len(events) == 0 || events[0].ID != "" {
			return ofFile(err)
		}
		if other, err := l.bringer(ctx, r, &events[0]); err != nil {
			return err
		} else if other != nil {
			return ofFile(Overlap{fmt.Sprintf("it %s with a row that %s already brought", edge.verb, shortName(other.Name))})
		}
	}
	return nil
}

func isRow(parser *format.Parser, record string) bool {
	events, _ := parser.Parse(record)
	return len(events) > 0 && !events[0].OnlyIdentifies
}

func (r *reading) firstRow() (string, error) {
	parser := r.plan.NewParser()
	for record, err := range r.text.Records(r.plan.Cutter, int64(r.plan.Start)) {
		if err != nil || isRow(parser, record) {
			return strings.Clone(record), err
		}
	}
	return "", nil
}

// lastRow looks at the last lines, since a total or a cut line may follow the last row.
func (r *reading) lastRow() (string, error) {
	from := int64(r.plan.Start)
	if r.text.Seekable() {
		from = max(from, r.text.Size-input.MaxLine)
	}
	var last [16][]byte
	count := 0
	for record, err := range r.text.Records(r.plan.Cutter, from) {
		if err != nil {
			return "", err
		}
		if strings.Trim(record, ",;\t\r\n ") != "" {
			last[count%len(last)] = append(last[count%len(last)][:0], record...)
			count++
		}
	}
	parser := r.plan.NewParser()
	for i := count - 1; i >= max(0, count-len(last)); i-- {
		if record := string(last[i%len(last)]); isRow(parser, record) {
			return record, nil
		}
	}
	return "", nil
}

// bringer finds another source that has an event. Properties count where both have them, except row numbers.
func (l *loader) bringer(ctx context.Context, r *reading, e *format.Event) (*outline, error) {
	if l.pipeline.holds(markOf(e)) {
		if err := l.pipeline.flush(ctx); err != nil {
			return nil, err
		}
	}
	at := e.Time.UnixMilli()
	others := l.ledger.during(at, at, func(o *outline) bool { return o.Source != r.source })
	if len(others) == 0 {
		return nil, nil
	}
	if err := l.pipeline.wait(); err != nil {
		return nil, err
	}
	names, values := []string{""}, []string{""}
	for _, prop := range e.Props {
		if !slices.Contains([]string{"id", "column1", "#", "no", "row", "index"}, sheet.Key(prop.Name)) {
			names, values = append(names, prop.Name), append(values, prop.Value)
		}
	}
	var source uint64
	err := l.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT source FROM events
		WHERE day = %s AND time = fromUnixTimestamp64Milli(%d) AND source IN %s
			AND (user_id = @user OR anonymous_id = @visitor AND anonymous_id != '')
			AND [toString(event), toString(page), item, session_id] = @fields AND toInt64(toDecimal128(ifNull(value, 0), 6) * 1000000) = %d
			AND arrayAll((name, text) -> props[name] = '' OR props[name] = text, @names, @values)
		LIMIT 1`, store.DayOf(e.Time.In(l.project.Location)).SQL(), at, store.NumberList(others), e.Value),
		[]any{
			clickhouse.Named("user", e.User), clickhouse.Named("visitor", cmp.Or(e.Anonymous, e.User)),
			clickhouse.Named("fields", []string{e.Name, e.Page, e.Item, e.Session}),
			clickhouse.Named("names", names), clickhouse.Named("values", values),
		}, &source)
	return l.ledger.sources[source], err
}

// makeRoom drops what other files with the same columns brought for the time span of the stretches.
// It comes before loading, or else the old events would hide new ones with the same ids.
func (l *loader) makeRoom(ctx context.Context, r *reading, stretches []stretch) error {
	if err := l.pipeline.flush(ctx); err != nil {
		return err
	}
	first, last := int64(math.MaxInt64), int64(0)
	for _, s := range stretches {
		err := r.eachJob(ctx, s, func(j job, _ int64) error {
			p := j.run(l.project)
			first, last = min(first, p.FirstTime), max(last, p.LastTime)
			return nil
		})
		if err != nil {
			return err
		}
	}
	others := l.ledger.during(first, last, func(o *outline) bool { return o.Source != r.source && o.Columns == r.columns })
	if len(others) == 0 {
		if last > 0 && l.cursors == nil {
			l.options.Notify(r.label() + " replaces nothing: no file with the same columns has events in its time span.")
		}
		return nil
	}
	condition := fmt.Sprintf("source IN %s AND toUnixTimestamp64Milli(time) BETWEEN %d AND %d", store.NumberList(others), first, last)
	return l.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		return w.Remove(ctx, store.Removal{Condition: condition})
	})
}
