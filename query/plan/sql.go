package plan

import (
	"fmt"
	"os"
	"strings"
	"time"

	"footfall/query"
	"footfall/store/clickhouse"
)

// Parts are the pieces of SQL that stand for each $name in a query's text.
type Parts map[string]string

// SQL fills in a query's text. Besides the given parts it knows:
//
//	$from, $to  the range's days
//	$range      the condition on day, and on time where the span is cut off
//	$clock      the columns that $period reads: day, and by the hour also hour
//	$period     the first day of the period of day, which lies in the range; by the hour, query.HourNumber
//	$complete   whether the period named period has ended, and has data to its end
//	$filters    every filter, on the row at hand
//	$by_values  ", value AS by0" for each field of the breakdown; a list makes a row for each element
//	$by         ", by0" for each
//	$by_order   what each of those is sorted by
func (p *Plan) SQL(text string, parts Parts) string {
	return os.Expand(text, func(name string) string {
		if part, ok := parts[name]; ok {
			return part
		}
		switch name {
		case "from":
			return p.From.SQL()
		case "to":
			return p.To.SQL()
		case "range":
			return p.rangeSQL()
		case "clock":
			if p.Interval == query.Hourly {
				return "day, hour"
			}
			return "day"
		case "period":
			return p.periodOfRow()
		case "complete":
			if p.Interval == query.Hourly {
				return fmt.Sprintf("toBool(period < %d)", query.HourNumber(p.DataEnd()))
			}
			return "toBool(period < " + p.Running().SQL() + ")"
		case "filters":
			return p.Where(p.Filters)
		case "by_values":
			return p.EachBy(func(f query.Field, alias string) string { return p.Group(f) + " AS " + alias })
		case "by":
			return p.EachBy(func(_ query.Field, alias string) string { return alias })
		case "by_order":
			return p.EachBy(OrderSQL)
		}
		panic("no SQL for $" + name)
	})
}

func (p *Plan) periodOfRow() string {
	switch p.Interval {
	case query.Whole: // a constant, which grouping ignores
		return p.From.SQL()
	case query.Hourly:
		return "toUInt32(24 * toUInt16(day) + hour)"
	}
	return p.PeriodSQL("day")
}

// allPeriods is SQL for an array of what $period gives.
func (p *Plan) allPeriods() string {
	if p.Interval != query.Hourly {
		return "CAST(" + clickhouse.NumberList(p.Periods()) + " AS Array(Date))"
	}
	var numbers []int
	for _, hour := range p.Hours() {
		numbers = append(numbers, query.HourNumber(hour))
	}
	return "CAST(" + clickhouse.NumberList(numbers) + " AS Array(UInt32))"
}

// PeriodStart is SQL for the day or, by the hour, the moment at which the period named period begins.
func (p *Plan) PeriodStart() string {
	if p.Interval != query.Hourly {
		return "period"
	}
	var starts []int64
	for _, hour := range p.Hours() {
		starts = append(starts, hour.Unix())
	}
	return "toDateTime(transform(period, " + p.allPeriods() + ", " + clickhouse.NumberList(starts) + ", 0), 'UTC')"
}

// Alias is what SQL calls a field of the breakdown, counted from 0.
func Alias(place int) string { return fmt.Sprint("by", place) }

// EachBy writes something for each field of the breakdown, with a comma in front.
func (p *Plan) EachBy(write func(field query.Field, alias string) string) string {
	var list strings.Builder
	for i, field := range p.By {
		list.WriteString(", " + write(field, Alias(i)))
	}
	return list.String()
}

func (p *Plan) rangeSQL() string {
	sql := "day BETWEEN " + p.From.SQL() + " AND " + p.To.SQL()
	if !p.Until.IsZero() {
		sql += " AND time < " + TimeSQL(p.Until)
	}
	return sql
}

// TimeSQL is a moment as a constant.
func TimeSQL(moment time.Time) string {
	return fmt.Sprintf("fromUnixTimestamp64Milli(%d, 'UTC')", moment.UnixMilli())
}

// NumberSQL is Span.Number for a date in SQL.
func (p *Plan) NumberSQL(day string) string {
	if p.Interval == query.Monthly {
		return "toInt32(toRelativeMonthNum(" + day + "))"
	}
	length, origin := p.Grid()
	return fmt.Sprintf("toInt32(intDiv(toInt32(%s) + %d, %d))", day, -origin, length)
}

// PeriodSQL gives the first day of the period of a date in SQL.
func (p *Plan) PeriodSQL(day string) string {
	switch length, origin := p.Grid(); p.Interval {
	case query.Daily:
		return day
	case query.Monthly:
		return "toStartOfMonth(" + day + ")"
	default:
		return fmt.Sprintf("(%s - toInt32((toInt32(%[1]s) + %d) %% %d))", day, -origin, length)
	}
}

// EmptyPeriods is SQL to append to a union: a row for each period with the given zeros, so that
// periods without events still appear. A breakdown has no such rows.
func (p *Plan) EmptyPeriods(zeros string) string {
	if len(p.By) > 0 {
		return ""
	}
	return "UNION ALL SELECT arrayJoin(" + p.allPeriods() + "), " + zeros
}

// Bind returns the placeholder for a user's text, which travels apart from the SQL.
func (r *request) Bind(value string) string {
	if r.bound[value] == "" {
		r.bound[value] = fmt.Sprint("p", len(r.bound))
	}
	return "{" + r.bound[value] + ":String}"
}

// oneOf is the condition that an expression has one of some values.
func (r *request) oneOf(expression string, values []string) string {
	if len(values) == 1 { // which spares the engine a set
		return expression + " = " + r.Bind(values[0])
	}
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = r.Bind(value)
	}
	return expression + " IN (" + strings.Join(placeholders, ", ") + ")"
}
