package views

import (
	"context"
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
	// Parts are the mix effect and the rate effect.
	Parts []web.Option
	// Length is the bar's, in per cent of the longest.
	Length float64
	// opposes says that the row moved against the whole.
	opposes bool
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

func (w whyRow) text(cell web.Datum) string { return w.Format(whyColumn(w.Result).Type, cell.Value()) }

func (w whyRow) count(cell web.Datum) string { return w.Count(cell.Int()) }

func (w whyRow) isTrend() bool { return w.Get("metric") == why.Trend }

func (w whyRow) parts() (parts []web.Option) {
	for _, name := range []string{"mix_effect", "rate_effect"} {
		if at := w.Table.Index(name); at >= 0 {
			parts = append(parts, web.Option{
				Field: w.T(w.Table.Columns[at].Label), Label: signed(w.Result, report.Float(w.cells.Cause.Row[at])),
			})
		}
	}
	return parts
}

func (w whyRow) kind() cause.Kind { return cause.Kind(w.cells.Cause.Value().(string)) }

func whyFindings(_ context.Context, r *web.Result) (*web.Block, error) {
	if lacksBaseline(r) {
		return web.NewBlock("why-findings", whyFindingList{{
			Title: r.T("Not enough earlier data"), Sentence: r.T("Choose a shorter range, or later days to compare with."),
		}}), nil
	}
	rows, largest := web.RowsOf[whyCells](r.Table), math.SmallestNonzeroFloat64
	for _, cells := range rows {
		largest = max(largest, math.Abs(cells.Effect.Float()))
	}
	var findings whyFindingList
	for i, cells := range rows {
		row := whyRow{r, cells}
		effect := cells.Effect.Float()
		finding := whyFinding{
			Cause: r.T(whyCauses[row.kind()]), Sentence: row.sentence(), Share: row.share(),
			People: row.people(), Effect: signed(r, effect), Length: 100 * (math.Abs(effect) / largest),
			opposes: cells.Share.Float() < 0,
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
			finding.Parts = row.parts()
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
		{Label: w.T("Users before: %s", w.count(w.cells.UsersBefore)), URL: w.People().Of(w.cells.UsersBefore)},
		{Label: w.T("Users now: %s", w.count(w.cells.UsersNow)), URL: w.People().Of(w.cells.UsersNow)},
	}, func(link web.Option) bool { return link.URL == "" })
}

func (w whyRow) isEveryone() bool {
	totals := whyTotals(w.Result)
	return w.cells.UsersBefore.Value() == totals.UsersBefore && w.cells.UsersNow.Value() == totals.UsersNow
}

// group names the row's combination, and links to the metric's own report filtered to it, or else broken down.
func (w whyRow) group() (terms []web.Option, address string) {
	metric := whyMetric(w.Result)
	values := web.Changed(whyQuestion(w.Result, metric), "compare", "previous")
	if w.Get("baseline") != "" { // the report would compare with other days than these
		values.Set("compare", "none")
	}
	if query.WholeMonths(w.Table.Meta.From, w.Table.Meta.To) > 0 && w.Against() == query.SameWeekdays {
		values.Set("against", string(query.PeriodBefore)) // here, months stand against months
	}
	var names []string
	filters, filterable := slices.Clip(values["filter"]), true
	for i, column := range w.Table.Columns[:w.cells.Cause.Index] {
		if value, named := w.cells.Cause.Row[i].(string); named {
			terms = append(terms, web.Option{
				Field: w.FieldLabel(column.Name, column.Label), Label: w.Names().Cell(column, value),
			})
			names, filters = append(names, column.Name), append(filters, web.FilterFor(column.Name, value))
			filterable = filterable && slices.Contains(whyTotals(w.Result).Filterable, column.Name)
		}
	}
	if filterable {
		values["filter"] = filters
	} else {
		values.Set("by", query.JoinValues(names))
	}
	return terms, web.WithQuery(w.ProjectURL("/"+metric.Report.Name), values)
}
