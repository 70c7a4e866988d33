package derive

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// mergeJob takes no derivation's lock, so that no load waits for it.
var mergeJob = store.Job{
	Name: "merges", Pause: time.Minute, IdlePause: idlePause,
	Work: func(ctx context.Context, p *store.Project) error {
		if err := MergeBuilds(ctx, p.DB, time.Minute); !clickhouse.IsUnavailable(err) { // as when its build is swept
			return err
		}
		return nil
	},
}

// MergeViews leaves one part in each partition of the views, so that reading them needs no merging.
func MergeViews(ctx context.Context, db *clickhouse.Database) error {
	return mergePartitions(ctx, db, schema.TablesThatAre(schema.MergedAfterLoad), 0, 2)
}

// MergeBuilds leaves one part in each partition of the built tables that has been quiet for a while. A large build
// is written as many parts, and a report about a rare event spends most of its time opening them.
func MergeBuilds(ctx context.Context, db *clickhouse.Database, quiet time.Duration) error {
	built := slices.Concat(
		schema.TablesThatAre(schema.BuiltWithSessions), schema.TablesThatAre(schema.BuiltWithProperties))
	return mergePartitions(ctx, db, built, quiet, 1)
}

// mergePartitions skips a partition that grew by little, where the rewrite would cost more than it saves.
// Each merge keeps one processor busy.
func mergePartitions(
	ctx context.Context, db *clickhouse.Database, tables []string, quiet time.Duration, atOnce int,
) error {
	return db.Everywhere(func(holder *clickhouse.Database) error {
		partitions, err := clickhouse.Select[struct {
			Table string `ch:"table"`
			ID    string `ch:"partition_id"`
		}](ctx, holder, `
			SELECT table, partition_id FROM system.parts
			WHERE database = currentDatabase() AND active AND has(@tables, table) GROUP BY table, partition_id
			HAVING sum(rows) > 20000 AND sum(rows) > 1.01 * max(rows) AND max(modification_time) <= now() - @quiet`,
			clickhouse.Named("tables", tables), clickhouse.Named("quiet", int(quiet.Seconds())))
		if err != nil {
			return err
		}
		var merges errgroup.Group
		merges.SetLimit(atOnce)
		for _, partition := range partitions {
			merges.Go(func() error {
				return holder.Exec(ctx, fmt.Sprintf("OPTIMIZE TABLE %s PARTITION ID '%s' FINAL", partition.Table, partition.ID))
			})
		}
		return merges.Wait()
	})
}
