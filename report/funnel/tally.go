package funnel

import (
	"math/bits"
	"slices"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/report"
)

// ConversionBin counts the users whose whole funnel took more than From seconds and at most To.
// The first bin includes 0.
type ConversionBin struct {
	From  int64 `json:"from_seconds"`
	To    int64 `json:"to_seconds"`
	Users int64 `json:"users"`
}

// ConversionPeriod counts the users whose first attempt began in a period, and how many of them finished.
type ConversionPeriod struct {
	Period    calendar.Day `json:"period"`
	Entered   int64        `json:"entered"`
	Converted int64        `json:"converted"`
	// Rate is nil if nobody entered.
	Rate any `json:"rate"`
	// Complete is false while an attempt from the period may still be running.
	Complete bool `json:"complete"`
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
	groups       [][]stepTally
	edges        []int64 // of the bins, in milliseconds
	bins         []ConversionBin
	periodStarts []int64
	periods      []ConversionPeriod
	totals       []int64
}

func newTally(f *Funnel) *tally {
	t, p := &tally{Funnel: f}, f.p
	from := int64(0)
	for _, edge := range append(slices.Clone(conversionEdges), f.rules.window/1000) {
		if edge = min(edge, f.rules.window/1000); edge > from {
			t.edges, t.bins, from = append(t.edges, edge*1000), append(t.bins, ConversionBin{From: from, To: edge}), edge
		}
	}
	for _, period := range p.Periods() {
		end := p.Shift(period, 1).Start(p.Project.Location).UnixMilli()
		t.periodStarts = append(t.periodStarts, period.Start(p.Project.Location).UnixMilli())
		t.periods = append(t.periods, ConversionPeriod{Period: period, Complete: end+f.rules.window <= f.rules.now})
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
		addSteps(t.stepsOf(group), outcome)
	}
	times := outcome.Times
	if len(times) == 0 {
		return
	}
	period := t.periodAt(outcome.Began)
	period.Entered++
	if len(times) == len(t.steps) {
		total := times[len(times)-1] - times[0]
		bin, _ := slices.BinarySearch(t.edges, total)
		period.Converted++
		t.bins[bin].Users++
		t.totals = append(t.totals, total)
	}
}

func addSteps(steps []stepTally, outcome *Outcome) {
	for reached := outcome.Reached; reached != 0; reached &= reached - 1 {
		steps[bits.TrailingZeros32(reached)].users++
	}
	for step := 1; step < len(outcome.Times); step++ {
		steps[step].waits = append(steps[step].waits, outcome.Times[step]-outcome.Times[step-1])
	}
	if outcome.Open {
		steps[len(outcome.Times)-1].open++
	}
}

// periodAt guesses from the periods' mean length, which is hardly ever off and much quicker than a search.
func (t *tally) periodAt(ms int64) *ConversionPeriod {
	starts, last := t.periodStarts, len(t.periods)-1
	at := min(max(int((ms-starts[0])*int64(len(starts))/(t.rules.until-starts[0])), 0), last)
	for at > 0 && ms < starts[at] {
		at--
	}
	for at < last && ms >= starts[at+1] {
		at++
	}
	return &t.periods[at]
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
		steps := t.groups[group]
		for i, step := range steps {
			var fromPrevious any
			if i > 0 {
				fromPrevious = report.Ratio(step.users, steps[i-1].users)
			}
			table.Rows = append(table.Rows, append(t.Groups.Cells(group),
				int64(i+1), t.Names[i], step.users, report.Ratio(step.users, steps[0].users), fromPrevious,
				medianSeconds(step.waits), step.open))
		}
	}
	if t.rules.order != "independent" {
		for i, period := range t.periods {
			t.periods[i].Rate = report.Ratio(period.Converted, period.Entered)
		}
		table.Meta.Extra = map[string]any{"time_to_convert": t.bins, "over_time": t.periods,
			"median_seconds": medianSeconds(t.totals)}
	}
	return table, nil
}
