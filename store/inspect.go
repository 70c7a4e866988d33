package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"
)

// Query starts a query whose columns are not known beforehand. The caller closes the result.
func (db *Database) Query(ctx context.Context, sql string) (Row, error) {
	rows, err := db.conn.Query(ctx, sql)
	return rows, explain(ctx, err)
}

// IsDenied reports whether err means that the ClickHouse user lacks a right.
func IsDenied(err error) bool {
	const codeAccessDenied = 497
	return errorCode(err) == codeAccessDenied
}

// TryRights does in a scratch database what projects need the ClickHouse user to be allowed.
func (s *Store) TryRights(ctx context.Context) (err error) {
	name := s.Catalog.name + "_trial_" + rand.Text()[:8]
	if err := s.createDatabase(ctx, name); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, s.Catalog.Exec(context.WithoutCancel(ctx), "DROP DATABASE "+name+" SYNC"))
	}()
	for _, statement := range []string{
		"CREATE TABLE %s.t (n UInt8) ENGINE = MergeTree ORDER BY n",
		"CREATE VIEW %[1]s.v AS SELECT n FROM %[1]s.t",
		"INSERT INTO %s.t SELECT 1",
		"DELETE FROM %s.t WHERE n = 1",
		"OPTIMIZE TABLE %s.t",
		"SELECT rows FROM system.parts WHERE database = '%s'",
		"KILL QUERY WHERE query_id = '%s'",
	} {
		if err := s.Catalog.Exec(ctx, fmt.Sprintf(statement, name)); err != nil {
			return err
		}
	}
	return nil
}

// Interrupted reports whether a writer has died and left a change half made. The next Write undoes it.
func (p *Project) Interrupted(ctx context.Context) (open bool, err error) {
	patience, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	err = p.Store.Locked(patience, p.DB.name, func() error {
		return p.DB.Scan(ctx, "SELECT toBool(NOT max(closed)) FROM journal GROUP BY number ORDER BY number DESC LIMIT 1", nil, &open)
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return false, nil // a living writer holds the lock, and began by recovering
	}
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
	err = p.DB.everywhere(func(holder *Database) error {
		var bytes, parts uint64
		err := holder.Scan(ctx, "SELECT sum(bytes_on_disk), count() FROM system.parts WHERE database = currentDatabase() AND active", nil, &bytes, &parts)
		t.Bytes, t.Parts = t.Bytes+bytes, t.Parts+parts
		return err
	})
	return t, err
}
