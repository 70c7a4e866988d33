package views

import (
	"context"
	"fmt"
	"math"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/report/why"
	"footfall/report/why/cause"
	"footfall/web"
)

// whyFinding is one row of the "why-findings" template.
type whyFinding struct {
	// Rank is 0 for the rows that name no group, which have a Title instead of Terms.
	Rank                   int
	Title, Cause, Sentence string
	Terms                  []web.Option
	Effect, Share, Tone    string
	URL                    string
	// People open the group's users in the two periods.
	People []web.Option
	// Length is the bar's, in per cent of the longest.
	Length float64
}

var whyCauses = map[cause.Kind]string{
	cause.Rate: "Rate changed", cause.Release: "New version", cause.Mix: "Mix of users",
}

type whyCells struct {
	Cause       web.Datum `column:"cause"`
	Before      web.Datum `column:"before"`
	Now         web.Datum `column:"now"`
	Peers       web.Datum `column:"peers"`
	UsersBefore web.Datum `column:"users_before"`
	UsersNow    web.Datum `column:"users_now"`
	Effect      web.Datum `column:"effect"`
	Share       web.Datum `column:"share"`
}

// whyRow puts one row of the why report into words.
type whyRow struct {
	*web.Result
	cells whyCells
}

func (w whyRow) text(cell web.Datum) string { return w.Format(cell.Column().Type, cell.Value()) }

func (w whyRow) kind() cause.Kind { return cause.Kind(w.cells.Cause.Value().(string)) }

func whyFindings(_ context.Context, r *web.Result) (*web.Block, error) {
	if lacksBaseline(r) {
		return web.NewBlock("why-findings", []whyFinding{{
			Title: r.T("Not enough earlier data"), Sentence: r.T("Choose a shorter range, or later days to compare with."),
		}}), nil
	}
	rows, largest := web.RowsOf[whyCells](r.Table), math.SmallestNonzeroFloat64
	for _, cells := range rows {
		largest = max(largest, math.Abs(cells.Effect.Float()))
	}
	var findings []whyFinding
	for i, cells := range rows {
		row := whyRow{r, cells}
		effect := cells.Effect.Float()
		finding := whyFinding{
			Cause: r.T(whyCauses[row.kind()]), Sentence: row.sentence(), Share: row.share(),
			People: row.people(), Effect: signed(r, effect), Length: 100 * (math.Abs(effect) / largest),
		}
		switch {
		case row.kind() == why.Open:
			finding.Title = r.T("Attempts still open")
		case row.kind() == why.Rest && row.isEveryone():
			finding.Title = r.T("No group stands out")
		case row.kind() == why.Rest:
			finding.Title = r.T("Everyone else")
		default:
			finding.Rank, finding.Tone = i+1, map[bool]string{true: "good", false: "bad"}[effect > 0]
			finding.Terms, finding.URL = row.group()
		}
		findings = append(findings, finding)
	}
	return web.NewBlock("why-findings", findings), nil
}

func (w whyRow) people() (links []web.Option) {
	if w.kind() == why.Open {
		return nil
	}
	return slices.DeleteFunc([]web.Option{
		{Label: w.T("Users before: %s", w.text(w.cells.UsersBefore)), URL: w.People().Of(w.cells.UsersBefore)},
		{Label: w.T("Users now: %s", w.text(w.cells.UsersNow)), URL: w.People().Of(w.cells.UsersNow)},
	}, func(link web.Option) bool { return link.URL == "" })
}

func (w whyRow) isEveryone() bool {
	totals := whyTotals(w.Result)
	return w.cells.UsersBefore.Value() == totals.UsersBefore && w.cells.UsersNow.Value() == totals.UsersNow
}

