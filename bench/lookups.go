package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// lookupPairs are questions by a lookup column, each after one by a property with about as many values.
var lookupPairs = [][2]string{
	{"trends?by=prop.plan", "trends?by=company.plan"},
	{"trends?measure=users&by=prop.plan", "trends?measure=users&by=company.plan"},
	{"trends?measure=users&filter=prop.plan:eq:team", "trends?measure=users&filter=company.plan:eq:plan-1"},
	{"trends?measure=sum&field=prop.screen_width", "trends?measure=sum&field=company.seats"},
	{"active?by=prop.locale", "active?by=company.industry"},
	{"funnel?" + funnelSteps + "&by=prop.plan", "funnel?" + funnelSteps + "&by=company.plan"},
	{"funnel?" + funnelSteps + "&filter=prop.plan:eq:team", "funnel?" + funnelSteps + "&filter=company.seats:lt:125"},
	{"retention?by=prop.plan", "retention?by=company.plan"},
}

// lookups times what joining a table adds to a report. The table has a row for every ten events.
func (b *bench) lookups(ctx context.Context, f *installation) error {
	path, rows := filepath.Join(b.folder, "companies.csv"), b.events/10
	if err := os.WriteFile(path, companies(rows), 0o600); err != nil {
		return err
	}
	done, err := f.Run(ctx, "lookup", "load", "company", path, "--on", "prop.workspace")
	if err != nil {
		return err
	}
	heading("A lookup table of %d rows, loaded in %.1f s, best of %d", rows, done.Elapsed.Seconds(), b.repeats)
	fmt.Println("| Question | By a property, ms | By a lookup column | Ratio |\n|---|--:|--:|--:|")
	highest := 0.0
	for _, pair := range lookupPairs {
		plain, failed := f.quickest(ctx, pair[0], b.repeats)
		joined, err := f.quickest(ctx, pair[1], b.repeats)
		if err := errors.Join(failed, err); err != nil {
			return err
		}
		ratio := joined.Seconds() / plain.Seconds()
		highest = max(highest, ratio)
		question := strings.ReplaceAll(pair[1], funnelSteps+"&", "")
		fmt.Printf("| `%s` | %s | %s | %.2fx |\n", question, millis(plain), millis(joined), ratio)
	}
	fmt.Println(targetsHeader)
	printAtMost("The highest ratio", highest, 1.5, "x")
	return nil
}

// companies begins with the workspaces that the events have.
func companies(rows int) []byte {
	file := bytes.NewBufferString("workspace,plan,industry,seats\n")
	for i := range rows {
		fmt.Fprintf(file, "ws-%05d,plan-%d,industry-%02d,%d\n", i, i%4, i%41, 1+i%499)
	}
	return file.Bytes()
}

func (f *installation) quickest(ctx context.Context, address string, runs int) (time.Duration, error) {
	best := time.Duration(math.MaxInt64)
	for range runs {
		_, elapsed, err := f.Get(ctx, reportPath+address)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", address, err)
		}
		best = min(best, elapsed)
	}
	return best, nil
}
