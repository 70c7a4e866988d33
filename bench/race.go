package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/dustin/go-humanize"

	"footfall/bench/traffic"
)

// race holds the three engines, each with the same events.
type race struct {
	footfall   *installation
	clickhouse plainClickHouse
	duckdb     *duckDB
	// failures lists the questions without an agreed answer. The others are still asked.
	failures []error
}

func (r *race) close() error {
	if r.footfall != nil {
		r.footfall.Stop()
	}
	if r.clickhouse.Store != nil {
		r.failures = append(r.failures, r.clickhouse.Close())
	}
	if r.duckdb != nil {
		r.failures = append(r.failures, r.duckdb.Close())
	}
	return errors.Join(r.failures...)
}

// heat is how long each engine took for one question at best, and Footfall the first time.
type heat struct {
	question
	first, footfall, clickhouse, duckdb time.Duration
}

func (h heat) speedUp() float64      { return h.speedUpAt(h.footfall) }
func (h heat) firstSpeedUp() float64 { return h.speedUpAt(h.first) }

func (h heat) speedUpAt(ours time.Duration) float64 {
	return min(h.clickhouse, h.duckdb).Seconds() / ours.Seconds()
}

func geometricMean(heats []heat) float64 {
	logSum := 0.0
	for _, h := range heats {
		logSum += math.Log(h.speedUp())
	}
	return math.Exp(logSum / float64(len(heats)))
}

// round prints a table of questions, and returns the heats of those on which all three agree.
func (r *race) round(ctx context.Context, questions []question, runs int) (heats []heat) {
	fmt.Println("| Question | Footfall, ms | ClickHouse | DuckDB | Speed-up | First run, ms |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, q := range questions {
		h, err := r.run(ctx, q, runs)
		if err != nil {
			r.failures = append(r.failures, fmt.Errorf("%s: %w", q, err))
			fmt.Printf("| `%s` | failed | | | | |\n", q)
		} else {
			heats = append(heats, h)
			fmt.Printf("| `%s` | %s | %s | %s | %.1fx | %s |\n",
				q, millis(h.footfall), millis(h.clickhouse), millis(h.duckdb), h.speedUp(), millis(h.first))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return heats
}

// run times all three, and checks each of their answers against DuckDB's first.
func (r *race) run(ctx context.Context, q question, runs int) (h heat, err error) {
	h.question = q
	var expected []string
	var given bool
	agrees := func(rows []string) error {
		if !given {
			expected, given = rows, true
		}
		return difference(rows, expected)
	}
	if h.duckdb, _, err = timeAnswers(ctx, r.duckdb, q, runs, agrees); err != nil {
		return h, fmt.Errorf("DuckDB: %w", err)
	}
	if h.clickhouse, _, err = timeAnswers(ctx, r.clickhouse, q, runs, agrees); err != nil {
		return h, fmt.Errorf("ClickHouse: %w", err)
	}
	if q.mayBeSampled() && len(expected) > 0 {
		agrees = func(rows []string) error { return r.checkSuggestions(q, rows) }
	}
	h.footfall, h.first, err = timeAnswers(ctx, r.footfall, q, runs, agrees)
	return h, err
}

// timeAnswers returns the best time and the first.
func timeAnswers(
	ctx context.Context, engine contender, q question, runs int, check func([]string) error,
) (best, first time.Duration, err error) {
	runtime.GC() // now, and not while the question is timed
	var answers []answer
	best, err = bestOf(runs, func() (time.Duration, error) {
		given, elapsed, err := engine.ask(ctx, q)
		answers, first = append(answers, given), cmp.Or(first, elapsed)
		return elapsed, err
	})
	for i := 0; i < len(answers) && err == nil; i++ {
		var rows []string
		if rows, err = answers[i](); err == nil {
			err = check(rows)
		}
	}
	return best, first, err
}

// checkSuggestions asks DuckDB whether there are such values, and whether they hold what was typed.
func (r *race) checkSuggestions(q question, rows []string) error {
	if len(rows) == 0 {
		return errors.New("nothing is suggested")
	}
	suggested := filter{Property: traffic.Property{Name: "k", Type: traffic.Text}, operator: "in"}
	for _, row := range rows {
		value, _ := splitRow(row)
		suggested.operands = append(suggested.operands, value)
	}
	sql := fmt.Sprintf("SELECT count(*) FROM (%s) WHERE k::text IN (%s)",
		rivalSQL("duckdb", "counted values", q), suggested.Literals(", "))
	found, _, err := r.duckdb.run(sql)
	if err == nil && found[0] != fmt.Sprint(len(rows)) {
		return fmt.Errorf("only %s of the suggestions %q exist", found[0], rows)
	}
	return err
}

func millis(d time.Duration) string {
	if d < 20*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return humanize.Comma(d.Milliseconds())
}
