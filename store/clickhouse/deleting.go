package clickhouse

import (
	"context"
	"regexp"
	"time"
)

// A deletion passes over a part that is being merged. When the merge ends, the table rests before it looks for more
// work, and for longer with each part that it has done. Whoever waits for a deletion therefore keeps waking the table.
const wakeEvery = 150 * time.Millisecond

var deletion = regexp.MustCompile(`^(?:DELETE FROM|ALTER TABLE) ([\w.]+) (?:WHERE|DELETE|APPLY DELETED)`)

// keepAwake wakes the table that a statement deletes from, if any, until stop is called.
func (db *Database) keepAwake(ctx context.Context, sql string) (stop func()) {
	match := deletion.FindStringSubmatch(sql)
	if match == nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(wakeEvery):
				_ = db.conn.Exec(ctx, "SYSTEM START MERGES "+match[1]) // without that right, deleting only takes longer
			}
		}
	}()
	return func() { close(done) }
}
