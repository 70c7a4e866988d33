package web

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"

	"footfall/report"
	"footfall/store/catalog"
)

const (
	// mostRowsDrawn bounds the result that a chart is made from.
	mostRowsDrawn = 100_000
	rowsPerPage   = 50
	rowsPerPanel  = 8
)

// Result is a report on its way to a page or a panel.
type Result struct {
	*Page
	Report *report.Report
	View   View
	Extent report.Extent
	// EventNames are the readable ones, and LeftOut names the segment that the project leaves out by default.
	EventNames catalog.EventNames
	LeftOut    string
	// Here is the address that the controls link to, and State its query string.
	Here  string
	State url.Values
	// Values is what the report is asked: the state with the view's defaults and without paging.
	Values url.Values

	// Table holds every row if the view draws anything, in the report's own order.
	Table   *report.Table
	Failure *Failure
	Notes   []string
	Figures []Figure
	// The parts of the page. Any may be nil.
	Custom, Intro, Chart, Rows, More *Block

	holdsAllRows bool
}

// Failure is why a page has no result.
type Failure struct{ Message, Param string }

// NewResult prepares a report for the page's project. Run or RunPanel then fills it in.
func (p *Page) NewResult(ctx context.Context, r *report.Report, state url.Values) (*Result, error) {
	result := &Result{Page: p, Report: r, View: views[r.Name], Here: p.ProjectURL("/" + r.Name), State: state, Values: url.Values{}}
	maps.Copy(result.Values, result.View.Defaults)
	if state.Get("from") != "" {
		result.Values.Del("days")
	}
	maps.Copy(result.Values, state)
	for _, name := range slices.Concat(result.View.PageParams, []string{"sort", "limit", "offset", "show"}) {
		result.Values.Del(name)
	}
	if result.View.Prepare != nil {
		result.View.Prepare(result, result.Values)
	}
	var err error
	if result.Extent, err = report.ReadExtent(ctx, p.Project); err != nil {
		return result, err
	}
	return result, result.readNames(ctx)
}

// Get returns a parameter's value on this page, or its default.
func (r *Result) Get(name string) string {
	param, _ := r.Report.Param(name)
	return cmp.Or(append(r.List(name), param.Default)...)
}

// List returns the values of a repeated parameter on this page.
func (r *Result) List(name string) []string {
	values, given := r.State[name]
	if !given {
		values = r.View.Defaults[name]
	}
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

// Run answers the report and makes every part of its page.
func (r *Result) Run(ctx context.Context) error {
	if r.View.FitsShortData {
		r.fitShortData()
	}
	err := r.answer(ctx, r.View.needsAllRows(), rowsPerPage)
	if err == nil && r.HasRows() {
		err = r.makeParts(ctx)
	}
	return cmp.Or(err, r.make(ctx, &r.Custom, r.View.Controls))
}

// fitShortData keeps a first file of a few days from standing at the end of a month of zeros.
func (r *Result) fitShortData() {
	days := int(r.Extent.Last - r.Extent.First + 1)
	usual, _ := strconv.Atoi(r.Get("days"))
	fewest := 2
	if _, needsTwoRanges := r.Report.Param("baseline"); needsTwoRanges {
		days, fewest = days/2, 1
	}
	if !r.Extent.Empty() && days < usual && !slices.ContainsFunc([]string{"from", "to", "days"}, r.State.Has) {
		r.Values.Set("days", strconv.Itoa(max(days, fewest)))
		r.View.Defaults = changed(r.View.Defaults, []string{"days", r.Values.Get("days")})
	}
}

// CoversAllData reports whether a longer range would find nothing more.
func (r *Result) CoversAllData() bool {
	return r.Table.Meta.From <= r.Extent.First && r.Table.Meta.To >= r.Table.Meta.Horizon
}

func (r *Result) answer(ctx context.Context, all bool, pageSize int) (err error) {
	if err := r.make(ctx, &r.Intro, r.View.Intro); err != nil || r.Intro != nil {
		return err
	}
	if r.holdsAllRows = all; all {
		r.Table, err = r.Ask(ctx, "limit", strconv.Itoa(mostRowsDrawn))
	} else {
		r.Table, err = r.askPage(ctx, pageSize)
	}
	if err != nil {
		r.Table = nil
		return err
	}
	for _, note := range r.Table.Meta.Notes {
		r.Notes = append(r.Notes, r.T(note))
	}
	r.translateShopNotes()
	if asOf := r.Table.Meta.AsOf; !asOf.IsZero() {
		r.Notes = append(r.Notes, r.T("These figures are as of %s. Later events are still being added.", r.Moment(asOf.In(r.Project.Location))))
	}
	if all && r.Table.Meta.Truncated && !r.View.RanksOnly { // a chart of some rows would pass for one of all
		r.View.Figures, r.View.Chart, r.View.Table, r.View.More, r.View.Panels = nil, nil, nil, nil, nil
		r.Notes = append(r.Notes, r.T("There are too many rows to draw. Choose a shorter range or a coarser breakdown."))
	}
	if previous := r.Table.Previous; previous != nil && all && previous.Meta.Truncated {
		r.Table.Previous = nil
	} else if previous != nil && previous.Meta.From < r.Extent.First {
		r.Notes = append(r.Notes, r.T("The data begins on %s, so it covers only part of the previous period.", r.Day(r.Extent.First)))
	}
	if r.View.Notes != nil && r.HasRows() {
		r.Notes = append(r.Notes, r.View.Notes(r)...)
	}
	return nil
}

func (r *Result) makeParts(ctx context.Context) error {
	return Together(ctx,
		r.makeFigures,
		func(ctx context.Context) error { return r.make(ctx, &r.Chart, r.View.Chart) },
		func(ctx context.Context) error { return r.makeRows(ctx, rowsPerPage) },
		func(ctx context.Context) error { return r.make(ctx, &r.More, r.View.More) })
}

func (r *Result) make(ctx context.Context, block **Block, part Part) (err error) {
	if part != nil {
		*block, err = part(ctx, r)
	}
	return err
}

func (r *Result) makeFigures(ctx context.Context) (err error) {
	if r.View.Figures != nil {
		r.Figures, err = r.View.Figures(ctx, r)
	}
	return err
}

func (r *Result) makeRows(ctx context.Context, pageSize int) error {
	if err := r.make(ctx, &r.Rows, r.View.Table); err != nil || r.Rows != nil {
		return err
	}
	return r.make(ctx, &r.Rows, func(ctx context.Context, r *Result) (*Block, error) { return r.plainTable(ctx, pageSize) })
}

// HasRows reports whether there is anything to show.
func (r *Result) HasRows() bool { return r.Table != nil && len(r.Table.Rows) > 0 && !r.isBlank() }

// isBlank is true where the periods are rows of zeros, and that tells nothing.
func (r *Result) isBlank() bool {
	return (r.Extent.Empty() || r.View.ZerosAreEmpty) && !slices.ContainsFunc(r.Table.Rows, func(row []any) bool {
		return slices.ContainsFunc(row, func(cell any) bool { return report.Float(cell) != 0 })
	})
}
