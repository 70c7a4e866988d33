package store

import (
	"context"
	"time"

	"footfall/store/clickhouse"
)

// Interrupted reports whether a writer has died and left a change half made. The next Write undoes it.
func (p *Project) Interrupted(ctx context.Context) (open bool, err error) {
	// If a living writer holds the lock, it began by recovering.
	_, err = p.Store.LockedWithin(ctx, 100*time.Millisecond, p.DB.Name(), func() error {
		latest, err := p.lastEntry(ctx)
		open = !latest.Closed
		return err
	})
	return open, err
}

// Totals are the sizes of a project.
type Totals struct {
	Events, Bytes, Parts uint64
	// Lines and Rejected count what loads have read from files.
	Lines, Rejected int64
	// LastChange is the time of the latest journal entry, by its writer's clock.
	LastChange time.Time
}

// Totals reads only small tables.
func (p *Project) Totals(ctx context.Context) (t Totals, err error) {
	err = p.DB.Scan(ctx, `
		SELECT (SELECT count() FROM events), (SELECT sum(lines) FROM spans), (SELECT sum(rejected) FROM spans),
			fromUnixTimestamp64Micro(toInt64((SELECT max(number) FROM journal)))`,
		nil, &t.Events, &t.Lines, &t.Rejected, &t.LastChange)
	if err != nil {
		return t, err
	}
	err = p.DB.Everywhere(func(holder *clickhouse.Database) error {
		var bytes, parts uint64
		err := holder.Scan(ctx,
			"SELECT sum(bytes_on_disk), count() FROM system.parts WHERE database = currentDatabase() AND active",
			nil, &bytes, &parts)
		t.Bytes, t.Parts = t.Bytes+bytes, t.Parts+parts
		return err
	})
	return t, err
}
