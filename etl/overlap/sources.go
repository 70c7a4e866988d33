// Package overlap makes an event that several files hold count once.
//
// Loads store everything, and note the times at which a file meets another. The rows of those times are then
// compared by content, and each pair of sources gets a verdict. Which rows count follows from the verdicts and
// the replacements alone, so the same step serves a load, a replacement, an undo and recovery from a crash.
// The rows that do not count wait in held_events.
package overlap

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"footfall/etl/format"
	"footfall/store/clickhouse"
)

// Period holds the times from First to Last, in Unix milliseconds. It is empty if First is the later one.
type Period struct {
	First int64 `ch:"first"`
	Last  int64 `ch:"last"`
}

func (p Period) empty() bool { return p.First > p.Last }

// length counts both ends, and is positive unless the period is empty.
func (p Period) length() int64 { return p.Last - p.First + 1 }

func (p Period) within(other Period) Period {
	return Period{max(p.First, other.First), min(p.Last, other.Last)}
}

func (p Period) meets(other Period) bool { return !p.within(other).empty() }

func (p Period) joined(other Period) Period {
	return Period{min(p.First, other.First), max(p.Last, other.Last)}
}

// inner leaves out the first and the last moment, whose rows a file that was cut there has only in part.
func (p Period) inner() Period { return Period{p.First + 1, p.Last - 1} }

func (p Period) has(at int64) bool { return p.First <= at && at <= p.Last }

// merged sorts periods, and joins those that touch.
func merged(periods []Period) (apart []Period) {
	periods = slices.DeleteFunc(slices.Clone(periods), Period.empty)
	slices.SortFunc(periods, func(a, b Period) int { return cmp.Compare(a.First, b.First) })
	for _, p := range periods {
		if n := len(apart) - 1; n >= 0 && p.First-1 <= apart[n].Last {
			apart[n] = apart[n].joined(p)
		} else {
			apart = append(apart, p)
		}
	}
	return apart
}

// source is a file in all its copies and lengths.
type source struct {
	Period
	ID       uint64 `ch:"source"`
	Head     uint64 `ch:"any_head"`
	Name     string `ch:"last_name"`
	Format   string `ch:"any_format"`
	Columns  uint64 `ch:"any_columns"`
	Events   int64  `ch:"all_events"`
	Size     int64  `ch:"size"`
	Batch    uint64 `ch:"last_batch"`
	Appended bool   `ch:"is_appended"`
	// Zone is the one in which it was first read, and Numbered says that its column named id only counts the rows.
	Zone     string `ch:"first_zone"`
	Numbered bool   `ch:"is_numbered"`
	// rank is the order of loading.
	rank int
}

func (s *source) isExport() bool { return format.IsExport(s.Format) }

// pagesAsWritten is false where they are made of addresses, by the project's page parameters of the time.
func (s *source) pagesAsWritten() bool {
	return slices.Contains([]string{"table", "jsonl", "weblog", format.Orders, format.OrderExport}, s.Format)
}

func (s *source) location() *time.Location {
	zone, _ := time.LoadLocation(s.Zone)
	return cmp.Or(zone, time.UTC)
}

// StandardInput names what was piped in. Two such sources are not versions of one file.
const StandardInput = "standard input"

func readSources(ctx context.Context, db *clickhouse.Database) (map[uint64]*source, error) {
	listed, err := clickhouse.Select[source](ctx, db, `
		SELECT source, min(first_time) AS first, max(last_time) AS last, argMax(name, (load, batch)) AS last_name,
			toString(any(format)) AS any_format, any(columns) AS any_columns, sum(events) AS all_events,
			max(end) AS size, argMax(batch, (load, batch)) AS last_batch,
			argMin(appended, (load, batch)) AS is_appended, toString(argMin(zone, (load, batch))) AS first_zone,
			min(numbered) AS is_numbered, any(head) AS any_head
		FROM spans GROUP BY source ORDER BY min((load, batch)), last_name, source`)
	sources := map[uint64]*source{}
	for rank := range listed {
		listed[rank].rank, sources[listed[rank].ID] = rank, &listed[rank]
	}
	return sources, err
}

// pair names two sources in the order of loading.
type pair struct{ earlier, later *source }

func pairOf(a, b *source) pair {
	if a.rank < b.rank {
		return pair{a, b}
	}
	return pair{b, a}
}

func (p pair) sameName() bool { return p.earlier.Name == p.later.Name && p.later.Name != StandardInput }

// edge is a row of overlaps.
type edge struct {
	Earlier uint64 `ch:"earlier"`
	Later   uint64 `ch:"later"`
	Covered int64  `ch:"covered"`
}

// graph holds the pairs of sources whose equal rows are the same events.
type graph map[[2]uint64]edge

func keyOf(a, b uint64) [2]uint64 { return [2]uint64{min(a, b), max(a, b)} }

func (g graph) joins(a, b uint64) bool {
	_, found := g[keyOf(a, b)]
	return found
}

func readGraph(ctx context.Context, db *clickhouse.Database) (graph, error) {
	edges, err := clickhouse.Select[edge](ctx, db, "SELECT * FROM overlaps")
	g := graph{}
	for _, e := range edges {
		g[keyOf(e.Earlier, e.Later)] = e
	}
	return g, err
}

// save changes the stored graph into this one.
func (g graph) save(ctx context.Context, db *clickhouse.Database, stored graph) error {
	var gone string
	var added [][]any
	for key, e := range stored {
		if g[key] != e {
			gone += fmt.Sprintf("(%d, %d), ", e.Earlier, e.Later)
		}
	}
	for key, e := range g {
		if stored[key] != e {
			added = append(added, []any{e.Earlier, e.Later, e.Covered})
		}
	}
	if gone != "" {
		if err := db.Delete(ctx, "overlaps", "(earlier, later) IN ("+gone+"(0, 0))"); err != nil {
			return err
		}
	}
	return db.Insert(ctx, "overlaps (earlier, later, covered)", added...)
}
