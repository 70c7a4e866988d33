package web

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/workspace"
)

// ReportPage is a result with the parts that its page or panel shows.
type ReportPage struct {
	Result
	Failure *Failure
	Figures []Figure
	// The parts of the page. Any may be nil. SideFigures stands in for Figures where segments are compared.
	InBar, Custom, Intro, SideFigures, Chart, Rows, More *Block

	// workspace is nil unless the reader may save the report, and saved unless it is a saved one.
	workspace *workspace.Workspace
	saved     *workspace.Saved
	flags     []workspace.Note
}

// Failure is why a page has no result.
type Failure struct{ Message, Param string }

// NewReportPage prepares a report for the page's project. Run or RunPanel then fills it in.
func (p *Page) NewReportPage(ctx context.Context, r *report.Report, params url.Values) (*ReportPage, error) {
	state, err := p.NewState(ctx, r, params)
	state.askAgainst()
	return &ReportPage{Result: Result{State: *state}}, err
}

// Run answers the report and makes every part of its page.
func (p *ReportPage) Run(ctx context.Context) error {
	if p.View.FitsShortData {
		p.fitShortData()
	}
	err := p.answer(ctx, p.View.needsAllRows(), rowsPerPage)
	if err == nil && p.HasRows() {
		err = Together(ctx,
			p.makeFigures,
			p.makeChart,
			p.makeRows,
			func(ctx context.Context) error { return p.show(ctx, &p.More, p.View.More, nil) })
	}
	return cmp.Or(err, p.make(ctx, &p.Custom, p.View.Controls), p.make(ctx, &p.InBar, p.View.Bar))
}

// RunPanel answers the report and makes only what the state's show asks for: chart (the default, or the
// table where there is none), table, figures, summary (figures and chart), ranking or one of the view's Panels.
func (p *ReportPage) RunPanel(ctx context.Context) error {
	show := cmp.Or(p.Params.Get("show"), "chart")
	if !slices.Contains([]string{"chart", "table", "figures", "summary", "ranking"}, show) &&
		p.View.Panels[show] == nil {
		return query.Invalid("show", "%q is not chart, table, figures, summary or ranking", show)
	}
	p.Params.Del("show")
	err := p.answer(ctx, p.View.needsAllRows() && show != "ranking", RowsPerPanel)
	if err != nil || !p.HasRows() {
		return err
	}
	if part := p.View.Panels[show]; part != nil {
		return p.show(ctx, &p.Rows, part, nil)
	}
	if show == "ranking" {
		ranking := func(_ context.Context, r *Result) (*Block, error) { return r.Grids().ranking(), nil }
		return p.show(ctx, &p.Rows, ranking, nil)
	}
	if show == "figures" || show == "summary" {
		err = p.makeFigures(ctx)
	}
	if err == nil && (show == "chart" || show == "summary") {
		err = p.makeChart(ctx)
	}
	if err == nil && p.Chart == nil && p.Figures == nil && p.SideFigures == nil {
		err = p.makeRows(ctx)
	}
	return err
}

// NeedsNotes reports whether a panel's numbers would mislead without the notes, for which it otherwise has no room.
func (p *ReportPage) NeedsNotes() bool {
	return p.NamesUnknown() || !p.Table.Meta.AsOf.IsZero() || p.Table.MixesCurrencies()
}

// ReadActions reads what the buttons above the report need.
func (p *ReportPage) ReadActions(ctx context.Context) (err error) {
	if p.flags, err = workspace.Notes(ctx, p.Project); err == nil && p.CanEdit {
		p.workspace, err = workspace.Read(ctx, p.Project)
	}
	return err
}

// WhyURL asks why this page's figure changed. It is "" without such a metric, or without earlier data.
func (p *ReportPage) WhyURL() string {
	if p.View.WhyURL == nil || !p.HasRows() || p.Table.Meta.From <= p.Extent.First {
		return ""
	}
	return p.View.WhyURL(p.Leading())
}

