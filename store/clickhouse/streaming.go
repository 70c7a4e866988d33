package clickhouse

import (
	"context"
	"time"
)

// LongestPause is how long the reader of a stream may leave it waiting.
const LongestPause = 10 * time.Minute

const streamTag = "footfall stream"

// Streaming marks queries whose reader sets the pace, and which may therefore hold their tables for hours.
func Streaming(ctx context.Context) context.Context {
	return WithSettings(ctx, Settings{"log_comment": streamTag, "send_timeout": int(LongestPause.Seconds())})
}

// DropTables removes tables that queries may still be reading, if they exist.
func (db *Database) DropTables(ctx context.Context, names ...string) error {
	sync, err := db.syncUnlessStreamed(ctx, db.name)
	for i := 0; i < len(names) && err == nil; i++ {
		err = db.Exec(ctx, "DROP TABLE IF EXISTS "+names[i]+sync)
	}
	return err
}

// syncUnlessStreamed ends a DROP. With SYNC the files are gone when it returns, but it waits for every reader, and
// all writers would wait with it. Without, the engine removes them some minutes later.
func (db *Database) syncUnlessStreamed(ctx context.Context, database string) (string, error) {
	var streams uint64
	err := db.Scan(ctx,
		"SELECT count() FROM system.processes WHERE current_database = @database AND Settings['log_comment'] = @tag",
		[]any{Named("database", database), Named("tag", streamTag)}, &streams)
	if streams > 0 {
		return "", err
	}
	return " SYNC", err
}
