package property

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// MaxListed bounds a list of properties.
const MaxListed = 1000

const maxCarriers, maxExamples = 1000, 3

// summary adds up a property's rows of property_counts.
type summary struct {
	Name string `ch:"name"`
	datatype.Counts
	Events   []string  `ch:"carriers"`
	Examples []string  `ch:"some"`
	Earliest time.Time `ch:"earliest"`
	Latest   time.Time `ch:"latest"`
	// Among is the number of events that were looked at.
	Among uint64 `ch:"among"`
}

// summarize returns the most common properties among rows like those of property_counts.
// among is SQL for the number of events.
func summarize(ctx context.Context, db *clickhouse.Database, among string, counts ...string) ([]summary, error) {
	var all []summary
	const sums = `sum(total) AS total, sum(numbers) AS numbers, sum(booleans) AS booleans, sum(times) AS times,
		sum(lists) AS lists, sum(versions) AS versions`
	for union := range unions(counts) {
		found, err := clickhouse.Select[summary](ctx, db, fmt.Sprintf(`
			WITH groupArray((-toInt64(by_event.total), toString(event), examples)) AS listed,
				arraySlice(arraySort(listed), 1, %d) AS ranked
			SELECT toString(name) AS name, %s, ranked.2 AS carriers, min(first_day) AS earliest, max(last_day) AS latest,
				arraySlice(arrayDistinct(arrayFlatten(ranked.3)), 1, %d) AS some, assumeNotNull((%s)) AS among
			FROM (
				SELECT name, event, %[2]s, argMax(examples, day) AS examples, min(day) AS first_day, max(day) AS last_day
				FROM (%[5]s) GROUP BY name, event
			) AS by_event GROUP BY name ORDER BY total DESC, name LIMIT %d`,
			maxCarriers, sums, maxExamples, among, union, MaxListed))
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// summarizeBuilt reads the builds that meet a condition, and of them the properties that meet another.
func summarizeBuilt(ctx context.Context, db *clickhouse.Database, builds, names string) ([]summary, error) {
	return summarize(ctx, db, "SELECT sum(events) FROM event_sums WHERE "+builds,
		"SELECT * FROM property_counts WHERE "+builds+" AND "+names)
}

// summarizeEvents looks at the events that meet a condition, for some properties and the selects of others.
func summarizeEvents(
	ctx context.Context, db *clickhouse.Database, condition string, columns layout.Layout, others ...string,
) ([]summary, error) {
	for _, c := range columns {
		others = append(others, source{"events", condition}.countsSQL(c))
	}
	return summarize(ctx, db, "SELECT count() FROM events", others...)
}

// Use says how often a property came, and when it last did.
type Use struct {
	Name   string
	Count  int64
	Latest calendar.Day
}

// UsedSince counts the properties of the events from a day on, the most common first.
func UsedSince(ctx context.Context, p *store.Project, from calendar.Day) ([]Use, error) {
	catalog, err := Read(ctx, p)
	if err != nil {
		return nil, err
	}
	built, changed := catalog.Manifest.Divide(from, lastDay)
	found, err := summarizeBuilt(ctx, p.DB, cmp.Or(built, "false"), "true")
	if err != nil || changed == "" {
		return usesIn(found), err
	}
	overflow := source{"events", changed}.overflowCountsSQL(catalog.columns)
	recent, err := summarizeEvents(ctx, p.DB, changed, catalog.columns, overflow)
	return usesIn(append(found, recent...)), err
}

func usesIn(summaries []summary) (uses []Use) {
	place := map[string]int{}
	for _, s := range summaries {
		if _, seen := place[s.Name]; !seen {
			place[s.Name], uses = len(uses), append(uses, Use{Name: s.Name})
		}
		use := &uses[place[s.Name]]
		use.Count, use.Latest = use.Count+int64(s.Values), max(use.Latest, calendar.DayOf(s.Latest))
	}
	slices.SortFunc(uses, func(a, b Use) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
	return uses
}
