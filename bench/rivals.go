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

	"footfall/bench/traffic"
	"footfall/config"
	"footfall/derivations"
	"footfall/report/adhoc"
	"footfall/store"
	"footfall/store/clickhouse"
)

//go:embed rivals
var rivalFiles embed.FS

// contender answers a question, and says how long that took.
type contender interface {
	ask(context.Context, question) (answer, time.Duration, error)
}

// schema is what the rivals' templates need to know for a load.
type schema struct {
	File, Staging      string
	Properties, Traits []traffic.Property
}

func (s dataSet) schema(file string) schema {
	return schema{File: file, Properties: s.properties, Traits: s.traits}
}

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
	settings.Data = folder
	settings.ClickHouse.EngineMemory, settings.ClickHouse.QueryMemory = 16e9, 15e9
	settings.ClickHouse.QueryTimeout.Duration = time.Hour
	s, err := store.Open(ctx, settings, derivations.All())
	return plainClickHouse{s}, err
}

// load times the insert alone, and then resolves the users and merges the table.
func (c plainClickHouse) load(ctx context.Context, s schema) (l loaded, err error) {
	run := func(name string) error {
		for statement := range strings.SplitSeq(rivalSQL("clickhouse", name, s), ";") {
			if err := c.Catalog.Exec(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	}
	start := time.Now()
	if err := run("load"); err != nil {
		return l, err
	}
	l.Elapsed = time.Since(start)
	return l, run("prepare")
}

func (c plainClickHouse) ask(ctx context.Context, q question) (answer, time.Duration, error) {
	start := time.Now()
	table, err := adhoc.Run(ctx, &store.Project{DB: c.Catalog, Location: time.UTC}, rivalSQL("clickhouse", q.Report, q))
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
func bytesOnDisk(ctx context.Context, db *clickhouse.Database) (bytes uint64, err error) {
	err = db.Scan(ctx, "SELECT sum(bytes_on_disk) FROM system.parts WHERE active AND database = currentDatabase()", nil, &bytes)
	return bytes, err
}

// duckDB runs in Node, and is timed without the conversion of its rows.
type duckDB struct {
	file    string
	process *exec.Cmd
	queries io.WriteCloser
	answers *json.Decoder
}

func openDuckDB(ctx context.Context, folder string) (*duckDB, error) {
	file := filepath.Join(folder, "rival.duckdb")
	process := exec.CommandContext(ctx, "node", "bench/duckdb/run.js", file)
	process.Stderr = os.Stderr
	queries, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	return &duckDB{file, process, queries, json.NewDecoder(answers)}, errors.Join(inErr, outErr, process.Start())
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

// load times the reading of the file alone. Events whose users have to be resolved go through a database of
// their own, which leaves no free blocks in the one that is measured.
func (d *duckDB) load(s schema) (l loaded, err error) {
	s.Staging = filepath.Join(filepath.Dir(d.file), "staging.duckdb")
	if _, l.Elapsed, err = d.run(rivalSQL("duckdb", "load", s)); err != nil || s.Traits == nil {
		return l, err
	}
	_, _, err = d.run(rivalSQL("duckdb", "resolve", s))
	return l, errors.Join(err, os.Remove(s.Staging))
}

func (d *duckDB) diskUse() (uint64, error) {
	info, err := os.Stat(d.file)
	if err != nil {
		return 0, err
	}
	return uint64(info.Size()), nil
}

func (d *duckDB) ask(_ context.Context, q question) (answer, time.Duration, error) {
	rows, elapsed, err := d.run(rivalSQL("duckdb", q.Report, q))
	return func() ([]string, error) { return canonical(rows), nil }, elapsed, err
}

func (d *duckDB) Close() error { return errors.Join(d.queries.Close(), d.process.Wait()) }
