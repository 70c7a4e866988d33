package views

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/experiment"
	"footfall/report/experiment/lift"
	"footfall/web"
	"footfall/web/chart"
)

// verdict is the data of the "experiment-verdict" template.
type verdict struct {
	Tone, Title string
	Sentences   []string
	Facts       []web.Option
	// Chart draws the goal that is current among Goals, and may be nil.
	Chart *web.Block
	Goals []web.Option
}

func experimentVerdict(_ context.Context, r *web.Result) (*web.Block, error) {
	return web.NewBlock("experiment-verdict", verdictOf(r)), nil
}

// experimentFinding is the verdict with the lift over time.
func experimentFinding(_ context.Context, r *web.Result) (*web.Block, error) {
	v, goals, drawn := verdictOf(r), resultsByGoal(r), 0
	for goal := range goals {
		if query.Letter(goal) == r.Get(drawnGoalParam) {
			drawn = goal
		}
	}
	for goal, variants := range goals {
		if slices.ContainsFunc(variants, variantResult.isJudged) {
			v.Goals = append(v.Goals, web.Option{
				Label: goalName(r, goal), URL: r.Link(drawnGoalParam, query.Letter(goal)), Current: goal == drawn,
			})
		}
	}
	v.Chart = liftOverTime(r, drawn, goals[drawn])
	return web.NewBlock("experiment-verdict", v), nil
}

var verdictRanks = []string{experiment.Higher, experiment.Lower, experiment.Unclear, experiment.TooFew, experiment.Similar}

// verdictOf judges by the first goal, and tells of the others where they have moved.
func verdictOf(r *web.Result) verdict {
	goals := resultsByGoal(r)
	v := verdict{Facts: experimentFacts(r)}
	if split := summaryOf(r).Split; split != nil && split.Uneven {
		v.warnOfSplit(r, goals[0], split)
		return v
	} else if len(goals[0]) == 1 {
		v.Title, v.Sentences = r.T("Only one variant has been seen"), []string{r.T("There is nothing to compare it with.")}
		return v
	}
	leader := slices.MinFunc(goals[0][1:], func(a, b variantResult) int {
		return cmp.Or(cmp.Compare(slices.Index(verdictRanks, a.Verdict), slices.Index(verdictRanks, b.Verdict)),
			cmp.Compare(math.Abs(report.Float(b.Lift)), math.Abs(report.Float(a.Lift))))
	})
	v.judge(r, leader, goals[0][0])
	for goal, variants := range goals {
		for _, other := range variants {
			if other.tone() != "" && (goal > 0 || other.Variant != leader.Variant) {
				v.Sentences = append(v.Sentences, r.T("Also: %s.", other.change(r, goal)))
			}
		}
	}
	return v
}

func (v *verdict) judge(r *web.Result, leader, control variantResult) {
	v.Tone = leader.tone()
	if leader.Verdict == experiment.TooFew {
		v.Title = r.T("Too little data for a verdict")
		v.Sentences = []string{r.T(
			"Each variant needs %[1]d users, and about %[2]d who reach the goal. Their outcomes must not all be equal.",
			lift.FewestUnits, lift.FewestConversions)}
		return
	}
	v.Sentences = []string{r.T("“%[1]s” has %[2]s, against %[3]s for “%[4]s”.",
		leader.Variant, formatMean(r, 0, leader.Mean), formatMean(r, 0, control.Mean), control.Variant)}
	if leader.Low != nil {
		v.Sentences[0] += " " + r.T("With 95%% confidence, the true lift is between %[1]s and %[2]s.",
			signedRate(leader.Low), signedRate(leader.High))
	}
	switch effect := r.Get("effect") + "%"; leader.Verdict {
	case experiment.Similar:
		v.Title = r.T("Any change in %[1]s is smaller than %[2]s", goalName(r, 0), effect)
	case experiment.Unclear:
		v.Title = r.T("No clear change in %s yet", goalName(r, 0))
		v.Sentences = append(v.Sentences, leader.outlook(r, effect)...)
	default:
		v.Title = leader.change(r, 0)
	}
}

