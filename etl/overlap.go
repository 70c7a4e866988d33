package etl

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/sheet"
	"footfall/store/clickhouse"
	"footfall/store/property/layout"
	"footfall/store/schema"
)

// Overlap says that loading a file would double rows that another file brought.
type Overlap struct{ Cause string }

func (o Overlap) Error() string {
	return o.Cause + ", so loading it would count rows twice. Nothing of it was stored.\n" +
		"Add --replace to remove the earlier rows between this file's first and last time, or --append to keep both"
}

// resolveOverlap stops a new file that repeats another, or makes room for it.
func (l *loader) resolveOverlap(ctx context.Context, r *reading, known match, stretches []stretch) error {
	switch {
	case l.options.Replace:
		return l.makeRoom(ctx, r, stretches)
	case l.options.Append || known.spans != nil:
		return nil
	}
	if err := l.refuseEdited(ctx, r); err != nil || !r.plan.Export || len(l.ledger.sources)+len(l.pipeline.heads) == 0 {
		return err
	}
	var times []int64
	for _, edge := range []struct {
		verb string
		find func() (string, error)
	}{{"begins", r.firstRow}, {"ends", r.lastRow}} {
		record, err := edge.find()
		events, _ := r.plan.NewParser().Parse(record)
		if len(events) == 0 || events[0].ID != "" {
			return ofFile(err)
		}
		if other, err := l.sourceContaining(ctx, &events[0], func(o *outline) bool { return o.Source != r.source }); err != nil {
			return err
		} else if other != nil {
			return ofFile(Overlap{fmt.Sprintf("it %s with a row that %s already brought", edge.verb, shortName(other.Name))})
		}
		times = append(times, events[0].Time.UnixMilli())
	}
	return l.refuseEnclosing(ctx, r, slices.Min(times), slices.Max(times))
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

// sourceContaining finds a source that has an event.
func (l *loader) sourceContaining(ctx context.Context, e *format.Event, among func(*outline) bool) (*outline, error) {
	if l.pipeline.holds(markOf(e)) {
		if err := l.pipeline.flush(ctx); err != nil {
			return nil, err
		}
	}
	at := e.Time.UnixMilli()
	others := l.ledger.during(at, at, among)
	if len(others) == 0 {
		return nil, nil
	}
	if err := l.pipeline.wait(); err != nil {
		return nil, err
	}
	columns, err := l.project.Layout(ctx)
	if err != nil {
		return nil, err
	}
	sameProps, args := samePropsSQL(columns, e.Props)
	args = append(args, clickhouse.Named("user", e.User), clickhouse.Named("visitor", cmp.Or(e.Anonymous, e.User)),
		clickhouse.Named("fields", []string{e.Name, e.Page, e.Item, e.Session}))
	var source uint64
	err = l.project.DB.Scan(ctx, fmt.Sprintf(`
		SELECT source FROM events
		WHERE day = %s AND time = fromUnixTimestamp64Milli(%d) AND source IN %s
			AND (user_id = @user OR anonymous_id = @visitor AND anonymous_id != '')
			AND [toString(event), toString(page), item, session_id] = @fields
			AND toInt64(toDecimal128(ifNull(value, 0), 6) * 1000000) = %d AND %s
		LIMIT 1`, calendar.DayOf(e.Time.In(l.project.Location)).SQL(), at, clickhouse.NumberList(others), e.Value, sameProps),
		args, &source)
	return l.ledger.sources[source], err
}

// samePropsSQL is the condition that a stored event has the same properties where it has them, except row numbers.
func samePropsSQL(columns layout.Layout, props []schema.Prop) (sql string, args []any) {
	sql = "true"
	for i, prop := range props {
		if !slices.Contains([]string{"id", "column1", "#", "no", "row", "index"}, sheet.Key(prop.Name)) {
			name, value := fmt.Sprint("name", i), fmt.Sprint("value", i)
			sql += fmt.Sprintf(" AND %s IN ('', @%s)", columns.Column(prop.Name).TextSQL("@"+name), value)
			args = append(args, clickhouse.Named(name, prop.Name), clickhouse.Named(value, prop.Value))
		}
	}
	return sql, args
}
