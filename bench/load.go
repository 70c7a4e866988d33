package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"

	"github.com/dustin/go-humanize"
)

// The engines' places in the work folder.
const (
	footfallData   = "footfall"
	clickHouseData = "rival-clickhouse"
	duckDBData     = "rival-duckdb"
)

// loaded describes a finished load. It is kept beside the engine's data, which later runs then reuse.
type loaded struct {
	Elapsed time.Duration
	// Memory adds up the peaks of Footfall's loader, server and engine.
	Memory int64
	disk   uint64
}

type loads struct{ footfall, clickhouse, duckdb loaded }

// start opens the three engines, loads those that lack the events, and prints what the loads took.
func (r *race) start(ctx context.Context, b *bench) (l loads, err error) {
	heading("Loading %s events of %s users over %d days",
		humanize.Comma(int64(b.events)), humanize.Comma(int64(b.users)), b.days)
	if l.duckdb, err = r.startDuckDB(ctx, b); err != nil {
		return l, fmt.Errorf("loading DuckDB: %w", err)
	}
	if l.clickhouse, err = r.startClickHouse(ctx, b); err != nil {
		return l, fmt.Errorf("loading ClickHouse: %w", err)
	}
	if l.footfall, err = r.startFootfall(ctx, b); err != nil {
		return l, fmt.Errorf("loading Footfall: %w", err)
	}
	fmt.Printf("| | Footfall | ClickHouse | DuckDB |\n|---|--:|--:|--:|\n")
	fmt.Printf("| Seconds until every report is final | %.1f | %.1f | %.1f |\n",
		l.footfall.Elapsed.Seconds(), l.clickhouse.Elapsed.Seconds(), l.duckdb.Elapsed.Seconds())
	fmt.Printf("| On disk | %s | %s | %s |\n",
		humanize.Bytes(l.footfall.disk), humanize.Bytes(l.clickhouse.disk), humanize.Bytes(l.duckdb.disk))
	fmt.Printf("\nThe peaks of Footfall's loader, server and engine add up to %s.\n",
		humanize.Bytes(uint64(l.footfall.Memory)))
	return l, nil
}

// merge does at once what serve does in the background a minute after a load. The rivals' tables are merged too.
func (r *race) merge(ctx context.Context) error {
	start := time.Now()
	err := r.footfall.inspectProject(ctx, func(p *store.Project) error {
		if err := derive.MergeBuilds(ctx, p.DB, 0); !clickhouse.IsUnavailable(err) {
			return err
		}
		return derive.MergeBuilds(ctx, p.DB, 0) // serve has swept an old build meanwhile
	})
	fmt.Printf("\nMerging Footfall's built tables took %.0f s.\n", time.Since(start).Seconds())
	return err
}

func (r *race) startDuckDB(ctx context.Context, b *bench) (loaded, error) {
	folder := filepath.Join(b.folder, duckDBData)
	l, err := b.loadOnce(folder, false,
		func() (err error) { r.duckdb, err = openDuckDB(ctx, folder); return err },
		func(file string) (loaded, error) { return r.duckdb.load(b.set.schema(file)) })
	if err == nil {
		l.disk, err = r.duckdb.diskUse()
	}
	return l, err
}

func (r *race) startClickHouse(ctx context.Context, b *bench) (loaded, error) {
	folder := filepath.Join(b.folder, clickHouseData)
	l, err := b.loadOnce(folder, false,
		func() (err error) { r.clickhouse, err = openClickHouse(ctx, folder); return err },
		func(file string) (loaded, error) { return r.clickhouse.load(ctx, b.set.schema(file)) })
	if err == nil {
		l.disk, err = bytesOnDisk(ctx, r.clickhouse.Catalog)
	}
	return l, err
}

func (r *race) startFootfall(ctx context.Context, b *bench) (loaded, error) {
	open := func() (err error) {
		if r.footfall, _, err = b.install(ctx, footfallData); err != nil {
			return err
		}
		return r.footfall.serve(ctx)
	}
	l, err := b.loadOnce(filepath.Join(b.folder, footfallData), b.reload, open, func(file string) (loaded, error) {
		done, err := r.footfall.Run(ctx, "load", file)
		return loaded{Elapsed: done.Elapsed, Memory: done.Peak + r.footfall.memory("VmHWM")}, err
	})
	if err == nil {
		l.disk, err = r.footfall.diskUse(ctx)
	}
	return l, err
}

// loadOnce opens an engine, and loads it from nothing unless an earlier run has finished doing so.
func (b *bench) loadOnce(
	folder string, again bool, open func() error, load func(file string) (loaded, error),
) (l loaded, err error) {
	record := filepath.Join(folder, "loaded.json")
	if text, err := os.ReadFile(record); err == nil && !again {
		err = json.Unmarshal(text, &l)
		fmt.Printf("The load in %s is that of an earlier run.\n\n", filepath.Base(folder))
		return l, errors.Join(err, open())
	}
	file, err := b.eventsFile()
	if err != nil {
		return l, err
	}
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return l, err
	}
	if err := open(); err != nil {
		return l, err
	}
	if l, err = load(file); err != nil {
		return l, err
	}
	text, _ := json.Marshal(l)
	return l, os.WriteFile(record, text, 0o600)
}

// withoutRivals makes a part that needs only Footfall, loaded and merged.
func withoutRivals(part func(*bench, context.Context, *installation) error) func(*bench, context.Context) error {
	return func(b *bench, ctx context.Context) (err error) {
		var r race
		defer func() { err = errors.Join(err, r.close()) }()
		if _, err := r.startFootfall(ctx, b); err != nil {
			return err
		}
		if err := r.merge(ctx); err != nil {
			return err
		}
		return part(b, ctx, r.footfall)
	}
}