// group names the row's combination, and links to the metric's own report filtered to it.
func (w whyRow) group() (terms []web.Option, address string) {
	metric := whyMetric(w.Result)
	values := web.Changed(whyQuestion(w.Result, metric), "compare", "previous")
	if w.Get("baseline") != "" { // the report would compare with other days than these
		values.Set("compare", "none")
	}
	if query.WholeMonths(w.Table.Meta.From, w.Table.Meta.To) > 0 && w.Against() == query.SameWeekdays {
		values.Set("against", string(query.PeriodBefore)) // here, months stand against months
	}
	for i, column := range w.Table.Columns[:w.cells.Cause.Index] {
		if value, named := w.cells.Cause.Row[i].(string); named {
			terms = append(terms, web.Option{
				Field: w.FieldLabel(column.Name, column.Label), Label: w.Format(report.Text, value),
			})
			values["filter"] = append(slices.Clip(values["filter"]), web.FilterFor(column.Name, value))
		}
	}
	return terms, web.WithQuery(w.ProjectURL("/"+metric.Report.Name), values)
}

func (w whyRow) namesVersion() bool {
	for i, column := range w.Table.Columns[:w.cells.Cause.Index] {
		field, _ := query.EventFields.Find(column.Name)
		if field.Type == query.Version && w.cells.Cause.Row[i] != nil {
			return true
		}
	}
	return false
}

func (w whyRow) sentence() string {
	metric, before, now := w.T(whyMetric(w.Result).Column.Label), w.text(w.cells.Before), w.text(w.cells.Now)
	switch w.kind() {
	case cause.Count:
		if w.cells.Before.Float() == 0 {
			return w.T("This group had nobody before, and has %s users now.", now)
		}
		if w.namesVersion() {
			return w.T("This group went from %s to %s users, and other versions did not make up the loss.", before, now)
		}
		return w.T("This group went from %s to %s users.", before, now)
	case cause.Rate:
		return w.T("%s went from %s to %s in this group, which has %s users now.", metric, before, now,
			w.text(w.cells.UsersNow))
	case cause.Release:
		return w.T("%s is %s among these %s users. Their peers on other versions had %s before.", metric, now,
			w.text(w.cells.UsersNow), w.text(w.cells.Peers))
	case cause.Mix:
		return w.mixSentence(metric)
	case why.Open:
		return w.T("The latest attempts have not had their full time. In the earlier period, this much conversion came after the same point.")
	}
	switch {
	case !w.isEveryone() && before == now:
		return w.T("%s stayed at %s outside the groups above.", metric, now)
	case !w.isEveryone():
		return w.T("%s went from %s to %s outside the groups above.", metric, before, now)
	case whyTotals(w.Result).Notable:
		return w.T("No group moved clearly more than the others. The cause may affect everyone, or lie in another dimension.")
	}
	return w.T("No group moved beyond random variation. A longer range can show smaller causes.")
}

func (w whyRow) mixSentence(metric string) string {
	totals, rate := whyTotals(w.Result), w.text(w.cells.Now)
	before, now := w.cells.UsersBefore.Float()/float64(totals.UsersBefore),
		w.cells.UsersNow.Float()/float64(totals.UsersNow)
	if before > now {
		rate = w.text(w.cells.Before)
	}
	return w.T("This group went from %s to %s of the users. %s is %s in it, against %s for everyone else.",
		w.Format(report.Rate, before), w.Format(report.Rate, now), metric, rate, w.text(w.cells.Peers))
}

func (w whyRow) share() string {
	switch percent := math.Round(100 * w.cells.Share.Float()); {
	case w.cells.Share.Value() == nil:
		return ""
	case percent < 0:
		return w.T("Against the change")
	case percent > 100:
		return w.T("More than the whole change")
	default:
		return w.T("%s of the change", fmt.Sprintf("%.0f%%", math.Abs(percent)))
	}
}

// signed writes a difference in the metric: users, or points of a rate.
func signed(r *web.Result, difference float64) string {
	size := math.Round(math.Abs(difference))
	text := r.Count(int64(size))
	if whyMetric(r).Column.Type == report.Rate {
		size = math.Round(1000*math.Abs(difference)) / 10
		text = fmt.Sprintf("%.1f", size) + r.T(" pt")
	}
	switch {
	case size == 0:
		return text
	case difference < 0:
		return "−" + text
	}
	return "+" + text
}
