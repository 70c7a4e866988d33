package clickhouse

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
)

// TryRights does in a scratch database what projects need the ClickHouse user to be allowed.
func (s *Server) TryRights(ctx context.Context) (err error) {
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
