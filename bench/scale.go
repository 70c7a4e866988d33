package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"footfall/calendar"
)

// scale loads a long history in five parts, of which only one is ever on disk as text, under the engine's
// default cap of 4 GB. After each it times the same reports over the last 30 days, and at the end all reports.
func (b *bench) scale(ctx context.Context) error {
	const stages = 5
	f, _, err := b.install(ctx, "scale")
	if err != nil {
		return err
	}
	defer f.Stop()
	if err := f.serve(ctx); err != nil {
		return err
	}
	heading("Growing to %s events of %s users over %d days", humanize.Comma(int64(b.events)), humanize.Comma(int64(b.users)), b.days)
	fmt.Print("| Events | Load, s |")
	for _, s := range standard {
		fmt.Printf(" %s, ms |", s.Report)
	}
	fmt.Println("\n|--:|--:|" + strings.Repeat("--:|", len(standard)))
	history, path := newGenerator(b.size, b.seed), filepath.Join(f.Data, "part.jsonl")
	for stage := range stages {
		until := b.days * (stage + 1) / stages
		if err := history.writeDays(path, b.days*stage/stages, until); err != nil {
			return err
		}
		loaded, err := f.Run(ctx, "load", path)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f |", humanize.Comma(int64(b.events*until/b.days)), loaded.Elapsed.Seconds())
		if err := f.timeStandard(ctx, b.days-until); err != nil {
			return err
		}
	}
	slowest, name := time.Duration(0), ""
	for _, address := range surveyed {
		_, elapsed, err := f.Get(ctx, reportPath+address)
		if err != nil {
			return err
		}
		if elapsed > slowest {
			slowest, name = elapsed, address
		}
	}
	disk, err := f.diskUse(ctx)
	fmt.Printf("\nAll %d surveyed reports completed; the slowest was %s, in %s ms. The tables take %s, and server and engine at most %s of memory.\n",
		len(surveyed), name, millis(slowest), humanize.Bytes(disk), humanize.Bytes(uint64(f.memory("VmHWM"))))
	if err != nil {
		return err
	}
	return os.Remove(path)
}

// timeStandard ends a table row with the times of the standard questions, moved some days into the past.
func (f *installation) timeStandard(ctx context.Context, daysBack int) error {
	for _, q := range standard {
		q.From, q.To = q.From-calendar.Day(daysBack), q.To-calendar.Day(daysBack)
		elapsed, err := bestOf(2, func() (time.Duration, error) { _, elapsed, err := f.ask(ctx, q); return elapsed, err })
		if err != nil {
			return err
		}
		fmt.Printf(" %s |", millis(elapsed))
	}
	fmt.Println()
	return nil
}
