package property

import (
	"context"
	"fmt"

	"footfall/calendar"
	"footfall/query"
	"footfall/store/clickhouse"
)

// On each side of a change there are at least fewestValues, of which nine in ten have that side's type.
const fewestValues = 10

// TypeChange says that a property's values were of one type before a day, and have been of another since.
type TypeChange struct {
	From, To query.Type
	Since    calendar.Day
}

// changingTypes are told apart in a day's counts. A version counts as text.
var changingTypes = [...]query.Type{query.Text, query.Number, query.Boolean, query.Time, query.List}

type typeCounts [len(changingTypes)]int64

// TypeChanges finds, among the properties whose type no editor has chosen, those where it has changed.
func (c *Catalog) TypeChanges(ctx context.Context) (map[string]TypeChange, error) {
	type row struct {
		Name   string    `ch:"property"`
		Days   []uint16  `ch:"days"`
		Counts [][]int64 `ch:"counts"`
	}
	const byType = `arrayMap(n -> toInt64(n), [sum(total) - sum(numbers + booleans + times + lists),
		sum(numbers), sum(booleans), sum(times), sum(lists)])`
	rows, err := clickhouse.Select[row](ctx, c.project.DB, fmt.Sprintf(`
		WITH arraySort(groupArray((toUInt16(day), daily))) AS listed
		SELECT toString(name) AS property, listed.1 AS days, listed.2 AS counts
		FROM (SELECT name, day, %s AS daily FROM property_counts WHERE %s GROUP BY name, day)
		GROUP BY name HAVING arrayCount(n -> 2 * n >= %d, sumForEach(daily)) > 1 LIMIT %d`,
		byType, c.Manifest.Current(0, lastDay), fewestValues, MaxListed))
	changes := map[string]TypeChange{}
	for _, r := range rows {
		if change, found := findChange(r.Days, r.Counts); found && c.overrides[r.Name] == "" {
			changes[r.Name] = change
		}
	}
	return changes, err
}

// findChange picks the day that leaves the fewest values on the wrong side.
func findChange(days []uint16, daily [][]int64) (best TypeChange, found bool) {
	var before, after typeCounts
	for _, counts := range daily {
		after.add(counts, 1)
	}
	var mostFitting int64
	for i := 1; i < len(days); i++ {
		before.add(daily[i-1], 1)
		after.add(daily[i-1], -1)
		from, fitBefore := before.prevailing()
		to, fitAfter := after.prevailing()
		if fitBefore > 0 && fitAfter > 0 && from != to && fitBefore+fitAfter > mostFitting {
			best, mostFitting = TypeChange{from, to, calendar.Day(days[i])}, fitBefore+fitAfter
		}
	}
	return best, mostFitting > 0
}

func (t *typeCounts) add(counts []int64, sign int64) {
	for i, count := range counts {
		t[i] += sign * count
	}
}

// prevailing gives the type of nearly all values with their number, or 0.
func (t *typeCounts) prevailing() (query.Type, int64) {
	var total int64
	for _, count := range t {
		total += count
	}
	for i, count := range t {
		if total >= fewestValues && 10*count >= 9*total {
			return changingTypes[i], count
		}
	}
	return "", 0
}
