package report

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// Parts are the pieces of SQL that stand for each $name in a query's text.
type Parts map[string]string

// SQL fills in a query's text. Besides the given parts it knows:
//
//	$from, $to  the range's days
//	$range      the condition on day, and on time where a comparison is cut off
//	$period     the first day of the period of day, which lies in the range
//	$complete   whether the period named period has ended
//	$filters    every filter, on the row at hand
//	$by_values  ", expression AS by0" for each field of the breakdown
//	$by         ", by0" for each
func (q *Query) SQL(text string, parts Parts) string {
	return os.Expand(text, func(name string) string {
		if part, ok := parts[name]; ok {
			return part
		}
		switch name {
		case "from":
			return q.From.SQL()
		case "to":
			return q.To.SQL()
		case "range":
			return q.rangeSQL()
		case "period":
			if q.Interval == Whole { // a constant, which grouping ignores
				return q.From.SQL()
			}
			return q.PeriodSQL("day")
		case "complete":
			return "toBool(period < " + q.Shift(q.Today, 0).SQL() + ")"
		case "filters":
			return AllOf(q.Filters)
		case "by_values":
			return q.EachBy("%s AS %s")
		case "by":
			return q.EachBy("%[2]s")
		}
		panic("no SQL for $" + name)
	})
}

// complete is $complete for Go.
func (q *Query) complete(period calendar.Day) bool { return period < q.Shift(q.Today, 0) }

func (q *Query) rangeSQL() string {
	sql := "day BETWEEN " + q.From.SQL() + " AND " + q.To.SQL()
	if !q.cutoff.IsZero() {
		sql += fmt.Sprintf(" AND time < fromUnixTimestamp64Milli(%d, 'UTC')", q.cutoff.UnixMilli())
	}
	return sql
}

// EachBy formats each field of the breakdown, from its SQL and its alias, with a comma in front.
func (q *Query) EachBy(format string) string {
	var list strings.Builder
	for i, field := range q.By {
		fmt.Fprintf(&list, ", "+format, field.SQL, fmt.Sprintf("by%d", i))
	}
	return list.String()
}

// Bind returns the placeholder for a user's text, which travels apart from the SQL.
func (q *Query) Bind(value string) string {
	*q.bound = append(*q.bound, value)
	return fmt.Sprintf("{p%d:String}", len(*q.bound)-1)
}

// OneOf is the condition that an expression has one of the values. Without values it always holds.
func (q *Query) OneOf(expression string, values []string) string {
	if len(values) == 0 {
		return "1"
	} else if len(values) == 1 { // which spares the engine a set
		return expression + " = " + q.Bind(values[0])
	}
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = q.Bind(value)
	}
	return expression + " IN (" + strings.Join(placeholders, ", ") + ")"
}

// Args are the bound values, for the methods of clickhouse.Database.
func (q *Query) Args() []any {
	args := make([]any, len(*q.bound))
	for i, value := range *q.bound {
		args[i] = clickhouse.Named(fmt.Sprintf("p%d", i), value)
	}
	return args
}

// Columnar runs a query with the bound values, for a report that streams millions of rows.
func (q *Query) Columnar(ctx context.Context, query ch.Query) error {
	for i, value := range *q.bound {
		// The server unescapes a parameter twice: as a quoted setting, and then as a value.
		var escaped strings.Builder
		for _, b := range []byte(value) {
			fmt.Fprintf(&escaped, `\\x%02x`, b)
		}
		query.Parameters = append(query.Parameters, proto.Parameter{Key: fmt.Sprintf("p%d", i), Value: "'" + escaped.String() + "'"})
	}
	// Larger blocks than the engine's usual ones take a tenth less work to read and to send.
	return q.Project.DB.Columnar(clickhouse.WithSettings(ctx, clickhouse.Settings{"max_block_size": 1 << 17, "preferred_block_size_bytes": 4 << 20}), query)
}
