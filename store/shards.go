package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/golang-migrate/migrate/v4/database"
)

// On a cluster, the tables in shardedTables and their materialized views lie in a sibling database on every
// shard. The project's own database, on the entry server, has Distributed tables under the same names and
// all other tables. Queries and inserts therefore need to know nothing of shards.
const shardSuffix = "_shard"

var (
	shardedTables = []string{"events", "activity", "user_days", "first_events", "day_masks", "session_rows", "user_hours"}

	// changedTable finds the subject of a statement that a Distributed table would not pass on.
	changedTable = regexp.MustCompile(
		`^(?:\s|--.*)*(?:DELETE FROM|(?:ALTER|OPTIMIZE|TRUNCATE|CREATE|DROP) (?:TABLE|VIEW|MATERIALIZED VIEW))(?: IF(?: NOT)? EXISTS)? (\w+)`)

	inSubquery = regexp.MustCompile(`\b(?:NOT )?IN \([\s(]*(?:SELECT|WITH)\b`)
)

// shardedSubject returns the sharded table, or view NAME_view of one, that a statement changes, if any.
func shardedSubject(sql string) string {
	if match := changedTable.FindStringSubmatch(sql); match != nil && slices.Contains(shardedTables, strings.TrimSuffix(match[1], "_view")) {
		return match[1]
	}
	return ""
}

// global has each IN (SELECT ...) answered on the entry server. The settings that should do so miss
// unions and conditions outside WHERE.
func (db *Database) global(sql string) string {
	if db.shards == nil {
		return sql
	}
	return inSubquery.ReplaceAllString(sql, "GLOBAL $0")
}

// route runs a statement on the servers that it concerns. It fails unless all of them carry it out.
func (db *Database) route(ctx context.Context, sql string, args []any) error {
	switch {
	case strings.HasPrefix(sql, "KILL QUERY"):
		// The entry server comes first, so that it starts nothing more on the shards.
		if err := db.execHere(ctx, sql, args); err != nil {
			return err
		}
	case strings.HasPrefix(strings.TrimSpace(sql), "INSERT"):
		return db.execHere(ctx, db.global(sql), args)
	case shardedSubject(sql) == "":
		return db.execHere(ctx, sql, args)
	}
	if err := db.cluster.checkUnchanged(ctx); err != nil {
		return err
	}
	sql, err := db.inlineSets(ctx, sql)
	if err != nil {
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
	err := db.Scan(ctx, `SELECT arrayStringConcat(groupUniqArray(replaceRegexpOne(toString(tuple(*)), '^\\((\\d+),{0,1}\\)$', '\\1')), ',')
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

// everywhere does work in each database that holds some of the rows, one after the other. Whatever reads
// system.parts goes through here.
func (db *Database) everywhere(work func(*Database) error) error {
	for _, holder := range append([]*Database{db}, db.shards...) {
		if err := work(holder); err != nil {
			return err
		}
	}
	return nil
}

// expose makes the Distributed table, with the columns that the shards' table has now.
func (db *Database) expose(ctx context.Context, table string) error {
	var columns string
	err := db.shards[0].Scan(ctx, `
		SELECT arrayStringConcat(groupArray(concatWithSeparator(' ', name, type, default_kind, default_expression)), ', ')
		FROM system.columns WHERE database = currentDatabase() AND table = ?`, []any{table}, &columns)
	if err != nil {
		return err
	}
	return db.Exec(ctx, fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s) ENGINE = Distributed(?, ?, ?, user) COMMENT ?", table, columns),
		db.cluster.name, db.shards[0].name, table, db.cluster.layout())
}

// cloneTable makes a copy that shares the files of a table in a database with the same shards.
func (db *Database) cloneTable(ctx context.Context, from *Database, table string) error {
	const clone = "CREATE TABLE %s CLONE AS %s.%[1]s"
	if from.shards == nil || !slices.Contains(shardedTables, table) {
		return db.Exec(ctx, fmt.Sprintf(clone, table, from.name))
	}
	if err := db.Exec(ctx, fmt.Sprintf(clone, table, from.name+shardSuffix)); err != nil {
		return err
	}
	return db.expose(ctx, table)
}

// shardedTarget routes each statement of a migration. The version is recorded on the entry server alone,
// so a migration that a shard has missed runs again everywhere.
type shardedTarget struct {
	database.Driver
	db *Database
}

func (t shardedTarget) Run(migration io.Reader) error {
	text, err := io.ReadAll(migration)
	if err != nil {
		return err
	}
	ctx := context.Background()
	for statement := range strings.SplitSeq(strings.TrimRight(string(text), "; \n"), ";") {
		err := t.db.Exec(ctx, statement)
		if table := shardedSubject(statement); err == nil && slices.Contains(shardedTables, table) {
			err = t.db.expose(ctx, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
