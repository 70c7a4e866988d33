package property

import (
	"cmp"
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

// Divide shares out the events of a range of days: built is the condition for the built rows that hold, and rest
// that for all other events. Either is empty if it has none, but never both. Built rows have the users from before
// the Renames.
func (m Manifest) Divide(from, to calendar.Day) (built, rest string) {
	outdated := m.outdated()
	for day := range m.Builds {
		if from <= day && day <= to && !slices.Contains(outdated, day) {
			return m.Complete(m.Current(from, to), outdated, from, to)
		}
	}
	return "", "day BETWEEN " + from.SQL() + " AND " + to.SQL()
}

// outdated lists the days whose builds have events that are gone, or with a user that no rename corrects.
func (m Manifest) outdated() []calendar.Day { return slices.Concat(m.Rewritten, m.Regrouped) }

// unbuilt is the condition for the events that the builds lack.
func (m Manifest) unbuilt() string {
	_, rest := m.Divide(0, lastDay)
	return cmp.Or(rest, "false")
}
