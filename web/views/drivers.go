package views

import (
	"context"
	"slices"
	"strings"

	"footfall/report"
	"footfall/report/drivers"
	"footfall/web"
)

func driversView() web.View {
	return web.View{
		ChartsWholeRange: true,
		Hidden:           []string{"early", "later", "goal", "goal_filter"},
		Omitted:          []string{"p_value"},
		Describe:         dropSearchNote, Controls: driversBuilder, NoRows: noDrivers,
		Figures: driversFigures, Chart: driversFindings, Table: driversTable, Caption: driversCaption,
		DescribeKey: describeFactorKey,
	}
}

func driversBuilder(_ context.Context, r *web.Result) (*web.Block, error) {
	return web.NewBlock("retention-events", retentionEvents{
		Values: r.Export().URL("/values"),
		Rows:   []eventRow{newEventRow(&r.State, r.T("New users who came back to do"), "goal", "goal_filter")},
		Rules:  []*web.Block{r.Controls().For("early"), r.Controls().For("later")},
	}), nil
}

// outcomeName is empty where any event counts.
func outcomeName(s *web.State) string {
	events, where := s.Names().Selected(s.List("goal")), s.Names().Conditions(s.Conditions("goal_filter"))
	if events != nil {
		where = slices.Insert(where, 0, strings.Join(events, " "+s.T("or")+" "))
	}
	return strings.Join(where, " · ")
}

func driversCaption(r *web.Result) []string {
	if name := outcomeName(&r.State); name != "" {
		return []string{r.T("Outcome: %s", name)}
	}
	return nil
}

func noDrivers(_ context.Context, r *web.Result) (*web.Block, error) {
	summary, known := drivers.SummaryOf(r.Table)
	card := noFindings{Title: r.T(drivers.NothingToShow)}
	if !known {
		card.Title = r.T("No segment has a finding.")
	} else if card.Title = r.T(summary.Note()); summary.Note() == drivers.NothingToShow {
		card.Text = r.T("New users: %[1]s. Thresholds tried: %[2]s.", r.Count(summary.Users), r.Count(summary.Tried))
	} else {
		card.Text = r.T("New users count once their first %[1]s and the %[2]s after that are over. This range has %[3]s.",
			r.Length(r.Get("early")), r.Length(r.Get("later")), r.Count(summary.Users))
	}
	if !r.CoversAllData() {
		card.Link = web.Option{
			Label: r.T("Show all time"), URL: r.Link("days", "", "to", "", "range", "", "from", r.Extent.First.String()),
		}
	}
	return web.NewBlock("no-findings-card", card), nil
}

var (
	searchedColumn = report.Column{
		Label: "New users", Type: report.Integer, Help: "New users of the range whose two windows have closed.",
	}
	outcomeColumn = report.Column{
		Label: "Came back", Type: report.Rate, Help: "The share of them who had the outcome in the later window.",
	}
	triedColumn = report.Column{
		Label: "Thresholds tried", Type: report.Integer,
		Help: "Each event was tried with every number of times. The findings are corrected for all of these tries.",
	}
)

func driversFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	summary, _ := drivers.SummaryOf(r.Table)
	searched := r.NewFigure(searchedColumn, summary.Users, nil)
	outcome := r.NewFigure(outcomeColumn, report.Ratio(summary.WithOutcome, summary.Users), nil)
	searched.URL, outcome.URL = r.People().Link(r.Table, drivers.Searched), r.People().Link(r.Table, drivers.WithOutcome)
	return []web.Figure{searched, outcome, r.NewFigure(triedColumn, int64(summary.Tried), nil)}, nil
}

type driverRow struct {
	Event   string    `column:"event"`
	AtLeast int64     `column:"at_least"`
	Users   web.Datum `column:"users"`
	Others  web.Datum `column:"others"`
	With    float64   `column:"rate_with"`
	Without float64   `column:"rate_without"`
}

func driversFindings(_ context.Context, r *web.Result) (*web.Block, error) {
	list, rows := findingList{Footnote: r.T(drivers.Association)}, web.RowsOf[driverRow](r.Table)
	for i, row := range rows[:min(len(rows), mostFindings)] {
		event, early := r.EventNames.Of(row.Event), r.Length(r.Get("early"))
		list.Findings = append(list.Findings, contrast{
			Rank: i + 1, Good: row.With > row.Without, Sentence: row.sentence(r),
			Term: web.Option{Label: event}, Detail: timesPhrase(&r.State, row.AtLeast),
			Bars: []contrastBar{
				newContrastBar(r, r.T("These users"), row.With, row.Users),
				newContrastBar(r, r.T("The others"), row.Without, row.Others),
			},
			Segment: segmentOf(r, row.Users, r.T("%[1]s ≥ %[2]d in the first %[3]s", event, row.AtLeast, early)),
		})
	}
	return web.NewBlock("contrasts", list), nil
}

func (row driverRow) sentence(r *web.Result) string {
	event, times := r.EventNames.Of(row.Event), timesPhrase(&r.State, row.AtLeast)
	with, without := r.Format(report.Rate, row.With), r.Format(report.Rate, row.Without)
	if goal := outcomeName(&r.State); goal != "" {
		return r.T("Users who do “%[1]s” %[2]s in their first %[3]s later do “%[6]s” %[4]s of the time, against %[5]s.",
			event, times, r.Length(r.Get("early")), with, without, goal)
	}
	return r.T("Users who do “%[1]s” %[2]s in their first %[3]s come back %[4]s of the time, against %[5]s.",
		event, times, r.Length(r.Get("early")), with, without)
}

func driversTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	return withoutRowFilters(grid).Block(), nil
}
