package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
)

// Database is a connection pool in which table names need no prefix.
// Values are bound by name: "@id" in the SQL and clickhouse.Named("id", value) among the arguments.
type Database struct {
	name     string
	conn     driver.Conn
	options  clickhouse.Options
	recalled recollections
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

func (s *Store) connect(name string) (*Database, error) { return s.connectWith(s.options, name) }

func (s *Store) connectWith(options clickhouse.Options, name string) (*Database, error) {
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
	stampFile := filepath.Join(s.Config.Data, "locks", name+".written")
	return &Database{
		name: name, conn: conn, options: options, recalled: recollections{stampFile: stampFile}, idle: make(chan *ch.Client, options.MaxIdleConns),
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

// Exec runs a statement. On a cluster, one that changes a sharded table or ends queries reaches every shard.
func (db *Database) Exec(ctx context.Context, sql string, args ...any) error {
	defer db.recalled.writing()()
	if db.shards != nil {
		return db.route(ctx, sql, args)
	}
	return db.execHere(ctx, sql, args)
}

func (db *Database) execHere(ctx context.Context, sql string, args []any) error {
	return explain(ctx, db.conn.Exec(ctx, sql, args...))
}

// Each calls visit for every row of a query. If the connection breaks before the first row, the query
// is tried again, so that a restart of the engine goes unnoticed.
func (db *Database) Each(ctx context.Context, sql string, args []any, visit func(Row) error) error {
	started := false
	return persist(ctx, &started, func() error {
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

func persist(ctx context.Context, started *bool, attempt func() error) error {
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
	defer db.recalled.writing()()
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

// ClickHouse's error codes.
const (
	codeUnknownTable    = 60
	codeUnknownDatabase = 81
	codeTimeout         = 159
	codeNetwork         = 210
	codeAborted         = 236
	codeMemoryLimit     = 241
	codeShardAway       = 279
	codeCancelled       = 394
)

// ErrMemoryLimit says that a query needed more memory than it may take.
var ErrMemoryLimit = errors.New("the query needs more memory than clickhouse.query_memory allows")

// explain replaces the driver's account of a deadline, which is an i/o timeout, by the real cause.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	deadline, limited := ctx.Deadline()
	if errorCode(err) == codeTimeout || limited && !time.Now().Before(deadline) {
		return context.DeadlineExceeded
	}
	if errorCode(err) == codeMemoryLimit {
		return fmt.Errorf("%w: %w", ErrMemoryLimit, err)
	}
	if isDiskFull(err) {
		return ErrDiskFull
	}
	return cmp.Or(ctx.Err(), err)
}

func errorCode(err error) int {
	if exception, ok := errors.AsType[*clickhouse.Exception](err); ok {
		return int(exception.Code)
	}
	if exception, ok := ch.AsException(err); ok {
		return int(exception.Code)
	}
	return 0
}

// IsUnavailable reports whether err means that the database is away, so that trying again may work.
func IsUnavailable(err error) bool {
	if code := errorCode(err); code != 0 {
		return code == codeNetwork || code == codeAborted || code == codeCancelled || code == codeShardAway
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}
