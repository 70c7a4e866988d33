package derive

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

const sweepEvery = 20 * time.Second

// sweptAt holds when each series of each database was last swept by this process.
var sweptAt sync.Map

// Sweep deletes, now and then, the builds that were replaced so long ago that no report can still read them.
// It costs one small query when nothing was replaced. The caller holds the derivation's lock.
func (s Series) Sweep(ctx context.Context, p *store.Project) error {
	oldest, err := s.oldestInUse(ctx, p)
	if err != nil || oldest == 0 {
		return err
	}
	return s.SweepBefore(ctx, p, oldest)
}

// oldestInUse returns the earliest run that a report may still read, or 0 if there is nothing to sweep yet.
// Earlier manifests that name the same builds it deletes by itself.
func (s Series) oldestInUse(ctx context.Context, p *store.Project) (RunNumber, error) {
	key := p.DB.Name() + "." + s.Manifests
	if last, swept := sweptAt.Load(key); swept && time.Since(last.(time.Time)) < sweepEvery {
		return 0, nil
	}
	sweptAt.Store(key, time.Now())
	replaced := time.Now().Add(-p.Store.Config.ClickHouse.QueryTimeout.Duration)
	var oldest, older, different uint64
	err := p.DB.Scan(ctx, fmt.Sprintf(
		"SELECT max(run), count(), uniqExact(builds) FROM %s WHERE toUnixTimestamp64Milli(published) <= %d",
		s.Manifests, replaced.UnixMilli()), nil, &oldest, &older, &different)
	switch {
	case err != nil || older <= 1:
		return 0, err
	case different == 1:
		return 0, s.deleteManifests(ctx, p, RunNumber(oldest))
	}
	return RunNumber(oldest), nil
}

// SweepBefore deletes the builds that only manifests before a run name, and those that were never published.
func (s Series) SweepBefore(ctx context.Context, p *store.Project, oldest RunNumber) error {
	return s.sweep(ctx, p, oldest, math.MaxUint64)
}

// sweep is SweepBefore for the builds below a number. It also deletes the patches that came before every kept build
// of their day.
func (s Series) sweep(ctx context.Context, p *store.Project, oldest RunNumber, below uint64) error {
	var kept []uint64
	sql := fmt.Sprintf("SELECT arraySort(groupUniqArrayArray(builds)) FROM %s WHERE run >= %d", s.Manifests, oldest)
	if err := p.DB.Scan(ctx, sql, nil, &kept); err != nil {
		return err
	}
	days, earliest := []uint64{buildsPerRun}, []uint64{0} // no day, but lists may not be empty
	for _, build := range kept {
		if !slices.Contains(days, build%buildsPerRun) {
			days, earliest = append(days, build%buildsPerRun), append(earliest, build)
		}
	}
	unused := fmt.Sprintf(`if(build < %d, build < %d AND build NOT IN %s,
		build - %[1]d <= transform(toUInt32(build %% %[4]d), %s, %s, toUInt64(0)))`, uint64(firstPatch), below,
		clickhouse.NumberList(kept), buildsPerRun, clickhouse.NumberList(days), clickhouse.NumberList(earliest))
	for _, table := range schema.TablesThatAre(s.Tables) {
		if err := deleteBuilds(ctx, p, table, unused); err != nil {
			return err
		}
	}
	return s.deleteManifests(ctx, p, oldest)
}

func (s Series) deleteManifests(ctx context.Context, p *store.Project, before RunNumber) error {
	return p.DB.Exec(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE run < %d", s.Manifests, before))
}

// deleteBuilds never drops the patches' partition, to which a run may be adding.
func deleteBuilds(ctx context.Context, p *store.Project, table, unused string) error {
	partitions, err := clickhouse.Select[struct {
		ID    string `ch:"id"`
		Stays bool   `ch:"stays"`
	}](ctx, p.DB, fmt.Sprintf(`
		SELECT id, toBool(NOT min(%s AS unused) OR max(build) >= %d) AS stays
		FROM (SELECT DISTINCT _partition_id AS id, build FROM %s) GROUP BY id HAVING max(unused)`,
		unused, uint64(firstPatch), table))
	if err != nil {
		return err
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1})
	for _, partition := range partitions {
		statement := fmt.Sprintf("ALTER TABLE %s DROP PARTITION ID '%s'", table, partition.ID)
		if partition.Stays {
			statement = fmt.Sprintf("ALTER TABLE %s DELETE IN PARTITION ID '%s' WHERE %s", table, partition.ID, unused)
		}
		if err := p.DB.Alter(ctx, table, statement); err != nil {
			return err
		}
	}
	return nil
}
