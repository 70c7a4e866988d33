package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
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

// heat asks all three, checks that they agree, prints the start of a table row and returns the speed-up.
func (r race) heat(ctx context.Context, q question, ourRuns, rivalRuns int) (float64, error) {
	var ours []string
	var best [3]time.Duration
	for i, engine := range []contender{r.footfall, r.clickhouse, r.duckdb} {
		best[i] = time.Hour
		for range []int{ourRuns, rivalRuns, rivalRuns}[i] {
			rows, elapsed, err := engine.ask(ctx, q)
			if err != nil {
				return 0, fmt.Errorf("%s on %T: %w", q, engine, err)
			}
			if best[i] = min(best[i], elapsed); i == 0 {
				ours = rows
			} else if !slices.Equal(ours, rows) {
				return 0, fmt.Errorf("%s: %T has %d rows and Footfall %d: %s", q, engine, len(rows), len(ours), firstDifference(rows, ours))
			}
		}
	}
	ratio := min(best[1], best[2]).Seconds() / best[0].Seconds()
	fmt.Printf("| %s | %s | %s | %s | %.1fx |", q, millis(best[0]), millis(best[1]), millis(best[2]), ratio)
	return ratio, nil
}

const heatHeader = "| Report | Footfall, ms | ClickHouse | DuckDB | Speed-up |"

func (r race) standardRound(ctx context.Context, repeats int) error {
	fmt.Println(heatHeader + " Target |\n|---|--:|--:|--:|--:|--:|")
	logSum := 0.0
	for _, s := range standard {
		ratio, err := r.heat(ctx, s.question, repeats, repeats)
		if err != nil {
			return err
		}
		fmt.Printf(" %gx |\n", s.target)
		logSum += math.Log(ratio)
	}
	fmt.Printf("| geometric mean | | | | %.1fx | 10x |\n", math.Exp(logSum/float64(len(standard))))
	return nil
}

// randomRound counts Footfall's first and only run of each question against the rivals' better of two.
func (r race) randomRound(ctx context.Context, random *rand.Rand, draws int) error {
	fmt.Println(heatHeader + "\n|---|--:|--:|--:|--:|")
	var ratios []float64
	for n := range draws {
		ratio, err := r.heat(ctx, randomQuestion(random, n), 1, 2)
		if err != nil {
			return err
		}
		fmt.Println()
		ratios = append(ratios, ratio)
	}
	if slices.Sort(ratios); draws > 0 {
		fmt.Printf("\nLeast speed-up %.1fx, median %.1fx.\n", ratios[0], ratios[draws/2])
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
