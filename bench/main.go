// Bench measures Footfall through its commands and its HTTP API, beside hand-written SQL on
// ClickHouse and DuckDB. It prints Markdown, and fails if any two answers differ.
//
// Run it from the repository's root, after make build: go run ./bench [flags] [compare|survey|scale|access]...
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"footfall/store/engine"
)

// bench is one run's settings.
type bench struct {
	size
	seed    uint64
	repeats int
	draws   int
	folder  string
}

var parts = map[string]func(*bench, context.Context) error{
	"compare": (*bench).compare, "survey": (*bench).survey, "scale": (*bench).scale, "access": (*bench).access,
}

func main() {
	var b bench
	flag.IntVar(&b.events, "events", 30_000_000, "events to generate")
	flag.IntVar(&b.users, "users", 0, "users (default one for every 30 events)")
	flag.IntVar(&b.days, "days", 60, "days of history")
	flag.IntVar(&b.joining, "joining", 0, "first `days` in which four fifths of the users come (default all)")
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the events and of the random questions")
	flag.IntVar(&b.repeats, "repeats", 5, "runs of each standard question, of which the best counts")
	flag.IntVar(&b.draws, "draws", 21, "random questions in each round")
	flag.StringVar(&b.folder, "dir", "", "`folder` to work in and keep (default a temporary one)")
	flag.Parse()
	if b.users == 0 {
		b.users = max(b.events/30, 1)
	}
	b.joining = cmp.Or(b.joining, b.days)
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if b.folder == "" {
		if b.folder, err = os.MkdirTemp("", "footfall-bench-"); err != nil {
			return err
		}
		defer os.RemoveAll(b.folder)
	}
	library, _ := filepath.Abs("bin/libchdb.so")
	if err := os.Setenv(engine.LibraryVariable, library); err != nil {
		return err
	}
	if len(names) == 0 {
		names = []string{"compare", "survey", "access"}
	}
	for _, name := range names {
		part, ok := parts[name]
		if !ok {
			return fmt.Errorf("no part %q: use compare, survey, scale or access", name)
		}
		if err := part(b, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// eventsFile generates the history, unless an earlier part has.
func (b *bench) eventsFile() (string, error) {
	path := filepath.Join(b.folder, "events.jsonl")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(b.folder, 0o700); err != nil {
		return "", err
	}
	return path, newGenerator(b.size, b.seed).writeDays(path, 0, b.days)
}

func heading(format string, args ...any) { fmt.Printf("\n## "+format+"\n\n", args...) }
