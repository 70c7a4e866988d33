package web

import (
	"context"
	"errors"
	"maps"
	"net/url"

	"footfall/calendar"
	"footfall/digest"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/web/chart"
	"footfall/workspace"
)

const (
	briefRows    = 6
	briefColumns = 4
	briefGroups  = 3
)

// chartDays is how far a digest's chart looks back at least, since one day or week makes no line.
var chartDays = map[query.Interval]calendar.Day{query.Daily: 28, query.Weekly: 12 * 7, query.Monthly: 365}

// BriefPanel is what a digest has of one panel, or of a text card.
type BriefPanel struct {
	ID, Title, Caption string
	Card               *workspace.Card
	Sentences          []string
	Figures            []FigureGroup
	Charts             []*BriefChart
	Lists              []BriefList
	Tables             []*Grid

	// Period is the digest's, unless the report needs more days.
	Period digest.Period

	result *ScopedPanel
}

// BriefList is the leading rows of a ranking, or of a chart of bars.
type BriefList struct {
	Name string
	Rows []Rank
}

// Nested is the data of a block that holds others, in which a digest then looks.
type Nested interface{ Blocks() []*Block }

// Worded is the data of a block that a digest can give in sentences.
type Worded interface{ InWords() []string }

func (p *BriefPanel) read(ctx context.Context, b *Brief, w *workspace.Workspace, place *workspace.Panel) error {
	if p.ID, p.Card = place.ID(), place.Card; p.Card != nil {
		p.Title = p.Card.Title
		return nil
	}
	saved, err := workspace.Find(w.Reports, place.Saved)
	if err != nil {
		return err
	}
	p.Title, p.Period = b.NameOf(saved.Named), b.Period
	p.Period.From = min(p.Period.From, p.Period.To+1-b.Site.views[saved.Report].FewestBriefDays)
	show, scope := b.Site.views.showOf(place, saved), PeriodScope(b.Board, p.Period)
	hasChart := show == "chart" || show == "summary"
	if hasChart {
		show = "" // the usual way has the figures too
	}
	result, err := b.runPanel(ctx, saved, show, scope)
	if err != nil {
		return err
	}
	if result.Withheld {
		p.Sentences = []string{b.T("This panel is left out, because the dashboard's filter does not apply to it.")}
		return nil
	}
	drawn := result
	if hasChart {
		if drawn, err = b.lookBack(ctx, saved, result); err != nil {
			return err
		}
	}
	p.fill(result, drawn)
	return p.addGroupTotals(ctx, b, *saved, scope)
}

// addGroupTotals gives numbers to the lines of a breakdown, which a picture has no room for and a chat cannot show.
func (p *BriefPanel) addGroupTotals(ctx context.Context, b *Brief, saved workspace.Saved, scope url.Values) error {
	r := p.result
	if p.Charts == nil || r.View.BriefTotals == nil || !b.isCoveredBy(r) || r.Sides != nil || !r.IsBrokenDown() {
		return nil
	}
	values := saved.Values()
	maps.Copy(values, r.View.BriefTotals)
	saved.Query = values.Encode()
	totals, err := b.runPanel(ctx, &saved, "chart", scope)
	if _, needsPeriods := errors.AsType[*query.ParamError](err); needsPeriods {
		return nil
	} else if err != nil {
		return err
	}
	found := BriefPanel{result: totals}
	found.add(totals, totals.Chart, "")
	p.Lists = append(p.Lists, found.Lists...)
	return nil
}

func (b *Brief) runPanel(
	ctx context.Context, saved *workspace.Saved, show string, scope url.Values,
) (*ScopedPanel, error) {
	r := reports.Find(saved.Report)
	if r == nil || !r.OpenTo(b.Project, saved.Values()) {
		return nil, report.ErrPersonal
	}
	panel, err := b.ownPage().NewScopedPanel(ctx, r, saved, &workspace.Panel{Saved: saved.ID, Show: show}, scope)
	if err != nil {
		return nil, err
	}
	if panel.View.BriefFigures != nil {
		panel.View.Figures = panel.View.BriefFigures
	}
	return panel, panel.Run(ctx)
}

// lookBack returns the panel over a longer range if it draws along an axis, or else the one that it is given.
func (b *Brief) lookBack(ctx context.Context, saved *workspace.Saved, panel *ScopedPanel) (*ScopedPanel, error) {
	if panel.Table == nil || panel.View.ChartsWholeRange || !panel.Report.Takes("from") {
		return panel, nil
	}
	from := max(b.Period.To-chartDays[panel.Table.Meta.Interval]+1, panel.Extent.First)
	if from >= b.Period.From {
		return panel, nil
	}
	scope := Changed(PeriodScope(b.Board, b.Period), "from", from.String(), "compare", "none")
	longer, err := b.runPanel(ctx, saved, "chart", scope)
	if err != nil {
		return nil, err
	}
	found := BriefPanel{result: longer}
	if found.add(longer, longer.Chart, ""); found.Charts == nil {
		return panel, nil
	}
	return longer, nil
}

func (p *BriefPanel) fill(result, drawn *ScopedPanel) {
	p.result, p.Caption, p.Sentences = result, result.Caption(), result.Warnings
	p.addFigures("", result.Figures)
	p.add(result, result.SideFigures, "")
	p.add(drawn, drawn.Chart, "")
	if p.Charts == nil {
		p.add(result, result.Rows, "")
	}
	switch {
	case !result.HasRows():
		p.Sentences = append(p.Sentences, result.T("Nothing in this range"))
	case len(p.Sentences)+len(p.Figures)+len(p.Charts)+len(p.Lists)+len(p.Tables) == 0:
		p.Sentences = []string{result.T("This does not fit into a digest. Open it to see it.")}
	case result.NeedsNotes():
		p.Sentences = append(p.Sentences, result.Notes...)
	}
}

// add takes what it can from a part of a panel. segment names whom the part is about, if not everyone.
func (p *BriefPanel) add(from *ScopedPanel, block *Block, segment string) {
	if block == nil {
		return
	}
	switch data := block.Data.(type) {
	case []Figure:
		p.addFigures(segment, data)
	case sideFigures:
		for _, row := range data.Rows {
			p.addFigures(row.Name, row.Figures)
		}
	case []SideBlock:
		for _, side := range data {
			p.add(from, side.Block, side.Name)
		}
	case *chart.Chart:
		p.addChart(from, data, segment)
	case Ranking:
		p.Lists = append(p.Lists, BriefList{joined(segment, data.Measure), data.Rows[:min(len(data.Rows), briefRows)]})
	case *Grid:
		p.Tables = append(p.Tables, corner(data, segment))
	case Worded:
		p.Sentences = append(p.Sentences, data.InWords()...)
	case Nested:
		for _, inner := range data.Blocks() {
			p.add(from, inner, segment)
		}
	}
}

// corner is the first rows and columns of a table.
func corner(whole *Grid, label string) *Grid {
	part := &Grid{Label: label, Head: whole.Head[:min(len(whole.Head), briefColumns)]}
	for _, row := range whole.Rows[:min(len(whole.Rows), briefRows)] {
		part.Rows = append(part.Rows, row[:min(len(row), briefColumns)])
	}
	return part
}