func (p *ReportPage) answer(ctx context.Context, all bool, pageSize int) error {
	if err := p.make(ctx, &p.Intro, p.View.Intro); err != nil || p.Intro != nil {
		return err
	}
	p.HoldsAllRows, p.pageSize = all, pageSize
	table, err := p.askRows(ctx, pageSize)
	if p.hasLateBaseline(err) {
		p.Params, p.Values = Changed(p.Params, "baseline", ""), Changed(p.Values, "baseline", "")
		p.Notes = []string{p.T("The chosen baseline does not lie before these dates, so the previous period is used.")}
		table, err = p.askRows(ctx, pageSize)
	}
	if err != nil {
		return err
	}
	if p.Table = table; table.Previous != nil {
		p.Earlier = &table.Previous.Meta
	}
	p.Notes = append(p.Notes, p.translateNotes(p.Table.Meta)...)
	p.dropWhatMisleads()
	if !p.HasRows() && !p.Extent.Empty() {
		if err := p.make(ctx, &p.Intro, p.View.NoRows); err != nil {
			return err
		}
	}
	if p.Table.Sides != nil {
		return p.splitSides(ctx)
	}
	return p.addNotes(ctx)
}

// hasLateBaseline is true where the dates have moved, as under a dashboard's, so that a baseline no longer fits.
func (p *ReportPage) hasLateBaseline(err error) bool {
	invalid, refused := errors.AsType[*query.ParamError](err)
	_, malformed := calendar.ParseDay(p.Values.Get("baseline"))
	return refused && invalid.Param == "baseline" && malformed == nil
}

func (p *ReportPage) askRows(ctx context.Context, pageSize int) (*report.Table, error) {
	if p.HoldsAllRows {
		return p.Ask(ctx, "limit", strconv.Itoa(MostRowsDrawn))
	}
	return p.askPage(ctx, pageSize)
}

// dropWhatMisleads takes out what rests on only some of the rows.
func (p *ReportPage) dropWhatMisleads() {
	if p.HoldsAllRows && p.Table.Meta.Truncated && !p.View.RanksOnly {
		p.View.Figures, p.View.Chart, p.View.Table, p.View.More, p.View.Panels = nil, nil, nil, nil, nil
		p.View.SidesChart, p.View.SidesTable = nil, nil
		p.Notes = append(p.Notes,
			p.T("There are too many rows to draw. Choose a shorter range or a coarser breakdown."))
	}
	if previous := p.Table.Previous; previous != nil && p.HoldsAllRows && previous.Meta.Truncated {
		p.Table.Previous = nil
	}
}

func (p *ReportPage) make(ctx context.Context, block **Block, part Part) (err error) {
	if part != nil {
		*block, err = part(ctx, p.Leading())
	}
	return err
}

func (p *ReportPage) makeFigures(ctx context.Context) (err error) {
	switch {
	case p.View.Figures == nil:
	case p.Sides != nil:
		p.SideFigures, err = p.compareFigures(ctx)
	default:
		p.Figures, err = p.View.Figures(ctx, p.ForTotals())
	}
	return err
}

func (p *ReportPage) makeChart(ctx context.Context) error {
	return p.show(ctx, &p.Chart, p.View.Chart, p.View.SidesChart)
}

func (p *ReportPage) makeRows(ctx context.Context) error {
	together := p.View.SidesTable
	if p.View.Table == nil {
		together = InOneTable(plainTable)
	}
	return p.show(ctx, &p.Rows, func(ctx context.Context, r *Result) (*Block, error) {
		if r.View.Table != nil {
			if block, err := r.View.Table(ctx, r); block != nil || err != nil {
				return block, err
			}
		}
		return plainTable(ctx, r)
	}, together)
}

func plainTable(ctx context.Context, r *Result) (*Block, error) {
	grid, err := r.Grids().page(ctx, r.pageSize)
	if err != nil {
		return nil, err
	}
	return grid.Block(), nil
}
