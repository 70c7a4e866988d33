package store

import (
	"fmt"
	"time"

	"footfall/calendar"
	"footfall/store/clickhouse"
)

// LocalDaySQL is DayOf for a time in SQL.
func (p *Project) LocalDaySQL(moment string) string {
	return fmt.Sprintf("toDate(toUInt16(intDiv(%s, %d)))", p.LocalSecondSQL(moment), calendar.SecondsPerDay)
}

// LocalSecondSQL counts the seconds of the local clock.
// It carries Go's own table of the zone's offsets, because the engine's may differ.
func (p *Project) LocalSecondSQL(moment string) string {
	var starts, offsets []int
	for at := time.Unix(0, 0).In(p.Location); at.Year() < 2100; {
		if _, offset := at.Zone(); len(offsets) == 0 || offset != offsets[len(offsets)-1] {
			starts, offsets = append(starts, int(at.Unix())), append(offsets, offset)
		}
		_, next := at.ZoneBounds()
		if next.IsZero() {
			break
		}
		// Beyond its table of changes, Go ends a leap year's last span a day early and then stands still.
		if !next.After(at) {
			next = at.Add(24 * time.Hour)
		}
		at = next
	}
	second := "toInt64(toUnixTimestamp(" + moment + "))"
	offset := fmt.Sprint(offsets[0])
	if len(offsets) > 1 {
		offset = fmt.Sprintf("transform(roundDown(%s, CAST(%s AS Array(Int64))), CAST(%[2]s AS Array(Int64)), %s, 0)",
			second, clickhouse.NumberList(starts), clickhouse.NumberList(offsets))
	}
	return "(" + second + " + " + offset + ")"
}
