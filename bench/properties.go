package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

const untimedWork = `
The rivals have a typed column for each property. After their timed load they are given each event's resolved user,
and that user's properties as columns too, which is not timed. Footfall's time includes linking visitors to users.`

// properties loads SDK traffic into all three engines and asks them random questions about its properties.
func (b *bench) properties(ctx context.Context) (err error) {
	var r race
	defer func() { err = errors.Join(err, r.close()) }()
	loads, err := r.start(ctx, b)
	if err != nil {
		return err
	}
	if err := r.merge(ctx); err != nil {
		return err
	}
	fmt.Println(untimedWork)
	heading("Random questions about properties, best of 2")
	heats := r.round(ctx, b.chosen(propertyQuestions(b.seed, b.each)), 2)
	printKinds(heats)
	byUnit := b.units(ctx, &r)
	fmt.Println(targetsHeader)
	if len(heats) > 0 {
		printAtLeast("Geometric mean", geometricMean(heats), 3)
		printAtLeast("The worst", worst(heats).speedUp(), 1)
	}
	if byUnit > 0 {
		printAtLeast("The worst count by a property, against DuckDB", byUnit, 2)
	}
	if pickers := ofKind(heats, picker); len(pickers) > 0 {
		slowest := slices.MaxFunc(pickers, func(a, b heat) int { return cmp.Compare(a.first, b.first) })
		printAtMost("The slowest first run of a picker", slowest.first.Seconds()*1000, 100, " ms")
	}
	printAtMost("Loading time, against DuckDB", loads.footfall.Elapsed.Seconds()/loads.duckdb.Elapsed.Seconds(), 1, "x")
	printAtMost("Disk, against DuckDB", float64(loads.footfall.disk)/float64(loads.duckdb.disk), 1.5, "x")
	printAtMost("Peaks of memory while loading, added up", float64(loads.footfall.Memory)/1e9, 2, " GB")
	printAtMost("Peaks of server and engine in this run", float64(r.footfall.memory("VmHWM"))/1e9, 2, " GB")
	return r.footfall.timeEdits(ctx)
}

func printKinds(heats []heat) {
	fmt.Println("\n| Kind | Geometric mean | The worst |\n|---|--:|--:|")
	for _, kind := range propertyKinds {
		if some := ofKind(heats, kind.name); len(some) > 0 {
			fmt.Printf("| %s | %.1fx | %.1fx |\n", kind.name, geometricMean(some), worst(some).speedUp())
		}
	}
}

func ofKind(heats []heat, kind string) []heat {
	return slices.DeleteFunc(slices.Clone(heats), func(h heat) bool { return h.Report != kind })
}

func worst(heats []heat) heat {
	return slices.MinFunc(heats, func(a, b heat) int { return cmp.Compare(a.speedUp(), b.speedUp()) })
}
