package clickhouse

import (
	"context"
	"fmt"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Named binds a value to @name in a query.
func Named(name string, value any) driver.NamedValue { return clickhouse.Named(name, value) }

// WithExternalTable sends a temporary table along with every query made under the returned context.
func WithExternalTable(ctx context.Context, table *ext.Table) context.Context {
	return clickhouse.Context(ctx, clickhouse.WithExternalTable(table))
}

// NumberList writes numbers as the right side of an IN.
func NumberList[T ~int | ~int32 | ~int64 | ~uint64](numbers []T) string {
	var list strings.Builder
	for _, number := range numbers {
		fmt.Fprintf(&list, "%d,", number)
	}
	return "[" + strings.TrimSuffix(list.String(), ",") + "]"
}
