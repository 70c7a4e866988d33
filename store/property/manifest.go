package property

import (
	"context"
	"math"
	"slices"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/schema"
)

// lastDay is the end of ClickHouse's Date.
const lastDay calendar.Day = math.MaxUint16

var series = derive.Series{Manifests: "property_manifests", Tables: schema.BuiltWithProperties}

// Manifest says which rows of events_by_name, event_sums and property_sums are current.
type Manifest struct {
	derive.Manifest
	steadySince map[string]uint64
}

// Published returns the newest manifest.
func Published(ctx context.Context, p *store.Project) (Manifest, error) {
	return clickhouse.Cached(p.DB, derivation, func() (Manifest, error) { return readManifest(ctx, p) })
}

func readManifest(ctx context.Context, p *store.Project) (m Manifest, err error) {
	m.Manifest, err = series.Read(ctx, p, &m.steadySince)
	return m, err
}

// Divide shares out a range of days: built is the condition for the built rows that are up to date, and changed
// that for the events of all other days. Either is empty if it has no days, but never both.
func (m Manifest) Divide(from, to calendar.Day) (built, changed string) {
	for day := range m.Builds {
		if _, isChanged := slices.BinarySearch(m.Changed, day); from <= day && day <= to && !isChanged {
			return m.Manifest.Divide(from, to)
		}
	}
	return "", "day BETWEEN " + from.SQL() + " AND " + to.SQL()
}

// changedDays is the condition for the events that are not built as they are now.
func (m Manifest) changedDays() string { return "day IN " + clickhouse.NumberList(m.Changed) }
