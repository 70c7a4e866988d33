package store

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const sweepEvery = 20 * time.Second

// sweptAt holds when each database was last swept by this process.
var sweptAt sync.Map

func (p *Project) sweepSessions(ctx context.Context) error {
	if last, swept := sweptAt.Load(p.DB.name); swept && time.Since(last.(time.Time)) < sweepEvery {
		return nil
	}
	sweptAt.Store(p.DB.name, time.Now())
	return p.sweepSessionsBefore(ctx, time.Now().Add(-p.Store.Config.ClickHouse.QueryTimeout.Duration))
}

// sweepSessionsBefore deletes the builds that were replaced before a time, and those that an
// interrupted run never published. It costs one small query when nothing was replaced.
// The caller holds the derivation's lock.
func (p *Project) sweepSessionsBefore(ctx context.Context, replaced time.Time) error {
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
	for _, table := range []string{"session_rows", "user_hours", "hour_sums", "event_sums"} {
		if err := p.deleteOtherBuilds(ctx, table, NumberList(kept)); err != nil {
			return err
		}
	}
	return p.DB.Exec(ctx, fmt.Sprint("ALTER TABLE session_manifests DELETE WHERE run < ", oldest))
}

func (p *Project) deleteOtherBuilds(ctx context.Context, table, kept string) error {
	partitions, err := Select[struct {
		ID   string `ch:"id"`
		Kept uint64 `ch:"kept"`
	}](ctx, p.DB, fmt.Sprintf(`
		SELECT id, countIf(build IN %s) AS kept FROM (SELECT DISTINCT _partition_id AS id, build FROM %s)
		GROUP BY id HAVING kept < count()`, kept, table))
	if err != nil {
		return err
	}
	ctx = WithSettings(ctx, Settings{"mutations_sync": 1})
	for _, partition := range partitions {
		statement := fmt.Sprintf("ALTER TABLE %s DROP PARTITION ID '%s'", table, partition.ID)
		if partition.Kept > 0 {
			statement = fmt.Sprintf("ALTER TABLE %s DELETE IN PARTITION ID '%s' WHERE build NOT IN %s", table, partition.ID, kept)
		}
		if err := p.DB.Exec(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
