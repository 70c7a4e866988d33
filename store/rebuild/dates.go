package rebuild

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// redating keeps the dates of files that give no time of day through a change of zone. Their times lie at
// midnight, which as a moment belongs to the day before in any zone further west.
type redating struct {
	// file is the column that says which file a row came from, and files have all their times at midnight.
	file  string
	files []uint64
	// before and after are the starts of the same days in the two zones, in Unix milliseconds.
	before, after []int64
}

// datedRows describes a column of times. The condition candidates may leave out rows that are not at midnight.
type datedRows struct{ rows, file, time, day, candidates string }

func planRedating(ctx context.Context, p *store.Project, zone *time.Location, d datedRows) (redating, error) {
	r := redating{file: d.file}
	var days []time.Time
	err := p.DB.Scan(ctx, fmt.Sprintf("SELECT groupUniqArray(%s) FROM %s AND %s", d.day, d.rows, d.candidates),
		nil, &days)
	if err != nil || len(days) == 0 {
		return r, err
	}
	for _, date := range days {
		r.before = append(r.before, calendar.DayOf(date).Start(p.Location).UnixMilli())
		r.after = append(r.after, calendar.DayOf(date).Start(zone).UnixMilli())
	}
	err = p.DB.Scan(ctx, fmt.Sprintf(`
		SELECT groupArray(%s) FROM (SELECT %[1]s FROM %s GROUP BY %[1]s HAVING min(toUnixTimestamp64Milli(%[3]s) IN %s))`,
		d.file, d.rows, d.time, clickhouse.NumberList(r.before)), nil, &r.files)
	return r, err
}

// eventTimes includes the held events, so that they stay equal to those that count.
func eventTimes(p *store.Project) datedRows {
	rows := fmt.Sprintf(`(SELECT source, time, day, hour = 0 AS early FROM events
		UNION ALL SELECT source, time, %s, 1 FROM held_events) WHERE source != 0`, p.LocalDaySQL("time"))
	return datedRows{rows, "source", "time", "day", "early"}
}

// millisecondsSQL is where a row's moment, in Unix milliseconds, lies in the new zone.
func (r redating) millisecondsSQL(moment string) string {
	if len(r.files) == 0 {
		return moment
	}
	return fmt.Sprintf("if(%s IN %s, transform(%s, CAST(%s AS Array(Int64)), CAST(%s AS Array(Int64)), %[3]s), %[3]s)",
		r.file, clickhouse.NumberList(r.files), moment, clickhouse.NumberList(r.before), clickhouse.NumberList(r.after))
}

// timeSQL is the same for a column of times, under its own name.
func (r redating) timeSQL(column string) string {
	return fmt.Sprintf("fromUnixTimestamp64Milli(%s, 'UTC') AS %s",
		r.millisecondsSQL("toUnixTimestamp64Milli("+column+")"), column)
}

// columnsSQL selects all columns of a table, with the times of events moved.
func (r redating) columnsSQL(table string) string {
	switch table {
	case "events", schema.HeldTable:
		return "* REPLACE (" + r.timeSQL("time") + ")"
	case "spans", "replacements", "overlaps_due":
		return fmt.Sprintf("* REPLACE (%s AS first_time, %s AS last_time)", r.millisecondsSQL("first_time"),
			r.millisecondsSQL("last_time"))
	}
	return "*"
}

// holdsShopRows knows the readings of a business table by their columns.
func holdsShopRows(t clickhouse.Table) bool {
	return slices.Contains(t.Columns, "origin") && slices.Contains(t.Columns, "export_day")
}

// shopColumnsSQL selects all columns of a business table, with its bare dates moved. Each column is judged by itself.
func shopColumnsSQL(ctx context.Context, p *store.Project, zone *time.Location, t clickhouse.Table) (string, error) {
	columns := slices.Clone(t.Columns)
	for i, name := range t.Columns {
		if !strings.Contains(t.Types[i], "DateTime64") {
			continue
		}
		moment := "assumeNotNull(" + name + ")"
		r, err := planRedating(ctx, p, zone,
			datedRows{t.Name + " WHERE " + name + " IS NOT NULL", "origin", moment, p.LocalDaySQL(moment), "1"})
		if err != nil {
			return "", err
		}
		columns[i] = r.timeSQL(name)
	}
	return strings.Join(columns, ", "), nil
}
