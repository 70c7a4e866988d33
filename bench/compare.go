package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// race holds the three engines, each with the same events.
type race struct {
	footfall   *installation
	clickhouse plainClickHouse
	duckdb     *duckDB
}

// compare loads the same file into all three engines and asks them the same questions.
func (b *bench) compare(ctx context.Context) (err error) {
	path, err := b.eventsFile()
	if err != nil {
		return err
	}
	for _, old := range []string{"footfall", "rival-clickhouse", "rival.duckdb"} {
		if err := os.RemoveAll(filepath.Join(b.folder, old)); err != nil {
			return err
		}
	}
	var r race
	if r.duckdb, err = openDuckDB(ctx, b.folder); err != nil {
		return err
	}
	defer r.duckdb.Close()
	if r.clickhouse, err = openClickHouse(ctx, b.folder); err != nil {
		return err
	}
	defer r.clickhouse.Close()
	if r.footfall, _, err = b.install(ctx, "footfall"); err != nil {
		return err
	}
	defer r.footfall.Stop()
	if err := r.footfall.serve(ctx); err != nil {
		return err
	}
	heading("Loading %s events of %s users over %d days", humanize.Comma(int64(b.events)), humanize.Comma(int64(b.users)), b.days)
	if err := r.load(ctx, path); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(b.seed, 2))
	heading("Random filters and breakdowns, straight after the load")
	if err := r.randomRound(ctx, random, b.draws); err != nil {
		return err
	}
	heading("Standard reports, best of %d", b.repeats)
	if err := r.standardRound(ctx, b.repeats); err != nil {
		return err
	}
	heading("Random filters and breakdowns, while %d events a second are collected", liveRate)
	return r.footfall.whileCollecting(ctx, b.users, func() error { return r.randomRound(ctx, random, b.draws) })
}

func (r race) load(ctx context.Context, path string) error {
	_, duckTime, err := r.duckdb.run(rivalSQL("duckdb", "load", path))
	if err != nil {
		return err
	}
	bareTime, err := r.clickhouse.load(ctx, path)
	if err != nil {
		return err
	}
	loaded, err := r.footfall.Run(ctx, "load", path)
	if err != nil {
		return err
	}
	ours, ourErr := r.footfall.diskUse(ctx)
	theirs, theirErr := bytesOnDisk(ctx, r.clickhouse.Catalog)
	fmt.Printf("| | Footfall | ClickHouse | DuckDB | Footfall / ClickHouse |\n|---|--:|--:|--:|--:|\n")
	fmt.Printf("| Seconds | %.1f | %.1f | %.1f | %.2f |\n",
		loaded.Elapsed.Seconds(), bareTime.Seconds(), duckTime.Seconds(), loaded.Elapsed.Seconds()/bareTime.Seconds())
	fmt.Printf("| On disk | %s | %s | | %.2f |\n", humanize.Bytes(ours), humanize.Bytes(theirs), float64(ours)/float64(theirs))
	fmt.Printf("\nThe load command's peak memory was %s.\n", humanize.Bytes(uint64(loaded.Peak)))
	return errors.Join(ourErr, theirErr)
}

// heat is how long each engine took for one question at best, and Footfall the first time.
type heat struct{ first, footfall, clickhouse, duckdb time.Duration }

func (h heat) speedUp(ours time.Duration) float64 {
	return min(h.clickhouse, h.duckdb).Seconds() / ours.Seconds()
}

// run asks all three, checks that they agree and prints the start of a table row.
func (r race) run(ctx context.Context, q question, runs int) (h heat, err error) {
	var answers []answer
	engines := []contender{r.footfall, r.clickhouse, r.duckdb}
	for i, best := range []*time.Duration{&h.footfall, &h.clickhouse, &h.duckdb} {
		*best, err = bestOf(runs, func() (time.Duration, error) {
			given, elapsed, err := engines[i].ask(ctx, q)
			answers, h.first = append(answers, given), cmp.Or(h.first, elapsed)
			return elapsed, err
		})
		if err != nil {
			return h, fmt.Errorf("%s on %T: %w", q, engines[i], err)
		}
	}
	ours, _ := answers[0]()
	for i, given := range answers {
		if rows, err := given(); err != nil {
			return h, err
		} else if !slices.Equal(ours, rows) {
			return h, fmt.Errorf("%s: %T has %d rows and Footfall %d: %s", q, engines[i/runs], len(rows), len(ours), firstDifference(rows, ours))
		}
	}
	runtime.GC() // now, and not while the next question is timed
	fmt.Printf("| %s | %s | %s | %s | %.1fx |", q, millis(h.footfall), millis(h.clickhouse), millis(h.duckdb), h.speedUp(h.footfall))
	return h, nil
}

const heatHeader = "| Report | Footfall, ms | ClickHouse | DuckDB | Speed-up |"

func (r race) standardRound(ctx context.Context, repeats int) error {
	fmt.Println(heatHeader + " Target |\n|---|--:|--:|--:|--:|--:|")
	logSum := 0.0
	for _, s := range standard {
		h, err := r.run(ctx, s.question, repeats)
		if err != nil {
			return err
		}
		fmt.Printf(" %gx |\n", s.target)
		logSum += math.Log(h.speedUp(h.footfall))
	}
	fmt.Printf("| geometric mean | | | | %.1fx | 10x |\n", math.Exp(logSum/float64(len(standard))))
	return nil
}

// randomRound takes the better of two runs for all, and also holds Footfall's first run against the rivals' better one.
func (r race) randomRound(ctx context.Context, random *rand.Rand, draws int) error {
	fmt.Println(heatHeader + " First run, ms |\n|---|--:|--:|--:|--:|--:|")
	var ratios, firsts []float64
	for n := range draws {
		h, err := r.run(ctx, randomQuestion(random, n), 2)
		if err != nil {
			return err
		}
		fmt.Printf(" %s |\n", millis(h.first))
		ratios, firsts = append(ratios, h.speedUp(h.footfall)), append(firsts, h.speedUp(h.first))
	}
	if draws > 0 {
		slices.Sort(ratios)
		slices.Sort(firsts)
		fmt.Printf("\nLeast speed-up %.1fx, median %.1fx. By Footfall's first runs: least %.1fx, median %.1fx.\n",
			ratios[0], ratios[draws/2], firsts[0], firsts[draws/2])
	}
	return nil
}

func firstDifference(a, b []string) string {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fmt.Sprintf("%q against %q", a[i], b[i])
		}
	}
	return "one is the start of the other"
}

func millis(d time.Duration) string {
	if d < 20*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return humanize.Comma(d.Milliseconds())
}
