package property

import (
	"context"
	"slices"

	driver "github.com/ClickHouse/clickhouse-go/v2"

	"footfall/store/clickhouse"
)

// HasEvent reports whether any event has a name. The builds' names are read once for each run of builds, and the
// events of changed days only for a name that those lack.
func (c *Catalog) HasEvent(ctx context.Context, name string) (bool, error) {
	m, db := c.Manifest, c.project.DB
	built, err := remember(db, "events", memoVersion{run: uint64(m.Run)}, func() ([]summary, error) {
		return readNames(ctx, db, "SELECT DISTINCT event FROM event_sums WHERE "+m.Current(0, lastDay))
	})
	found := slices.ContainsFunc(built, func(s summary) bool { return s.Name == name })
	if found || err != nil || len(m.Changed) == 0 {
		return found, err
	}
	live, err := remember(db, "event "+name, memoVersion{uint64(m.Run), m.Latest}, func() ([]summary, error) {
		return readNames(ctx, db, "SELECT event FROM events WHERE event = {name:String} AND "+m.unbuilt()+" LIMIT 1",
			driver.Named("name", name))
	})
	return len(live) > 0, err
}

func readNames(ctx context.Context, db *clickhouse.Database, sql string, args ...any) (names []summary, err error) {
	err = db.Each(ctx, sql, args, func(row clickhouse.Row) error {
		names = append(names, summary{})
		return row.Scan(&names[len(names)-1].Name)
	})
	return names, err
}
