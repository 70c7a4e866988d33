package clickhouse

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Database is a connection pool in which table names need no prefix.
// Values are bound by name: "@id" in the SQL and Named("id", value) among the arguments.
type Database struct {
	// PropertyCache is emptied only by changes to the layout and types of properties, so live events leave it alone.
	PropertyCache Cache
	// Moves and Purges keep nothing. Their stamps change before visitors' events are copied to other owners, and when
	// personal data is removed.
	Moves, Purges Cache

	name    string
	server  *Server
	conn    driver.Conn
	options clickhouse.Options
	cache   Cache
	// idle holds the connections that Columnar can read through again.
	idle chan *ch.Client

	// Both are nil unless the database is spread over a cluster.
	cluster *cluster
	shards  []*Database
}

// Settings are ClickHouse settings for a query.
type Settings = clickhouse.Settings

// Row is the current row of a result.
type Row = driver.Rows

type settingsKey struct{}

// WithSettings adds settings to every query made under the returned context.
func WithSettings(ctx context.Context, settings Settings) context.Context {
	merged := maps.Clone(settings)
	inherited, _ := ctx.Value(settingsKey{}).(Settings)
	for name, value := range inherited {
		if _, replaced := merged[name]; !replaced {
			merged[name] = value
		}
	}
	return clickhouse.Context(context.WithValue(ctx, settingsKey{}, merged), clickhouse.WithSettings(merged))
}

func (s *Server) connect(name string) (*Database, error) { return s.connectWith(s.options, name) }

func (s *Server) connectWith(options clickhouse.Options, name string) (*Database, error) {
	memory := uint64(s.Config.ClickHouse.QueryMemory)
	options.Auth.Database = name
	options.MaxOpenConns, options.MaxIdleConns = 64, 8
	options.ReadTimeout = 24 * time.Hour // callers set deadlines; a merge or a repair may be silent for long
	options.Settings = Settings{
		"max_memory_usage":                   memory,
		"max_bytes_before_external_group_by": memory / 3,
		"max_bytes_before_external_sort":     memory / 3,
		"max_query_size":                     64 << 20,
		"max_ast_elements":                   5_000_000,
		"max_partitions_per_insert_block":    0,
		"async_insert":                       0,
		"insert_deduplicate":                 0,
		// By default nothing above 50 GB can be dropped, as a backup's copy, an old build or a project must be.
		"max_table_size_to_drop": 0, "max_partition_size_to_drop": 0,
		// Compiling takes longer than most reports do.
		"compile_expressions": 0, "compile_aggregate_expressions": 0, "compile_sort_description": 0,
		// Every sorting key here fixes its row's partition.
		"do_not_merge_across_partitions_select_final": 1,
	}
	maps.Copy(options.Settings, s.options.Settings)
	if s.Config.ClickHouse.Cluster != "" {
		maps.Copy(options.Settings, clusterSettings)
	}
	conn, err := clickhouse.Open(&options)
	return &Database{
		name: name, server: s, conn: conn, options: options,
		idle:          make(chan *ch.Client, options.MaxIdleConns),
		cache:         Cache{stampFile: s.stampFile(name)},
		PropertyCache: Cache{stampFile: s.lockPath(name + ".properties-changed")},
		Moves:         Cache{stampFile: s.lockPath(name + ".moved")},
		Purges:        Cache{stampFile: s.lockPath(name + ".purged")},
	}, err
}

func (db *Database) close() error {
	db.closeIdle()
	return errors.Join(db.conn.Close(), closeAll(db.shards))
}

func closeAll(pools []*Database) (err error) {
	for _, db := range pools {
		err = errors.Join(err, db.close())
	}
	return err
}

// Name is the database's name in ClickHouse.
func (db *Database) Name() string { return db.name }

// Exec runs a statement. On a cluster it runs on the entry server, which passes on only reads and inserts:
// any other change to a table that may be sharded goes through Alter.
func (db *Database) Exec(ctx context.Context, sql string, args ...any) error {
	defer db.cache.Writing()()
	defer db.keepAwake(ctx, sql)()
	if strings.HasPrefix(strings.TrimSpace(sql), "INSERT") {
		sql = db.global(sql)
	}
	return explain(ctx, db.conn.Exec(ctx, sql, args...))
}

// Each calls visit for every row of a query. If the connection breaks before the first row, the query
// is tried again, so that a restart of the engine goes unnoticed.
func (db *Database) Each(ctx context.Context, sql string, args []any, visit func(Row) error) error {
	started := false
	return retryUntilStarted(ctx, &started, func() error {
		rows, err := db.conn.Query(ctx, db.global(sql), args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			started = true
			if err := visit(rows); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// retryUntilStarted repeats an attempt that found the database away, unless rows have already arrived.
func retryUntilStarted(ctx context.Context, started *bool, attempt func() error) error {
	err := attempt()
	// A dying engine may still accept the second connection.
	for _, pause := range []time.Duration{0, 250 * time.Millisecond} {
		if !*started && ctx.Err() == nil && IsUnavailable(err) {
			time.Sleep(pause)
			err = attempt()
		}
	}
	return explain(ctx, err)
}

// Scan reads the row of a one-row query. Without a row it leaves the targets as they are.
func (db *Database) Scan(ctx context.Context, sql string, args []any, targets ...any) error {
	return db.Each(ctx, sql, args, func(row Row) error { return row.Scan(targets...) })
}

// Select reads a query's rows into structs, whose fields carry `ch:"column"` tags.
func Select[T any](ctx context.Context, db *Database, sql string, args ...any) ([]T, error) {
	var all []T
	err := db.Each(ctx, sql, args, func(row Row) error {
		all = append(all, *new(T))
		return row.ScanStruct(&all[len(all)-1])
	})
	return all, err
}

// Insert writes rows, each holding the values of the columns in target, such as "journal (number, closed)".
func (db *Database) Insert(ctx context.Context, target string, rows ...[]any) error {
	if len(rows) == 0 {
		return nil
	}
	defer db.cache.Writing()()
	batch, err := db.conn.PrepareBatch(ctx, "INSERT INTO "+target)
	if err != nil {
		return explain(ctx, err)
	}
	defer batch.Close()
	for _, row := range rows {
		if err := batch.Append(row...); err != nil {
			return err
		}
	}
	return explain(ctx, batch.Send())
}

// Query starts a query whose columns are not known beforehand. The caller closes the result.
func (db *Database) Query(ctx context.Context, sql string) (Row, error) {
	// Otherwise a star would leave out props.
	rows, err := db.conn.Query(WithSettings(ctx, Settings{"asterisk_include_alias_columns": 1}), sql)
	return rows, explain(ctx, err)
}
