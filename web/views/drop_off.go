package views

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/drivers"
	"footfall/report/funnel"
	"footfall/report/why"
	"footfall/store"
	"footfall/web"
)

func dropOffView() web.View {
	return web.View{
		ChartsWholeRange: true,
		Hidden:           append([]string{"after"}, why.FindMetric("funnel").Params...),
		Labels:           funnelView().Labels,
		Empty:            "Nobody has gone on from this step or dropped off at it.",
		Prepare:          prepareFunnel, Describe: dropSearchNote, Controls: dropOffBuilder, Intro: funnelIntro,
		Figures: dropOffFigures, Table: dropOffFindings, More: dropOffPaths,
		Panels:    map[string]web.Part{"chart": dropOffFindings},
		StepNames: stepNames, DescribeKey: describeFactorKey,
		Caption: func(r *web.Result) []string { return []string{r.T("After step %d", afterStep(&r.State))} },
	}
}

func afterStep(s *web.State) int {
	number, _ := strconv.Atoi(s.Get("after"))
	return number
}

func dropOffBuilder(ctx context.Context, r *web.Result) (*web.Block, error) {
	steps, err := funnelBuilder(ctx, r)
	param, _ := r.Report.Param("after")
	menu, names := &web.Control{State: &r.State, Param: param}, stepNames(&r.State)
	for i, step := range stepsOf(&r.State) {
		if !step.optional && i+1 < len(names) {
			menu.Options = append(menu.Options, web.Option{
				Label: fmt.Sprintf("%d. %s", i+1, names[i]), URL: r.Link("after", strconv.Itoa(i+1)),
				Current: afterStep(&r.State) == i+1,
			})
		}
	}
	if builder := steps.Data.(stepBuilder); menu.Options != nil {
		builder.Rules = slices.Insert(builder.Rules, 0, web.NewBlock("control-menu", menu))
		steps.Data = builder
	}
	return steps, err
}

// linkDropOff leads from each step in a funnel's table to what separates those who dropped off there, unless a
// breakdown stands before the steps.
func linkDropOff(r *web.Result, grid *web.Grid, stepColumn int) {
	if !slices.Contains([]string{"ordered", "strict"}, r.Get("order")) || stepColumn > 0 ||
		r.Project.Audience == store.LinkReaders {
		return
	}
	question, steps := whyQuestion(r, why.FindMetric("funnel")), stepsOf(&r.State)
	if question.Del("against"); r.Table.Meta.Interval == query.Weekly || r.Table.Meta.Interval == query.Monthly {
		question = web.Changed(question, r.WholeRange()...) // the range has widened to whole periods
		question.Del("interval")
	}
	grid.Head = append(grid.Head, web.Heading{Label: r.T("Why?")})
	for i, cells := range grid.Rows {
		number, _ := strconv.Atoi(cells[stepColumn].Text)
		link := web.Cell{Class: "drop-off"}
		if number < len(steps) && !steps[number-1].optional {
			link.Text = r.T("See what differs")
			link.URL = web.WithQuery(r.ProjectURL("/drop-off"), web.Changed(question, "after", strconv.Itoa(number)))
		}
		grid.Rows[i] = append(cells, link)
	}
}

var (
	wentOnColumn  = report.Column{Label: "Went on", Type: report.Integer, Help: "Users who took the next step."}
	droppedColumn = report.Column{
		Label: "Dropped off", Type: report.Integer, Help: "Users who stopped at this step and have no time left to go on.",
	}
)

func dropOffFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	summary, _ := drivers.SummaryOf(r.Table)
	wentOn := r.NewFigure(wentOnColumn, summary.WithOutcome, nil)
	dropped := r.NewFigure(droppedColumn, summary.Users-summary.WithOutcome, nil)
	wentOn.URL, dropped.URL = r.People().Link(r.Table, "went_on"), r.People().Link(r.Table, funnel.Dropped)
	return []web.Figure{wentOn, dropped}, nil
}

type dropOffRow struct {
	Kind         string    `column:"kind"`
	Field        string    `column:"field"`
	Value        string    `column:"value"`
	AtLeast      int64     `column:"at_least"`
	WentOn       web.Datum `column:"went_on"`
	Dropped      web.Datum `column:"dropped"`
	ShareWentOn  float64   `column:"share_went_on"`
	ShareDropped float64   `column:"share_dropped"`
}

