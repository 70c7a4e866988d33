package funnel

import (
	"cmp"
	"math/bits"
	"slices"

	"footfall/query/plan"
	"footfall/report"
	"footfall/store/stream"
)

// ConversionBin counts the users whose whole funnel took more than From seconds and at most To.
// The first bin includes 0.
type ConversionBin struct {
	From  int64 `json:"from_seconds"`
	To    int64 `json:"to_seconds"`
	Users int64 `json:"users"`
}

// conversionEdges are round durations in seconds, each two to four times the last.
var conversionEdges = []int64{
	10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600,
	86400, 3 * 86400, 7 * 86400, 14 * 86400, 30 * 86400, 90 * 86400,
}

type stepTally struct {
	users, open int64
	waits       []int64
}

// tally adds up outcomes.
type tally struct {
	*Funnel
	groups  [][]stepTally
	edges   []int64 // of the bins, in milliseconds
	bins    []ConversionBin
	periods []*periodTally // one for each worker
	totals  []int64
}

func newTally(f *Funnel) *tally {
	t, p := &tally{Funnel: f}, f.p
	from := int64(0)
	for _, edge := range append(slices.Clone(conversionEdges), f.rules.window/1000) {
		if edge = min(edge, f.rules.window/1000); edge > from {
			t.edges, t.bins = append(t.edges, edge*1000), append(t.bins, ConversionBin{From: from, To: edge})
			from = edge
		}
	}
	bounds := periodBounds(p.Span)
	for range stream.Workers {
		t.periods = append(t.periods, &periodTally{bounds, make([]periodCount, len(bounds)-1)})
	}
	if len(p.By) == 0 {
		t.stepsOf(0)
	}
	return t
}

func (t *tally) stepsOf(group uint32) []stepTally {
	if plan.Grown(&t.groups, int(group)+1)[group] == nil {
		t.groups[group] = make([]stepTally, len(t.Names))
	}
	return t.groups[group]
}

func (t *tally) add(outcome *Outcome) {
	for _, group := range t.Groups.Elements(outcome.Group) {
		t.addSteps(t.stepsOf(group), outcome)
	}
	if times := outcome.Times; outcome.Depth == len(t.steps) {
		total := times[len(times)-1] - times[0]
		bin, _ := slices.BinarySearch(t.edges, total)
		t.bins[bin].Users++
		t.totals = append(t.totals, total)
	}
}

func (t *tally) addSteps(steps []stepTally, outcome *Outcome) {
	for reached := outcome.Reached; reached != 0; reached &= reached - 1 {
		steps[bits.TrailingZeros32(reached)].users++
	}
	for step, required := 1, 0; step < len(outcome.Times); step++ {
		if stepSet(outcome.Reached).has(step) {
			steps[step].waits = append(steps[step].waits, outcome.Times[step]-outcome.Times[required])
		}
		if !t.rules.optional.has(step) {
			required = step
		}
	}
	if outcome.Open {
		steps[outcome.Depth-1].open++
	}
}

func (t *tally) overTime() (periods []ConversionPeriod) {
	dataEnd := cmp.Or(t.p.Until, t.p.DataEnd()).UnixMilli()
	for i, day := range t.p.Periods() {
		period := ConversionPeriod{Period: day, Complete: t.periods[0].bounds[i+1]+t.rules.window <= dataEnd}
		for _, part := range t.periods {
			period.Entered += part.counts[i].entered
			period.Converted += part.counts[i].converted
		}
		period.Rate = report.Ratio(period.Converted, period.Entered)
		periods = append(periods, period)
	}
	return periods
}

var columns = []report.Column{
	{Name: "step", Label: "Step", Type: report.Integer, Key: true},
	{Name: "name", Label: "Event", Type: report.Text},
	{Name: "users", Label: "Users", Type: report.Integer, Help: "Users whose deepest attempt got at least this far."},
	{
		Name: "rate_from_first", Label: "Of the first step", Type: report.Rate,
		Help: "Users as a share of those at the first step.",
	},
	{
		Name: "rate_from_previous", Label: "Of the previous step", Type: report.Rate,
		Help: "Users as a share of those at the step before.",
	},
	{
		Name: "median_seconds", Label: "Median time", Type: report.Seconds,
		Help: "Time since the step before. Of a user's attempts, the first that got furthest counts.",
	},
	{
		Name: "open", Label: "Still open", Type: report.Integer,
		Help: "Users who stopped at this step and still have time to go on.",
	},
	{
		Name: Dropped, Label: "Dropped off", Type: report.Integer,
		Help: "Users who stopped at this step and have no time left to go on.",
	},
}

func (t *tally) table(q *report.Query) (*report.Table, error) {
	table := &report.Table{Columns: q.Columns(nil, columns...)}
	var groups []uint32
	for group, steps := range t.groups {
		if steps != nil {
			groups = append(groups, uint32(group))
		}
	}
	if err := report.CheckSize(len(groups) * len(t.Names)); err != nil {
		return nil, err
	}
	t.Groups.Sort(groups, func(group uint32) int64 { return t.groups[group][0].users })
	for _, group := range groups {
		for step := range t.Names {
			table.Rows = append(table.Rows, append(t.Groups.Cells(group), t.cells(t.groups[group], step)...))
		}
	}
	if t.rules.order != "independent" {
		table.Meta.Extra = map[string]any{"time_to_convert": t.bins, "over_time": t.overTime(),
			"median_seconds": medianSeconds(t.totals)}
	}
	return table, nil
}

// cells describes one step. Nobody stops at an optional one, and the next is measured from the last required one.
func (t *tally) cells(steps []stepTally, i int) []any {
	var fromPrevious, open, dropped any
	step, optional := steps[i], t.rules.optional
	if i > 0 {
		fromPrevious = report.Ratio(step.users, steps[optional.before(i)].users)
	}
	if !optional.has(i) {
		if open = step.open; i+1 < len(steps) && t.rules.order != "independent" {
			dropped = step.users - step.open - steps[optional.after(i)].users
		}
	}
	return []any{
		int64(i + 1), t.Names[i], step.users, report.Ratio(step.users, steps[0].users), fromPrevious,
		medianSeconds(step.waits), open, dropped,
	}
}
