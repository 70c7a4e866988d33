package clickhouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"footfall/store/schema"
)

// On a cluster, the tables and views that have a ShardKey lie in a sibling database on every
// shard. The project's own database, on the entry server, has Distributed tables under the same names and
// all other tables. Queries and inserts therefore need to know nothing of shards.
const shardSuffix = "_shard"

var inSubquery = regexp.MustCompile(`\b(?:NOT )?IN \([\s(]*(?:SELECT|WITH)\b`)

// Sharded reports whether the database is spread over a cluster.
func (db *Database) Sharded() bool { return db.shards != nil }

// shardKey is empty unless the table lies on the shards.
func (db *Database) shardKey(table string) string {
	if db.shards == nil {
		return ""
	}
	declared, _ := schema.Find(table)
	return declared.ShardKey
}

// global has each IN (SELECT ...) answered on the entry server. The settings that should do so miss
// unions and conditions outside WHERE.
func (db *Database) global(sql string) string {
	if db.shards == nil {
		return sql
	}
	return inSubquery.ReplaceAllString(sql, "GLOBAL $0")
}

// Alter runs a statement that changes a table, other than an insert, on every server that holds its rows.
// It fails unless all of them carry it out.
func (db *Database) Alter(ctx context.Context, table, sql string, args ...any) error {
	if db.shardKey(table) == "" {
		return db.Exec(ctx, sql, args...)
	}
	defer db.cache.Writing()()
	sql, err := db.inlineSets(ctx, sql)
	if err != nil {
		return err
	}
	return db.execOnShards(ctx, sql, args...)
}

// Define is Alter for a statement that creates a table or changes its columns.
func (db *Database) Define(ctx context.Context, table, sql string, args ...any) error {
	if err := db.Alter(ctx, table, sql, args...); err != nil {
		return err
	}
	if declared, _ := schema.Find(table); db.shardKey(table) == "" || declared.Is(schema.View) {
		return nil
	}
	return db.distribute(ctx, table)
}

// Delete hides the rows of a table that meet a condition. They leave the files when those are next merged.
func (db *Database) Delete(ctx context.Context, table, condition string, args ...any) error {
	return db.Alter(ctx, table, "DELETE FROM "+table+" WHERE "+condition, args...)
}

// KillTagged ends the queries that have a tag as their log_comment, and waits for them.
func (db *Database) KillTagged(ctx context.Context, tag string) error {
	const kill = "KILL QUERY WHERE Settings['log_comment'] = @tag SYNC"
	// The entry server comes first, so that it starts nothing more on the shards.
	if err := db.Exec(ctx, kill, Named("tag", tag)); err != nil || db.shards == nil {
		return err
	}
	return db.execOnShards(ctx, kill, Named("tag", tag))
}

func (db *Database) execOnShards(ctx context.Context, sql string, args ...any) error {
	if err := db.cluster.checkUnchanged(ctx); err != nil {
		return err
	}
	return execOnEach(ctx, db.shards, sql, args...)
}

// inlineSets replaces each IN (SELECT ...) by its values, because a shard cannot read the small tables.
// Such a subquery must hold no bound value, and no bracket within quotes.
func (db *Database) inlineSets(ctx context.Context, sql string) (string, error) {
	before, after, found := strings.Cut(sql, " IN (SELECT ")
	if !found {
		return sql, nil
	}
	depth := 1
	end := strings.IndexFunc(after, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth == 0
	})
	if end < 0 {
		return "", errors.New("a subquery has no end")
	}
	var values string
	err := db.Scan(ctx, `SELECT arrayStringConcat(groupUniqArray(replaceRegexpOne(toString(tuple(*)),
		'^\\((\\d+),{0,1}\\)$', '\\1')), ',')
		FROM (SELECT `+after[:end]+")", nil, &values)
	if err != nil {
		return "", err
	}
	rest, err := db.inlineSets(ctx, after[end+1:])
	return before + " IN (" + cmp.Or(values, "NULL") + ")" + rest, err // NULL is the empty set of any width
}

// onEach works on all shards at once, and names those that failed.
func onEach(shards []*Database, work func(index int, shard *Database) error) error {
	failures := make([]error, len(shards))
	var running sync.WaitGroup
	for i, shard := range shards {
		running.Go(func() {
			if err := work(i, shard); err != nil {
				failures[i] = fmt.Errorf("%s (%s): %w", shardLabel(i), shard.options.Addr[0], err)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func execOnEach(ctx context.Context, shards []*Database, sql string, args ...any) error {
	return onEach(shards, func(_ int, shard *Database) error { return shard.Exec(ctx, sql, args...) })
}

// Everywhere does work in each database that holds some of the rows, one after the other. Whatever reads
// system.parts goes through here.
func (db *Database) Everywhere(work func(*Database) error) error {
	for _, holder := range append([]*Database{db}, db.shards...) {
		if err := work(holder); err != nil {
			return err
		}
	}
	return nil
}

// distribute makes the Distributed table, with the columns that the shards' table has now.
func (db *Database) distribute(ctx context.Context, table string) error {
	var columns string
	err := db.shards[0].Scan(ctx, `
		SELECT arrayStringConcat(groupArray(concatWithSeparator(' ', name, type, default_kind, default_expression)), ', ')
		FROM system.columns WHERE database = currentDatabase() AND table = ?`, []any{table}, &columns)
	if err != nil {
		return err
	}
	create := fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s) ENGINE = Distributed(?, ?, ?, %s) COMMENT ?",
		table, columns, db.shardKey(table))
	return db.Exec(ctx, create, db.cluster.name, db.shards[0].name, table, db.cluster.layout())
}
