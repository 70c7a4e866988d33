package rebuild

import (
	"context"
	"fmt"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
)

// redating keeps the dates of files that give no time of day through a change of zone. Their events lie at
// midnight, which as a moment belongs to the day before in any zone further west.
type redating struct {
	// sources have all their events at midnight.
	sources []uint64
	// before and after are the starts of the same days in the two zones, in Unix milliseconds.
	before, after []int64
}

func planRedating(ctx context.Context, p *store.Project, zone *time.Location) (r redating, err error) {
	var days []time.Time
	err = p.DB.Scan(ctx, "SELECT groupUniqArray(day) FROM events WHERE hour = 0", nil, &days)
	if err != nil || len(days) == 0 {
		return r, err
	}
	for _, date := range days {
		r.before = append(r.before, calendar.DayOf(date).Start(p.Location).UnixMilli())
		r.after = append(r.after, calendar.DayOf(date).Start(zone).UnixMilli())
	}
	err = p.DB.Scan(ctx, `
		SELECT groupArray(source) FROM (
			SELECT source FROM events WHERE source != 0 GROUP BY source
			HAVING min(toUnixTimestamp64Milli(time) IN `+clickhouse.NumberList(r.before)+`))`, nil, &r.sources)
	return r, err
}

// millisecondsSQL is where a moment, in Unix milliseconds, of a row with a column source lies in the new zone.
func (r redating) millisecondsSQL(moment string) string {
	if len(r.sources) == 0 {
		return moment
	}
	return fmt.Sprintf("if(source IN %s, transform(%s, CAST(%s AS Array(Int64)), CAST(%s AS Array(Int64)), %[2]s), %[2]s)",
		clickhouse.NumberList(r.sources), moment, clickhouse.NumberList(r.before), clickhouse.NumberList(r.after))
}

// columnsSQL selects all columns of a table, with its times moved.
func (r redating) columnsSQL(table string) string {
	switch table {
	case "events":
		return "* REPLACE (fromUnixTimestamp64Milli(" + r.millisecondsSQL("toUnixTimestamp64Milli(time)") +
			", 'UTC') AS time)"
	case "spans":
		return fmt.Sprintf("* REPLACE (%s AS first_time, %s AS last_time)", r.millisecondsSQL("first_time"),
			r.millisecondsSQL("last_time"))
	}
	return "*"
}
