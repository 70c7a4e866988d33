package views

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/experiment"
	"footfall/web"
	"footfall/web/i18n"
)

// variantResult is one row of an experiment.
type variantResult struct {
	Variant   string    `column:"variant"`
	Units     web.Datum `column:"units"`
	Converted web.Datum `column:"converted"`
	Mean      any       `column:"mean"`
	Lift      any       `column:"lift"`
	Low       any       `column:"low"`
	High      any       `column:"high"`
	P         any       `column:"p_value"`
	Verdict   string    `column:"verdict"`
	Needed    any       `column:"units_needed"`
	MoreDays  any       `column:"more_days"`
}

func summaryOf(r *web.Result) experiment.Summary {
	return r.Table.Meta.Extra[experiment.SummaryKey].(experiment.Summary)
}

// resultsByGoal has each goal's variants, the control first.
func resultsByGoal(r *web.Result) [][]variantResult {
	rows := web.RowsOf[variantResult](r.Table)
	return slices.Collect(slices.Chunk(rows, len(rows)/len(summaryOf(r).Goals)))
}

// isJudged is false where a lift would mislead.
func (v variantResult) isJudged() bool {
	return v.Verdict != "" && v.Verdict != experiment.TooFew && v.Verdict != experiment.Uneven
}

func (v variantResult) tone() string {
	return map[string]string{experiment.Higher: "good", experiment.Lower: "bad", experiment.Uneven: "warning"}[v.Verdict]
}

var signs = strings.NewReplacer("+0.0%", "0.0%", "-0.0%", "0.0%", "-", "−")

func signedRate(rate any) string {
	if rate == nil {
		return i18n.NoValue
	}
	return signs.Replace(fmt.Sprintf("%+.1f%%", 100*report.Float(rate)))
}

func (v variantResult) interval(r *web.Result) string {
	if v.Low == nil {
		return ""
	}
	return r.T("%[1]s to %[2]s", signedRate(v.Low), signedRate(v.High))
}

func formatMean(r *web.Result, goal int, mean any) string {
	column := summaryOf(r).Goals[goal]
	if column.Type = column.ShownType(); column.Measure.Aggregate == query.Distinct {
		column.Type = report.Rate
	}
	return r.FormatIn(column, mean)
}

// resultsTable is the data of the "experiment-results" template.
type resultsTable struct {
	Columns map[string]report.Column
	Effect  string
	Goals   []goalResults
}

type goalResults struct {
	Letter, Name string
	Rows         []resultRow
}

type resultRow struct {
	Variant, Lift, Interval, P, Verdict, Tone, MoreDays string
	Units, Mean                                         web.Cell
	Bar                                                 *intervalBar
}

// intervalBar places an interval, in per cent of a width that has zero in the middle.
type intervalBar struct{ Start, Length, Point float64 }

func experimentResults(_ context.Context, r *web.Result) (*web.Block, error) {
	table := resultsTable{Columns: map[string]report.Column{}, Effect: r.Get("effect") + "%"}
	for _, column := range r.Table.Columns {
		column.Label, column.Help = r.T(column.Label), r.T(column.Help) // a template's t knows no unit
		table.Columns[column.Name] = column
	}
	for goal, variants := range resultsByGoal(r) {
		results, reach := goalResults{Letter: query.Letter(goal), Name: goalName(r, goal)}, 0.01
		for _, v := range variants {
			if v.isJudged() {
				reach = max(reach, math.Abs(report.Float(v.Low)), math.Abs(report.Float(v.High)))
			}
		}
		for _, v := range variants {
			results.Rows = append(results.Rows, v.row(r, goal, reach))
		}
		table.Goals = append(table.Goals, results)
	}
	return web.NewBlock("experiment-results", table), nil
}

func (v variantResult) row(r *web.Result, goal int, reach float64) resultRow {
	row := resultRow{
		Variant: v.Variant, Units: web.Cell{Text: r.Count(v.Units.Int()), URL: r.People().Of(v.Units)},
		Mean: web.Cell{
			Text: formatMean(r, goal, v.Mean), URL: r.People().Of(v.Converted),
			Title: r.T("%s: %v", r.T("Reached the goal"), r.Count(v.Converted.Int())),
		},
		Tone: v.tone(), Verdict: map[string]string{
			"": r.T("Control"), experiment.Higher: r.T("Higher"), experiment.Lower: r.T("Lower"),
			experiment.Similar: r.T("About the same"), experiment.Unclear: r.T("Not clear yet"),
			experiment.TooFew: r.T("Too little data"), experiment.Uneven: r.T("Uneven split"),
		}[v.Verdict],
	}
	if !v.isJudged() {
		return row
	}
	row.Lift, row.Interval, row.P = signedRate(v.Lift), v.interval(r), fmt.Sprintf("%.3f", report.Float(v.P))
	if report.Float(v.P) < 0.001 {
		row.P = "<0.001"
	}
	if row.MoreDays = i18n.NoValue; v.Verdict == experiment.Unclear {
		row.MoreDays = r.Format(report.Integer, v.MoreDays)
	}
	if place := func(rate any) float64 { return 50 + 46*report.Float(rate)/reach }; v.Low != nil {
		row.Bar = &intervalBar{place(v.Low), place(v.High) - place(v.Low), place(v.Lift)}
	}
	return row
}
