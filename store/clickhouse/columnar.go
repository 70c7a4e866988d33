package clickhouse

import (
	"context"
	"fmt"
	"maps"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/stream"
)

// Columnar runs a query through ch-go, the layer below clickhouse-go, which moves whole columns
// without touching each value. Like Each, it tries a read again if the connection breaks before the first row.
func (db *Database) Columnar(ctx context.Context, query ch.Query) error {
	settings := maps.Clone(db.options.Settings)
	inherited, _ := ctx.Value(settingsKey{}).(Settings)
	maps.Copy(settings, inherited)
	for name, value := range settings {
		query.Settings = append(query.Settings, ch.Setting{Key: name, Value: fmt.Sprint(value)})
	}
	query.Body = db.global(query.Body)
	if query.OnResult == nil {
		// This may be a write, which cannot be repeated, so it gets a connection that is known to be alive.
		defer db.cache.Writing()()
		client, err := db.dial(ctx)
		if err == nil {
			defer client.Close()
			err = client.Do(ctx, query)
		}
		return explain(ctx, err)
	}
	started, onResult := false, query.OnResult
	query.OnResult = func(ctx context.Context, block proto.Block) error {
		started = started || block.Rows > 0
		return stream.Safely(func() error { return onResult(ctx, block) }) // ch-go calls from a goroutine of its own
	}
	return retryUntilStarted(ctx, &started, func() error { return db.read(ctx, query) })
}

// read reuses connections, since opening one takes as long as a small report.
func (db *Database) read(ctx context.Context, query ch.Query) (err error) {
	var client *ch.Client
	select {
	case client = <-db.idle:
	default:
		if client, err = db.dial(ctx); err != nil {
			return err
		}
	}
	if err = client.Do(ctx, query); err == nil && !client.IsClosed() {
		select {
		case db.idle <- client:
			return nil
		default:
		}
	}
	_ = client.Close()
	if IsUnavailable(err) { // the others are as dead
		db.closeIdle()
	}
	return err
}

func (db *Database) dial(ctx context.Context) (*ch.Client, error) {
	conn, err := db.options.DialContext(ctx, db.options.Addr[0])
	if err != nil {
		return nil, err
	}
	client, err := ch.Connect(ctx, conn, ch.Options{Database: db.name, User: db.options.Auth.Username,
		Password: db.options.Auth.Password})
	if err != nil {
		_ = conn.Close()
	}
	return client, err
}

func (db *Database) closeIdle() {
	for {
		select {
		case client := <-db.idle:
			_ = client.Close()
		default:
			return
		}
	}
}
