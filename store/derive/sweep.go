package derive

import (
	"context"
	"fmt"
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
	key := p.DB.Name() + "." + s.Manifests
	if last, swept := sweptAt.Load(key); swept && time.Since(last.(time.Time)) < sweepEvery {
		return nil
	}
	sweptAt.Store(key, time.Now())
	replaced := time.Now().Add(-p.Store.Config.ClickHouse.QueryTimeout.Duration)
	var oldest, older uint64
	err := p.DB.Scan(ctx, fmt.Sprintf("SELECT max(run), count() FROM %s WHERE toUnixTimestamp64Milli(published) <= %d",
		s.Manifests, replaced.UnixMilli()), nil, &oldest, &older)
	if err != nil || older <= 1 {
		return err
	}
	return s.SweepBefore(ctx, p, RunNumber(oldest))
}

// SweepBefore deletes the builds that only manifests before a run name, and those that were never published.
func (s Series) SweepBefore(ctx context.Context, p *store.Project, oldest RunNumber) error {
	var kept []uint64
	sql := fmt.Sprintf("SELECT groupUniqArrayArray(builds) FROM %s WHERE run >= %d", s.Manifests, oldest)
	if err := p.DB.Scan(ctx, sql, nil, &kept); err != nil {
		return err
	}
	for _, table := range schema.TablesThatAre(s.Tables) {
		if err := deleteOtherBuilds(ctx, p, table, clickhouse.NumberList(kept)); err != nil {
			return err
		}
	}
	return p.DB.Exec(ctx, fmt.Sprintf("ALTER TABLE %s DELETE WHERE run < %d", s.Manifests, oldest))
}

func deleteOtherBuilds(ctx context.Context, p *store.Project, table, kept string) error {
	partitions, err := clickhouse.Select[struct {
		ID   string `ch:"id"`
		Kept uint64 `ch:"kept"`
	}](ctx, p.DB, fmt.Sprintf(`
		SELECT id, countIf(build IN %s) AS kept FROM (SELECT DISTINCT _partition_id AS id, build FROM %s)
		GROUP BY id HAVING kept < count()`, kept, table))
	if err != nil {
		return err
	}
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"mutations_sync": 1})
	for _, partition := range partitions {
		statement := fmt.Sprintf("ALTER TABLE %s DROP PARTITION ID '%s'", table, partition.ID)
		if partition.Kept > 0 {
			statement = fmt.Sprintf("ALTER TABLE %s DELETE IN PARTITION ID '%s' WHERE build NOT IN %s", table, partition.ID,
				kept)
		}
		if err := p.DB.Alter(ctx, table, statement); err != nil {
			return err
		}
	}
	return nil
}
