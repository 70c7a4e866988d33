package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"footfall/config"
	"footfall/report"
	"footfall/store"
)

//go:embed rivals
var rivalFiles embed.FS

// contender answers a question, and says how long that took.
type contender interface {
	ask(context.Context, question) (answer, time.Duration, error)
}

// answer gives canonical rows. It waits until the timing is over, since making them keeps a processor busy.
type answer func() ([]string, error)

func rivalSQL(engine, name string, data any) string {
	var sql strings.Builder
	queries := template.Must(template.ParseFS(rivalFiles, "rivals/common.sql", "rivals/"+engine+".sql"))
	if err := queries.ExecuteTemplate(&sql, name, data); err != nil {
		panic(err)
	}
	return strings.TrimSpace(sql.String())
}

// plainClickHouse is the same engine as Footfall's, in a process of its own and with memory to spare.
type plainClickHouse struct{ *store.Store }

func openClickHouse(ctx context.Context, folder string) (plainClickHouse, error) {
	settings := config.Default()
	settings.Data = filepath.Join(folder, "rival-clickhouse")
	settings.ClickHouse.EngineMemory, settings.ClickHouse.QueryMemory = 16e9, 15e9
	s, err := store.Open(ctx, settings)
	return plainClickHouse{s}, err
}

// load returns the time of the insert alone, and then merges the table.
func (c plainClickHouse) load(ctx context.Context, path string) (time.Duration, error) {
	if err := c.Catalog.Exec(ctx, rivalSQL("clickhouse", "create", nil)); err != nil {
		return 0, err
	}
	start := time.Now()
	if err := c.Catalog.Exec(ctx, rivalSQL("clickhouse", "load", path)); err != nil {
		return 0, err
	}
	return time.Since(start), c.Catalog.Exec(ctx, "OPTIMIZE TABLE e FINAL")
}

func (c plainClickHouse) ask(ctx context.Context, q question) (answer, time.Duration, error) {
	start := time.Now()
	table, err := report.AdHoc(ctx, &store.Project{DB: c.Catalog, Location: time.UTC}, rivalSQL("clickhouse", q.Report, q))
	return func() (lines []string, _ error) {
		for _, row := range table.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = table.Columns[i].Format(cell)
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		return canonical(lines), nil
	}, time.Since(start), err
}

// bytesOnDisk adds up the active parts of all the tables of a database.
func bytesOnDisk(ctx context.Context, db *store.Database) (bytes uint64, err error) {
	err = db.Scan(ctx, "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase()", nil, &bytes)
	return bytes, err
}

// duckDB runs in Node, and is timed without the conversion of its rows.
type duckDB struct {
	process *exec.Cmd
	queries io.WriteCloser
	answers *json.Decoder
}

func openDuckDB(ctx context.Context, folder string) (*duckDB, error) {
	process := exec.CommandContext(ctx, "node", "bench/duckdb/run.js", filepath.Join(folder, "rival.duckdb"))
	process.Stderr = os.Stderr
	queries, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	return &duckDB{process, queries, json.NewDecoder(answers)}, errors.Join(inErr, outErr, process.Start())
}

func (d *duckDB) run(sql string) ([]string, time.Duration, error) {
	var answer struct {
		Seconds float64
		Rows    []string
		Error   string
	}
	if err := errors.Join(json.NewEncoder(d.queries).Encode(sql), d.answers.Decode(&answer)); err != nil {
		return nil, 0, err
	}
	if answer.Error != "" {
		return nil, 0, errors.New(answer.Error)
	}
	return answer.Rows, time.Duration(answer.Seconds * float64(time.Second)), nil
}

func (d *duckDB) ask(_ context.Context, q question) (answer, time.Duration, error) {
	rows, elapsed, err := d.run(rivalSQL("duckdb", q.Report, q))
	return func() ([]string, error) { return canonical(rows), nil }, elapsed, err
}

func (d *duckDB) Close() error { return errors.Join(d.queries.Close(), d.process.Wait()) }
