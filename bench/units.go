package main

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"footfall/bench/traffic"
)

// unitsKind is the kind of every question that counts by a property.
const unitsKind = "units"

// unitQuestions count workspaces, which keep to their users, and products, which change from event to event.
func unitQuestions(seed uint64, each int) (questions []question) {
	for i, report := range []string{"active", "funnel", "retention"} {
		random := rand.New(rand.NewPCG(seed, uint64(30+i)))
		for n := range min(each, 4) {
			q := question{Report: report, From: lastDay - 29, To: lastDay, Unit: "workspace"}
			switch d := (draw{&q, random}); n {
			case 1:
				d.addBreakdown(traffic.CarriedBy("page_view"))
			case 2:
				d.addFilter(traffic.CarriedBy(funnelEvents[0]), "")
			case 3:
				q.Unit = "sku"
			}
			questions = append(questions, q)
		}
	}
	return questions
}

// Who is the rivals' column for what is counted.
func (q question) Who() string { return cmp.Or(q.Unit, "user_id") }

// kind is what the flag -kinds calls the question.
func (q question) kind() string {
	if q.Unit != "" {
		return unitsKind
	}
	return q.Report
}

// units asks the questions that count by a property, and returns the lowest speed-up over DuckDB, or 0.
func (b *bench) units(ctx context.Context, r *race) float64 {
	heading("Counting by a property, best of 2")
	var speedUps []float64
	for _, h := range r.round(ctx, b.chosen(unitQuestions(b.seed, b.each)), 2) {
		speedUps = append(speedUps, h.duckdb.Seconds()/h.footfall.Seconds())
	}
	if speedUps == nil {
		return 0
	}
	return slices.Min(speedUps)
}
