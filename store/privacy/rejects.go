package privacy

import (
	"context"
	"errors"
	"reflect"
	"strings"

	"footfall/store"
	"footfall/store/clickhouse"
)

// redactRejects swaps in a redacted copy of the rejected lines, if any needs it.
func redactRejects(ctx context.Context, w *store.Writer) error {
	filter, err := w.PrivacyFilter(ctx)
	if err != nil {
		return err
	}
	stale := false
	err = w.DB.Each(ctx, "SELECT text, detail FROM rejects", nil, func(row clickhouse.Row) error {
		var text, detail string
		err := row.Scan(&text, &detail)
		newText, newDetail := filter.Redact(text, detail)
		stale = stale || newText != text || newDetail != detail
		return err
	})
	if err == nil && stale {
		err = copyRedacted(ctx, w, filter)
	}
	if err != nil {
		return err
	}
	return w.DB.DropTables(ctx, "rejects_next")
}

func copyRedacted(ctx context.Context, w *store.Writer, filter *store.PrivacyFilter) error {
	const batchBytes = 16 << 20
	err := errors.Join(w.DB.DropTables(ctx, "rejects_next"), w.DB.Exec(ctx, "CREATE TABLE rejects_next AS rejects"))
	if err != nil {
		return err
	}
	var rows [][]any
	target, size := "", 0
	flush := func() error {
		full := rows
		rows, size = nil, 0
		return w.DB.Insert(ctx, target, full...)
	}
	const textFirst = "SELECT text, detail, * EXCEPT (text, detail) FROM rejects"
	err = w.DB.Each(ctx, textFirst, nil, func(row clickhouse.Row) error {
		values, err := scanAny(row)
		if err != nil {
			return err
		}
		text, detail := filter.Redact(values[0].(string), values[1].(string))
		values[0], values[1] = text, detail
		target, rows = "rejects_next ("+strings.Join(row.Columns(), ", ")+")", append(rows, values)
		if size += len(text) + 500; size < batchBytes {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err != nil {
		return err
	}
	return w.DB.Exec(ctx, "EXCHANGE TABLES rejects_next AND rejects")
}

func scanAny(row clickhouse.Row) ([]any, error) {
	var values []any
	for _, column := range row.ColumnTypes() {
		values = append(values, reflect.New(column.ScanType()).Interface())
	}
	err := row.Scan(values...)
	for i, pointer := range values {
		values[i] = reflect.ValueOf(pointer).Elem().Interface()
	}
	return values, err
}
