package experiment

import (
	"math"
	"strconv"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/experiment/lift"
)

// The verdicts on a variant and a goal. The control has none.
const (
	Higher  = "higher"
	Lower   = "lower"
	Similar = "similar" // any lift is smaller than the one that matters
	Unclear = "unclear"
	TooFew  = "too_few"
	Uneven  = "uneven_split"
)

// The notes on a table.
const (
	unseenControl = "Nobody saw the control. Check its spelling, or choose another."
	beganEarlier  = "The experiment began before these dates, so the results are not adjusted for the past. " +
		"Start the range on its first day."
	rollsOn = "These dates move on every day and leave out the experiment's start, so looking daily is not safe. " +
		"Start the range on its first day."
	oneLookOnly = "The fixed test holds only if you decide once, on a day that was planned beforehand."
)

// Notes lists them, for translating.
var Notes = []string{unseenControl, beganEarlier, rollsOn, oneLookOnly}

// SummaryKey is the key of the Summary in Meta.Extra.
const SummaryKey = "experiment"

// Summary is what a table says beyond its rows.
type Summary struct {
	Units int64 `json:"units"`
	// Mixed counts the units that are left out, since they saw two variants.
	Mixed int64 `json:"mixed_units"`
	// Early counts those that were also exposed shortly before the range.
	Early    int64       `json:"early_units"`
	PerDay   float64     `json:"units_per_day"`
	Adjusted bool        `json:"adjusted"`
	Split    *lift.Split `json:"split"`
	// History has, for each row of the unsorted table, a point for each of the Days. It is null for the control.
	Days    []calendar.Day `json:"days"`
	History [][]Point      `json:"history"`
	// Goals say how each goal's means are shown.
	Goals []report.Column `json:"-"`
}

// Point is a lift as it stood after some day. It is null while there was too little data.
type Point struct {
	Lift any `json:"lift"`
	Low  any `json:"low"`
	High any `json:"high"`
}

func (d *design) columns() []report.Column {
	return []report.Column{
		{Name: "goal", Label: "Goal", Type: report.Text, Key: true},
		{Name: "variant", Label: "Variant", Type: report.Text, Key: true, Shows: d.exposures[0].variant.Name},
		{Name: "units", Label: "Users", Type: report.Integer, Help: "Users who were exposed to this variant and no other."},
		{Name: "converted", Label: "Reached the goal", Type: report.Integer,
			Help: "Users with at least one goal event since their first exposure."},
		{Name: "mean", Label: "Per user", Type: report.Number,
			Help: "The goal's observed average. Users without a goal event count as zero."},
		{Name: "lift", Label: "Lift", Type: report.Rate,
			Help: "The variant's average over the control's, less one, after any adjustment for the past."},
		{Name: "low", Label: "Low", Type: report.Rate, Help: "The lower end of the lift's 95% interval."},
		{Name: "high", Label: "High", Type: report.Rate, Help: "The upper end of the lift's 95% interval."},
		{Name: "p_value", Label: "p-value", Type: report.Number,
			Help: "Corrected for the number of comparisons. A verdict needs less than 0.05."},
		{Name: "verdict", Label: "Verdict", Type: report.Text},
		{Name: "units_needed", Label: "Users needed", Type: report.Integer,
			Help: "How many users, in all variants, detect a lift of the chosen size four times in five."},
		{Name: "more_days", Label: "More days", Type: report.Integer,
			Help: "Days until a lift of the chosen size would be detected four times in five, at last week's pace."},
	}
}

// analysis turns a tally into rows.
type analysis struct {
	*tally
	Summary
	method lift.Method
	// order has the variants of the rows, and totals their moments for each goal.
	order  []string
	totals [][]lift.Moments
}

func (d *design) table(t *tally) (_ *report.Table, err error) {
	// Once a variant has shaped the past, adjusting would take out some of its effect. A few testers do no harm.
	isLate := t.early*100 > t.members
	a := analysis{
		tally: t, order: t.ordered(),
		method: lift.Method{Sequential: d.Text("test") == "sequential", Adjust: d.Bool("adjust") && !isLate},
	}
	a.Summary = Summary{
		Units: t.members, Mixed: t.mixed, Early: t.early, PerDay: t.pace(), Adjusted: a.method.Adjust, Days: t.looks,
	}
	table := &report.Table{Columns: d.columns(), Meta: report.Meta{Notes: d.notes}}
	if a.order != nil {
		compared := a.replay()
		if a.Split, err = checkSplit(d.Text("split"), a.order, a.totals[0]); err != nil {
			return nil, err
		}
		table.Rows = a.rows(compared)
		noControl := a.totals[0][0].Units == 0
		for i, applies := range []bool{noControl, isLate, d.rolls && !isLate, !a.method.Sequential} {
			if applies {
				table.Meta.Notes = append(table.Meta.Notes, Notes[i])
			}
		}
	}
	table.Meta.Extra = map[string]any{SummaryKey: a.Summary}
	return table, nil
}

// replay compares the variants at every look, and returns the last comparisons.
func (a *analysis) replay() (compared [][]lift.Comparison) {
	for _, g := range a.goals {
		a.totals, a.Goals = append(a.totals, make([]lift.Moments, len(a.order))), append(a.Goals, g.column)
	}
	a.History = make([][]Point, len(a.goals)*len(a.order))
	for look := range a.looks {
		a.advance(a.totals, a.order, look)
		compared = a.method.Compare(a.totals)
		for row := range a.History {
			point, c := Point{}, compared[row/len(a.order)][row%len(a.order)]
			if c.Enough {
				point = Point{cell(c.Lift), cell(c.Low), cell(c.High)}
			}
			if row%len(a.order) > 0 {
				a.History[row] = append(a.History[row], point)
			}
		}
	}
	return compared
}

func (a *analysis) rows(compared [][]lift.Comparison) (rows [][]any) {
	for g, goal := range a.goals {
		for v, variant := range a.order {
			total, c := a.totals[g][v], compared[g][v]
			var verdict, needed, days any
			if v > 0 {
				verdict = a.verdict(c)
				needed, days = a.outlook(c)
			}
			rows = append(rows, []any{
				goal.column.Label, variant, int64(total.Units), int64(total.Converted), cell(total.Mean()),
				cell(c.Lift), cell(c.Low), cell(c.High), cell(c.P), verdict, needed, days,
			})
		}
	}
	return rows
}

func (a *analysis) effect() float64 { return float64(a.Int("effect")) / 100 }

func (a *analysis) verdict(c lift.Comparison) string {
	switch {
	case a.Split != nil && a.Split.Uneven:
		return Uneven
	case !c.Enough:
		return TooFew
	case c.Direction() > 0:
		return Higher
	case c.Direction() < 0:
		return Lower
	case -a.effect() < c.Low && c.High < a.effect():
		return Similar
	}
	return Unclear
}

// outlook gives the units that detecting the chosen effect takes, and the days until there are as many.
func (a *analysis) outlook(c lift.Comparison) (needed, days any) {
	const beyondReach = 1e15
	units := math.Ceil(float64(a.members) * a.method.Growth(c, a.effect(), len(a.goals)*(len(a.order)-1)))
	switch missing := units - float64(a.members); {
	case !c.Enough || math.IsNaN(units) || units > beyondReach:
		return nil, nil
	case missing <= 0:
		return int64(units), int64(0)
	case a.PerDay > 0:
		return int64(units), int64(math.Ceil(missing / a.PerDay))
	}
	return int64(units), nil
}

// cell keeps ten digits, since the last ones depend on the order in which units were added up.
func cell(number float64) any {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return nil
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 10, 64), 64)
	return rounded
}