func dropOffFindings(_ context.Context, r *web.Result) (*web.Block, error) {
	summary, _ := drivers.SummaryOf(r.Table)
	if summary.Note() != drivers.Association {
		return web.NewBlock("no-findings", noFindings{Title: r.T(summary.Note())}), nil
	}
	list, shown := findingList{Footnote: r.T(drivers.Association)}, map[string]int{}
	rows := slices.CompactFunc(web.RowsOf[dropOffRow](r.Table), dropOffRow.repeats)
	for _, row := range rows {
		// Each kind gets its places, or the many values of one property could crowd out every event.
		if shown[row.Kind]++; row.Kind != drivers.Path && shown[row.Kind] <= mostFindings*2/3 {
			list.Findings = append(list.Findings, row.contrast(r, len(list.Findings)+1))
		}
	}
	if summary.Found > len(list.Findings) {
		list.Footnote += " " + r.T("The download has all %s findings.", r.Count(summary.Found))
	}
	return web.NewBlock("contrasts", list), nil
}

// repeats is true of one finding under two fields, as when both the platform and the system are android.
func (row dropOffRow) repeats(other dropOffRow) bool {
	return row.Kind == other.Kind && row.Value == other.Value &&
		row.WentOn.Int() == other.WentOn.Int() && row.Dropped.Int() == other.Dropped.Int()
}

func (row dropOffRow) contrast(r *web.Result, rank int) contrast {
	c := contrast{
		Rank: rank, Good: row.ShareWentOn > row.ShareDropped, Detail: r.T("at the step"),
		Term: web.Option{Field: r.Names().Field(row.Field), Label: row.Value},
		Bars: []contrastBar{
			newContrastBar(r, r.T("Went on"), row.ShareWentOn, row.WentOn),
			newContrastBar(r, r.T("Dropped off"), row.ShareDropped, row.Dropped),
		},
	}
	if row.Kind == drivers.Action {
		c.Detail = r.T("%s after the step", timesPhrase(&r.State, row.AtLeast))
	}
	if row.Field == query.EventField.Name {
		c.Term = web.Option{Label: r.EventNames.Of(row.Value)}
	}
	term := strings.TrimSpace(c.Term.Field + " " + c.Term.Label)
	if c.Good {
		c.Sentence = r.T("This holds for %[1]s of the users who went on, and for %[2]s of the rest.",
			c.Bars[0].Share, c.Bars[1].Share)
		c.Segment = segmentOf(r, row.WentOn, r.T("Went on after step %[1]d · %[2]s", afterStep(&r.State), term))
	} else {
		slices.Reverse(c.Bars) // the first has the finding's colour
		c.Sentence = r.T("This holds for %[1]s of the users who dropped off, and for %[2]s of the rest.",
			c.Bars[0].Share, c.Bars[1].Share)
		c.Segment = segmentOf(r, row.Dropped, r.T("Dropped off after step %[1]d · %[2]s", afterStep(&r.State), term))
	}
	return c
}

func dropOffPaths(_ context.Context, r *web.Result) (*web.Block, error) {
	help := r.T("The first three things that they did after the step, in any session. Repeats in a row count as one.")
	return web.NewBlock("titled-cards", []titled{
		{r.T("Paths of those who went on"), help, pathRanking(r, "went_on", r.T("Straight to the next step"))},
		{r.T("Paths of those who dropped off"), help, pathRanking(r, funnel.Dropped, r.T("Nothing more"))},
	}), nil
}

func pathRanking(r *web.Result, column, nothing string) *web.Block {
	rows, counts := web.RowsOf[dropOffRow](r.Table), web.DataOf(r.Table, column)
	shares, ranking := web.DataOf(r.Table, "share_"+column), web.Ranking{Name: r.T("Path"), Measure: r.T("Users")}
	for i, row := range rows {
		if row.Kind != drivers.Path || counts[i].Int() == 0 {
			continue
		}
		name := nothing
		if row.Value != "" {
			name = strings.Join(r.Names().Events(query.SplitValues(row.Value)), " → ")
		}
		ranking.Rows = append(ranking.Rows, web.Rank{
			Name: web.Cell{Text: name, Title: name}, Length: 100 * shares[i].Float(),
			Value: web.Cell{
				Text: r.Count(counts[i].Int()) + " · " + r.Format(report.Rate, shares[i].Value()), URL: r.People().Of(counts[i]),
			},
		})
	}
	if ranking.Rows == nil {
		return web.NewBlock("no-findings", noFindings{Text: r.T("Nothing in this range")})
	}
	slices.SortStableFunc(ranking.Rows, func(a, b web.Rank) int { return cmp.Compare(b.Length, a.Length) })
	ranking.Rows = ranking.Rows[:min(len(ranking.Rows), drivers.PathsListed)]
	return web.NewBlock("ranking", ranking)
}
