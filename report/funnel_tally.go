package report

import (
	"math/bits"
	"slices"

	"footfall/calendar"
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

// funnelTally adds up outcomes.
type funnelTally struct {
	*Funnel
	groups       [][]stepTally
	edges        []int64 // of the bins, in milliseconds
	bins         []ConversionBin
	periodStarts []int64
	periods      []ConversionPeriod
	totals       []int64
}

func newFunnelTally(f *Funnel) *funnelTally {
	t, q := &funnelTally{Funnel: f}, f.q
	from := int64(0)
	for _, edge := range append(slices.Clone(conversionEdges), f.rules.window/1000) {
		if edge = min(edge, f.rules.window/1000); edge > from {
			t.edges, t.bins, from = append(t.edges, edge*1000), append(t.bins, ConversionBin{From: from, To: edge}), edge
		}
	}
	for _, period := range q.Periods() {
		end := q.Shift(period, 1).Start(q.Project.Location).UnixMilli()
		t.periodStarts = append(t.periodStarts, period.Start(q.Project.Location).UnixMilli())
		t.periods = append(t.periods, ConversionPeriod{Period: period, Complete: end+f.rules.window <= f.rules.now})
	}
	if len(q.By) == 0 {
		t.stepsOf(0)
	}
	return t
}

func (t *funnelTally) stepsOf(group uint32) []stepTally {
	for int(group) >= len(t.groups) {
		t.groups = append(t.groups, nil)
	}
	if t.groups[group] == nil {
		t.groups[group] = make([]stepTally, len(t.Steps))
	}
	return t.groups[group]
}

func (t *funnelTally) add(outcome *Outcome) {
	steps, times := t.stepsOf(outcome.Group), outcome.Times
	for reached := outcome.Reached; reached != 0; reached &= reached - 1 {
		steps[bits.TrailingZeros32(reached)].users++
	}
	if len(times) == 0 {
		return
	}
	for step := 1; step < len(times); step++ {
		steps[step].waits = append(steps[step].waits, times[step]-times[step-1])
	}
	if outcome.Open {
		steps[len(times)-1].open++
	}
	period := t.periodAt(outcome.Began)
	period.Entered++
	if len(times) == len(steps) {
		total := times[len(times)-1] - times[0]
		bin, _ := slices.BinarySearch(t.edges, total)
		period.Converted++
		t.bins[bin].Users++
		t.totals = append(t.totals, total)
	}
}

// periodAt guesses from the periods' mean length, which is hardly ever off and much quicker than a search.
func (t *funnelTally) periodAt(ms int64) *ConversionPeriod {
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

func (t *funnelTally) table() (*Table, error) {
	table := &Table{Columns: t.q.Columns(nil,
		Column{Name: "step", Label: "Step", Type: Integer, Key: true},
		Column{Name: "name", Label: "Event", Type: Text},
		Column{Name: "users", Label: "Users", Type: Integer, Help: "Users whose deepest attempt got at least this far."},
		Column{Name: "rate_from_first", Label: "Of the first step", Type: Rate, Help: "Users as a share of those at the first step."},
		Column{Name: "rate_from_previous", Label: "Of the previous step", Type: Rate, Help: "Users as a share of those at the step before."},
		Column{Name: "median_seconds", Label: "Median time", Type: Seconds, Help: "Time since the step before. Of a user's attempts, the first that got furthest counts."},
		Column{Name: "open", Label: "Still open", Type: Integer, Help: "Users who stopped at this step and still have time to go on."})}
	var groups []uint32
	for group, steps := range t.groups {
		if steps != nil {
			groups = append(groups, uint32(group))
		}
	}
	if err := CheckSize(len(groups) * len(t.Steps)); err != nil {
		return nil, err
	}
	t.Groups.sortGroups(groups, func(group uint32) int64 { return t.groups[group][0].users })
	for _, group := range groups {
		steps := t.groups[group]
		for i, step := range steps {
			var fromPrevious any
			if i > 0 {
				fromPrevious = Ratio(step.users, steps[i-1].users)
			}
			table.Rows = append(table.Rows, append(t.Groups.Cells(group),
				int64(i+1), t.Steps[i], step.users, Ratio(step.users, steps[0].users), fromPrevious, medianSeconds(step.waits), step.open))
		}
	}
	if t.rules.order != "independent" {
		for i, period := range t.periods {
			t.periods[i].Rate = Ratio(period.Converted, period.Entered)
		}
		table.Meta.Extra = map[string]any{"time_to_convert": t.bins, "over_time": t.periods, "median_seconds": medianSeconds(t.totals)}
	}
	return table, nil
}

// medianSeconds reorders milliseconds and returns their median, or nil.
func medianSeconds(ms []int64) any {
	if len(ms) == 0 {
		return nil
	}
	middle := len(ms) / 2
	selectNth(ms, middle)
	return float64(slices.Max(ms[:(len(ms)+1)/2])+ms[middle]) / 2000
}

// selectNth puts the nth smallest number in its place, with none larger before it, in linear time.
func selectNth(numbers []int64, n int) {
	for tries := 64; len(numbers) > 16 && tries > 0; tries-- {
		pivot, low, high := numbers[len(numbers)/2], 0, len(numbers)-1
		for low <= high {
			for numbers[low] < pivot {
				low++
			}
			for numbers[high] > pivot {
				high--
			}
			if low <= high {
				numbers[low], numbers[high] = numbers[high], numbers[low]
				low, high = low+1, high-1
			}
		}
		if n < low {
			numbers = numbers[:low]
		} else {
			numbers, n = numbers[low:], n-low
		}
	}
	slices.Sort(numbers)
}
