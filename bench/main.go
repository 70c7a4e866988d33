// Bench measures Footfall through its commands and its HTTP API, beside hand-written SQL on
// ClickHouse and DuckDB. It prints Markdown, and fails if any two answers differ.
//
// Run it from the repository's root, after make build:
//
//	go run ./bench [flags] [PART]...
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"footfall/bench/traffic"
	"footfall/store/engine"
)

// bench is one run's settings.
type bench struct {
	size
	set                     dataSet
	seed                    uint64
	repeats, draws, each    int
	kinds                   []string
	folder                  string
	reload                  bool
	fileCount, projectCount int
	window                  time.Duration
}

// dataSet is a kind of history, with its usual number of events.
type dataSet struct {
	name      string
	events    int
	generator func(size, uint64) *generator
	// properties and traits are the rivals' typed columns.
	properties, traits []traffic.Property
}

var (
	plainEvents   = dataSet{name: "plain", events: 30_000_000, generator: newGenerator}
	visitorEvents = dataSet{name: "visitors", events: 30_000_000, generator: newVisitorGenerator}
	sdkEvents     = dataSet{"sdk", 10_000_000, newSDKGenerator, traffic.Properties, traffic.Traits}
)

var parts = map[string]struct {
	set dataSet
	run func(*bench, context.Context) error
}{
	"compare":     {plainEvents, (*bench).compare},
	"properties":  {sdkEvents, (*bench).properties},
	"lookups":     {sdkEvents, withoutRivals((*bench).lookups)},
	"experiments": {sdkEvents, withoutRivals((*bench).experiments)},
	"drivers":     {sdkEvents, withoutRivals((*bench).drivers)},
	"survey":      {plainEvents, (*bench).survey},
	"scale":       {plainEvents, (*bench).scale},
	"access":      {plainEvents, (*bench).access},
	"formats":     {dataSet{name: "formats", events: 500_000}, (*bench).formats},
	"changes":     {visitorEvents, (*bench).changes},
	"projects":    {dataSet{name: "projects"}, (*bench).projects},
}

func main() {
	var b bench
	flag.IntVar(&b.events, "events", 0, "events to generate (default 30 million, or 10 million with properties)")
	flag.IntVar(&b.users, "users", 0, "users (default one for every 30 events)")
	flag.IntVar(&b.days, "days", 60, "days of history")
	flag.IntVar(&b.joining, "joining", 0, "first `days` in which four fifths of the users come (default all)")
	flag.Uint64Var(&b.seed, "seed", 1, "seed of the events and of the random questions")
	flag.IntVar(&b.repeats, "repeats", 5, "runs of each standard question, of which the best counts")
	flag.IntVar(&b.draws, "draws", 21, "random questions in each round of compare")
	flag.IntVar(&b.each, "each", 10, "random questions of each kind in properties")
	flag.Func("kinds", "ask only about these `reports`, such as trends,picker,units", b.setKinds)
	flag.StringVar(&b.folder, "dir", "", "`folder` to keep and reuse events and loads in (default a temporary one)")
	flag.BoolVar(&b.reload, "reload", false, "load Footfall again, even if the folder holds its load")
	flag.IntVar(&b.fileCount, "files", 5000, "files in the folder of projects")
	flag.IntVar(&b.projectCount, "projects", 100, "projects, at least three, of which two fifths get events")
	flag.DurationVar(&b.window, "window", time.Minute, "how long each kind of live traffic is measured")
	flag.Parse()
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
		names = []string{
			"compare", "properties", "experiments", "drivers", "lookups", "survey", "access", "formats", "changes", "projects",
		}
	}
	for _, name := range names {
		part, ok := parts[name]
		if !ok {
			return fmt.Errorf("no part %q: use one of %s", name, slices.Sorted(maps.Keys(parts)))
		}
		if err := part.run(b.with(part.set), ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// with settles the defaults for a data set. Each history has a folder of its own, so that none is taken for another.
func (b *bench) with(set dataSet) *bench {
	c := *b
	c.set = set
	c.events = cmp.Or(c.events, set.events)
	c.users = cmp.Or(c.users, max(c.events/30, 1))
	c.joining = cmp.Or(c.joining, c.days)
	name := fmt.Sprintf("%s-%d-%d-%d-%d-%d", set.name, c.events, c.users, c.days, c.joining, c.seed)
	c.folder, _ = filepath.Abs(filepath.Join(c.folder, name))
	return &c
}

func (b *bench) setKinds(list string) error {
	b.kinds = strings.Split(list, ",")
	known := slices.Concat(standard, propertyQuestions(0, 1), unitQuestions(0, 1))
	for _, kind := range b.kinds {
		if !slices.ContainsFunc(known, func(q question) bool { return q.kind() == kind }) {
			return fmt.Errorf("no question is about %q", kind)
		}
	}
	return nil
}

// chosen keeps the questions of the kinds that were asked for.
func (b *bench) chosen(questions []question) []question {
	return slices.DeleteFunc(slices.Clone(questions), func(q question) bool {
		return b.kinds != nil && !slices.Contains(b.kinds, q.kind())
	})
}

// eventsFile generates the history, unless an earlier part or run has.
func (b *bench) eventsFile() (string, error) {
	path := filepath.Join(b.folder, "events.jsonl")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(b.folder, 0o700); err != nil {
		return "", err
	}
	if err := b.set.generator(b.size, b.seed).writeDays(path+".part", 0, b.days); err != nil {
		return "", err
	}
	return path, os.Rename(path+".part", path)
}

func heading(format string, args ...any) { fmt.Printf("\n## "+format+"\n\n", args...) }