func (v variantResult) change(r *web.Result, goal int) string {
	name, size := goalName(r, goal), r.Format(report.Rate, math.Abs(report.Float(v.Lift)))
	switch isHigher := v.Verdict == experiment.Higher; {
	case v.Lift == nil && isHigher:
		return r.T("“%[1]s” raises %[2]s", v.Variant, name)
	case v.Lift == nil:
		return r.T("“%[1]s” lowers %[2]s", v.Variant, name)
	case isHigher:
		return r.T("“%[1]s” raises %[2]s by %[3]s", v.Variant, name, size)
	}
	return r.T("“%[1]s” lowers %[2]s by %[3]s", v.Variant, name, size)
}

func (v variantResult) outlook(r *web.Result, effect string) []string {
	switch {
	case v.Needed == nil:
		return nil
	case v.MoreDays == int64(0):
		return []string{r.T(
			"This many users detect a lift of %s four times in five. The interval still allows a change of that size.", effect)}
	case v.MoreDays == nil:
		return []string{r.T("Detecting a lift of %[1]s takes about %[2]s users, but none have joined in the last week.",
			effect, r.Count(v.Needed))}
	}
	return []string{r.T("Detecting a lift of %[1]s takes about %[2]s users. At last week's pace, that needs another %[3]s.",
		effect, r.Count(v.Needed), r.Length(fmt.Sprint(v.MoreDays, "d")))}
}

func (v *verdict) warnOfSplit(r *web.Result, variants []variantResult, split *lift.Split) {
	var shares []string
	for i, variant := range variants {
		shares = append(shares, r.T("“%[1]s” has %[2]s where %[3]s was planned", variant.Variant,
			r.Format(report.Rate, report.Ratio(variant.Units.Int(), summaryOf(r).Units)), r.Format(report.Rate, split.Shares[i])))
	}
	v.Tone, v.Title = "warning", r.T("The split is uneven, so the results cannot be trusted")
	v.Sentences = []string{
		r.T("%s. Chance would almost never do that.", strings.Join(shares, r.T(", "))),
		r.T("Check that every variant sends its exposures. If the split was meant to be uneven, enter it under Planned split."),
	}
}

func experimentFacts(r *web.Result) []web.Option {
	summary := summaryOf(r)
	facts := []web.Option{{Field: r.T("Users"), Label: r.Count(summary.Units), URL: r.People().Link(r.Table, "units")}}
	if summary.Mixed > 0 {
		facts = append(facts, web.Option{
			Field: r.T("Left out for seeing two variants"), Label: r.Count(summary.Mixed),
			URL: r.People().Link(r.Table, experiment.Mixed),
		})
	}
	if summary.Split != nil && !summary.Split.Uneven {
		facts = append(facts, web.Option{Field: r.T("Split"), Label: r.T("As planned")})
	}
	return facts
}

// liftOverTime is nil until there are two days with enough data.
func liftOverTime(r *web.Result, goal int, variants []variantResult) *web.Block {
	summary, bands := summaryOf(r), []chart.Band{}
	for i, variant := range variants {
		band := chart.Band{Name: variant.Variant, Colour: chart.Colour(len(bands))}
		for _, point := range summary.History[goal*len(variants)+i] {
			band.Values, band.Lows = append(band.Values, point.Lift), append(band.Lows, point.Low)
			band.Highs = append(band.Highs, point.High)
			band.Details = append(band.Details, variantResult{Low: point.Low, High: point.High}.interval(r))
		}
		if days := len(band.Values); variant.isJudged() && days > 1 && band.Values[days-2] != nil {
			bands = append(bands, band)
		}
	}
	if len(bands) == 0 {
		return nil
	}
	var ticks, titles []string
	for _, day := range summary.Days {
		ticks, titles = append(ticks, r.ShortDay(day)), append(titles, r.T("Until %s", r.Day(day)))
	}
	drawn := chart.Bands(r.T("Lift over time"), report.Rate, ticks, bands)
	drawn.Titles, drawn.Class = titles, "short"
	return web.ChartBlock(drawn)
}
