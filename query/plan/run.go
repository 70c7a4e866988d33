package plan

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
	driver "github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"footfall/store/clickhouse"
)

const largeBlock = 1 << 17

// InLargeBlocks keeps a subquery at its usual speed within a query that sends small blocks.
func InLargeBlocks(sql string) string {
	return fmt.Sprintf("SELECT * FROM (%s) SETTINGS max_block_size = %d", sql, largeBlock)
}

// planSettings are those that the planner's SQL relies on.
var planSettings = clickhouse.Settings{
	"precise_float_parsing": 1, "output_format_json_escape_forward_slashes": 0, "send_profile_events": 0,
	// Larger blocks than the engine's usual ones take a tenth less work to read and to send.
	"max_block_size": largeBlock, "preferred_block_size_bytes": 4 << 20,
}

func (r *request) withSettings(ctx context.Context) context.Context {
	if r.duringMove != nil {
		ctx = clickhouse.WithSettings(ctx, r.duringMove)
	}
	return clickhouse.WithSettings(ctx, planSettings)
}

// Each runs SQL with the bound values, and calls visit for every row.
func (r *request) Each(ctx context.Context, sql string, visit func(clickhouse.Row) error) error {
	var args []any
	for value, name := range r.bound {
		args = append(args, driver.Named(name, value))
	}
	return r.Project.DB.Each(r.withSettings(ctx), sql, args, visit)
}

// Scan reads the row of a one-row query.
func (r *request) Scan(ctx context.Context, sql string, targets ...any) error {
	return r.Each(ctx, sql, func(row clickhouse.Row) error { return row.Scan(targets...) })
}

// Columnar runs a query with the bound values, for a report that streams millions of rows.
func (r *request) Columnar(ctx context.Context, query ch.Query) error {
	for value, name := range r.bound {
		// The server unescapes a parameter twice: as a quoted setting, and then as a value.
		var escaped strings.Builder
		for _, b := range []byte(value) {
			fmt.Fprintf(&escaped, `\\x%02x`, b)
		}
		query.Parameters = append(query.Parameters, proto.Parameter{Key: name, Value: "'" + escaped.String() + "'"})
	}
	return r.Project.DB.Columnar(r.withSettings(ctx), query)
}

// Keys reads one column of keys of users or buyers.
func (r *request) Keys(ctx context.Context, sql string) (keys []uint64, err error) {
	var block proto.ColUInt64
	err = r.Columnar(ctx, ch.Query{
		Body: sql, Result: proto.Results{{Data: &block}},
		OnResult: func(context.Context, proto.Block) error {
			keys = append(keys, block...)
			return nil
		},
	})
	return keys, err
}

// WithChosen sends keys along with each query, as the table chosen.
func WithChosen(ctx context.Context, keys []uint64) context.Context {
	table, _ := ext.NewTable("chosen", ext.Column("key", "UInt64")) // neither call can fail for this type
	_, _ = table.Block().Columns[0].Append(keys)
	return driver.Context(ctx, driver.WithExternalTable(table))
}
