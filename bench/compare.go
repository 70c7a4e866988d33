package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// standard lists the compared reports about events without properties.
var standard = []question{
	{Report: "active", From: lastDay - 29, To: lastDay},
	{Report: "retention", From: lastDay - 29, To: lastDay},
	{Report: "hourly", From: lastDay - 6, To: lastDay},
	{Report: "visits", From: lastDay - 29, To: lastDay, By: byDimension("channel")},
	{Report: "paths", From: lastDay - 29, To: lastDay},
	{Report: "funnel", From: lastDay - 29, To: lastDay},
	{Report: "cube", From: lastDay - 10, To: lastDay - 10},
}

// compare loads events without properties into all three engines and asks them the same questions.
func (b *bench) compare(ctx context.Context) (err error) {
	var r race
	defer func() { err = errors.Join(err, r.close()) }()
	loads, err := r.start(ctx, b)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(b.seed, 2))
	randomRound := func() { summarise(r.round(ctx, b.chosen(dimensionQuestions(random, b.draws)), 2)) }
	if b.draws > 0 {
		heading("Random filters and breakdowns, straight after the load, best of 2")
		randomRound()
	}
	if err := r.merge(ctx); err != nil {
		return err
	}
	heading("Standard reports, best of %d", b.repeats)
	printStandardTargets(r.round(ctx, b.chosen(standard), b.repeats), loads)
	if b.draws == 0 {
		return nil
	}
	heading("Random filters and breakdowns, while %d events a second are collected", liveRate)
	return r.footfall.whileCollecting(ctx, b.users, randomRound)
}

func printStandardTargets(heats []heat, l loads) {
	fmt.Println(targetsHeader)
	var others []heat
	for _, h := range heats {
		if h.Report == "cube" {
			printAtLeast("cube, against ClickHouse", h.clickhouse.Seconds()/h.footfall.Seconds(), 1)
			continue
		}
		others = append(others, h)
		if least, ok := map[string]float64{"retention": 25, "funnel": 4}[h.Report]; ok {
			printAtLeast(h.Report, h.speedUp(), least)
		}
	}
	if len(others) > 0 {
		printAtLeast("Geometric mean without the cube", geometricMean(others), 15)
	}
	printAtMost("Disk, against ClickHouse", float64(l.footfall.disk)/float64(l.clickhouse.disk), 1.5, "x")
}

// summarise also holds Footfall's first runs against the rivals' better ones.
func summarise(heats []heat) {
	var ratios, firsts []float64
	for _, h := range heats {
		ratios, firsts = append(ratios, h.speedUp()), append(firsts, h.firstSpeedUp())
	}
	if len(heats) > 0 {
		slices.Sort(ratios)
		slices.Sort(firsts)
		fmt.Printf("\nLeast speed-up %.1fx, median %.1fx. By Footfall's first runs: least %.1fx, median %.1fx.\n",
			ratios[0], ratios[len(heats)/2], firsts[0], firsts[len(heats)/2])
	}
}

// dimensionQuestions adds at least one filter or breakdown to each standard question in turn.
func dimensionQuestions(random *rand.Rand, count int) (questions []question) {
	for len(questions) < count {
		q := standard[len(questions)%len(standard)]
		by := pick(random, "", "os", "city", "channel", "version")
		event := pick(random, "", "", "search", "add_to_cart", "pay")
		q.Field = pick(random, "", "os", "city", "channel", "version")
		q.Value = map[string]string{
			"os": pick(random, systems...), "channel": pick(random, channels...),
			"city": fmt.Sprint("city-", random.IntN(8)), "version": pick(random, "4.3.0", "4.4.0"),
		}[q.Field]
		// The cube and hourly split by these already, a Sankey is not split, and a funnel names its events.
		if q.Report == "cube" || q.Report == "paths" || q.Report == "hourly" && by == "version" {
			by = ""
		}
		if event != "" && q.Report != "funnel" {
			q.filters = []filter{eventFilter(event)}
		}
		if q.By = byDimension(by); by != "" || q.Field != "" || q.filters != nil {
			questions = append(questions, q)
		}
	}
	return questions
}
