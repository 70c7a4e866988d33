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

// sweptAt holds when each database was last swept by this process.
var sweptAt sync.Map

func sweepSessions(ctx context.Context, p *store.Project) error {
	if last, swept := sweptAt.Load(p.DB.Name()); swept && time.Since(last.(time.Time)) < sweepEvery {
		return nil
	}
	sweptAt.Store(p.DB.Name(), time.Now())
	return sweepSessionsBefore(ctx, p, time.Now().Add(-p.Store.Config.ClickHouse.QueryTimeout.Duration))
}

// sweepSessionsBefore deletes the builds that were replaced before a time, and those that an
// interrupted run never published. It costs one small query when nothing was replaced.
// The caller holds the derivation's lock.
func sweepSessionsBefore(ctx context.Context, p *store.Project, replaced time.Time) error {
	var oldest, older uint64
	err := p.DB.Scan(ctx, fmt.Sprint("SELECT max(run), count() FROM session_manifests WHERE toUnixTimestamp64Milli(published) <= ",
		replaced.UnixMilli()), nil, &oldest, &older)
	if err != nil || older <= 1 {
		return err
	}
	var kept []uint64
	err = p.DB.Scan(ctx, fmt.Sprint("SELECT groupUniqArrayArray(builds) FROM session_manifests WHERE run >= ", oldest), nil, &kept)
	if err != nil {
		return err
	}
	for _, table := range schema.TablesThatAre(schema.BuiltByDay) {
		if err := deleteOtherBuilds(ctx, p, table, clickhouse.NumberList(kept)); err != nil {
			return err
		}
	}
	return p.DB.Alter(ctx, "session_manifests", fmt.Sprint("ALTER TABLE session_manifests DELETE WHERE run < ", oldest))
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
			statement = fmt.Sprintf("ALTER TABLE %s DELETE IN PARTITION ID '%s' WHERE build NOT IN %s", table, partition.ID, kept)
		}
		if err := p.DB.Alter(ctx, table, statement); err != nil {
			return err
		}
	}
	return nil
}
