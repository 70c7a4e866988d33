package views

import (
	"cmp"
	"context"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/report/trends"
	"footfall/store/dictionary"
	"footfall/web"
)

// editingParam names the saved metric that the page's first formula, or else its first metric, is to replace.
const editingParam = "editing"

// metricBuilder is the data of the "trend-builder" template.
type metricBuilder struct {
	*web.State
	rows              trendRows
	Metrics, Formulas []rowControls
	SavedNames        []string
	PickerLabels      map[string]string
	// Address is the page's own, as the builder reads it.
	Address, AddFormula string
	// Next is the row that a new metric gets, and nil if there is no room.
	Next    *rowControls
	Editing *rowControls
	Charts  []web.Option
	Options []*web.Block
}

type rowControls struct {
	*web.State
	// Prefix stands before the parameters of a formula.
	Letter, Prefix, Column string
	Place                  int

	Events, OwnEvents    []string
	Saved, Field, Text   string
	Name, Description    string
	Format               query.Format
	Measure              query.Measure
	Counts, Measures     []web.Option
	Filters              *web.Block
	Switches             []*web.Block
	Drawn                bool
	Toggle, Copy, Remove string
}

// Param names one of the row's parameters.
func (c rowControls) Param(name string) string { return trends.Numbered(c.Prefix+name, c.Place) }

// newMetricBuilder makes the rows of metrics and formulas.
func newMetricBuilder(ctx context.Context, r *web.Result) (*metricBuilder, error) {
	defined, err := dictionary.Read(ctx, r.Project)
	if err != nil {
		return nil, err
	}
	b := &metricBuilder{State: &r.State, rows: rowsOf(&r.State), SavedNames: []string{}}
	b.PickerLabels = map[string]string{
		"any": r.T("Any event"), "saved": r.T("Saved metrics"), "events": r.T("Events"), "pages": r.T("Pages"),
	}
	for _, saved := range defined.Metrics {
		b.SavedNames = append(b.SavedNames, saved.Name)
	}
	b.Address = web.WithQuery(r.Here, r.Params)
	for place := range b.rows.metrics {
		b.Metrics = append(b.Metrics, b.metricControls(place))
	}
	for place := range b.rows.formulas {
		c := b.formulaControls(place)
		// A saved formula keeps no formats of its metrics, so it takes the one that followed from them.
		hasFormat := func(row trendRow) bool { return row.get("format")+row.get("saved") != "" }
		if r.Table != nil && slices.ContainsFunc(b.rows.metrics, hasFormat) {
			c.Format = r.Table.Columns[r.Table.Index(c.Column)].Shown
		}
		b.Formulas = append(b.Formulas, c)
	}
	b.offerMore()
	if saved := defined.Metrics.Find(r.Get(editingParam)); saved != nil && r.CanEdit {
		b.Editing = &slices.Concat(b.Formulas, b.Metrics)[0]
		b.Editing.Saved, b.Editing.Name, b.Editing.Description = saved.Name, saved.Name, saved.Description
	}
	return b, nil
}

func trendBuilder(ctx context.Context, r *web.Result) (*web.Block, error) {
	b, err := newMetricBuilder(ctx, r)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(r.View.Hidden, trendChartParam.Name) {
		b.Charts, b.Options = chartChoices(&r.State), trendOptions(r)
	}
	return web.NewBlock("trend-builder", b), nil
}

func (b *metricBuilder) link(rows trendRows) string {
	return web.WithQuery(b.Here, rows.into(web.Changed(b.Params, "sort", "")))
}

// offerMore lets a new metric count what the last one counts, and a new formula divide the first two.
func (b *metricBuilder) offerMore() {
	metrics, formulas := b.rows.metrics, b.rows.formulas
	if len(metrics) < trends.MaxMetrics {
		b.Next = &rowControls{Place: len(metrics), Measure: metrics[len(metrics)-1].measure()}
		if b.Next.Measure.NeedsField() {
			b.Next.Measure = query.Measures[0]
		}
	}
	if len(formulas) < trends.MaxMetrics {
		formula := trendRow{"formula": {map[bool]string{true: "A/B", false: "A"}[len(metrics) > 1]}}
		b.AddFormula = b.link(trendRows{metrics, append(slices.Clip(formulas), formula)}) +
			"#" + trends.Numbered("formula", len(formulas))
	}
}

func (b *metricBuilder) metricControls(place int) rowControls {
	row := b.rows.metrics[place]
	c := rowControls{
		State: b.State, Place: place, Letter: query.Letter(place), Column: trends.Numbered("value", place),
		Events: b.Names().Selected(row["event"]), Saved: row.get("saved"), Measure: row.measure(),
		Field: b.Names().Field(cmp.Or(row.get("field"), "value")),
	}
	for _, event := range row["event"] {
		c.OwnEvents = append(c.OwnEvents, query.Unescape(event))
	}
	where := report.Param{Name: c.Param("filter"), Label: "Where", Kind: report.FilterParam, Repeated: true}
	c.Filters = b.Controls().Filters(where, c.OwnEvents)
	if c.Saved == "" {
		c.offerMeasures(row)
		c.Switches = append(c.Switches, b.Controls().For(c.Param("first")))
	}
	if len(b.rows.metrics) < trends.MaxMetrics {
		c.Copy = b.link(trendRows{append(slices.Clip(b.rows.metrics), row), b.rows.formulas})
	}
	if len(b.rows.metrics) > 1 {
		c.Remove = b.link(b.rows.withoutMetric(place))
	}
	c.complete(row, b.rows.isDrawn(place))
	return c
}

// offerMeasures keeps events and users one click away. A measure of a field opens the picker for it, except a sum,
// which is mostly of the value.
func (c *rowControls) offerMeasures(row trendRow) {
	for i, measure := range query.Measures {
		option := web.Option{
			Label: c.T(measure.Label), URL: c.Link(c.Param("measure"), measure.Name), Current: measure == c.Measure,
		}
		if measure.NeedsField() && measure.Aggregate != query.Sum && row.get("field") == "" {
			option.URL += "#" + c.Param("field")
		}
		if i < 2 {
			c.Counts = append(c.Counts, option)
		} else {
			c.Measures = append(c.Measures, option)
		}
	}
}

func (b *metricBuilder) formulaControls(place int) rowControls {
	row := b.rows.formulas[place]
	c := rowControls{
		State: b.State, Place: place, Prefix: formulaPrefix, Letter: "ƒ", Column: trends.Numbered("formula", place),
		Text:   row.get("formula"),
		Remove: b.link(trendRows{b.rows.metrics, slices.Delete(slices.Clone(b.rows.formulas), place, place+1)}),
	}
	c.complete(row, row.get("hidden") != "true")
	return c
}

// complete adds what metrics and formulas both have.
func (c *rowControls) complete(row trendRow, drawn bool) {
	c.Name, c.Drawn = row.get("name"), drawn
	c.Toggle = c.Link(c.Param("hidden"), map[bool]string{true: "true", false: "false"}[drawn])
	auto := [2]string{"", c.T("Auto")}
	c.Switches = append(c.Switches,
		choices(c.State, c.Param("format"), "Show as", auto, [2]string{"number", c.T("Plain")}, [2]string{"percent", "%"},
			[2]string{"money", c.T("Money")}, [2]string{"time", c.T("Duration")}),
		choices(c.State, c.Param("axis"), "Axis", auto, [2]string{"left", c.T("Left")}, [2]string{"right", c.T("Right")}))
}

// choices is a control with a button for each pair of a value and its translated label.
func choices(s *web.State, name, label string, pairs ...[2]string) *web.Block {
	control := &web.Control{State: s, Param: report.Param{Name: name, Label: label}}
	for _, pair := range pairs {
		control.Options = append(control.Options,
			web.Option{Label: pair[1], URL: s.Link(name, pair[0]), Current: pair[0] == s.Get(name)})
	}
	return web.NewBlock("control-segments", control)
}

func topControl(s *web.State) *web.Block {
	counts := []string{"5", "10", "20"}
	if chosen := s.Get("top"); chosen != "0" && !slices.Contains(counts, chosen) {
		counts = append(counts, chosen)
	}
	pairs := [][2]string{{"0", s.T("All")}}
	for _, count := range counts {
		pairs = append(pairs, [2]string{count, count})
	}
	return choices(s, "top", "Top values", pairs...)
}

func chartChoices(s *web.State) (options []web.Option) {
	for _, chart := range trendChartParam.Choices {
		changes := []string{trendChartParam.Name, chart}
		if chart == asMap {
			changes = append(changes, "by", countryField, "bins", "", "sort", "")
		}
		options = append(options, web.Option{
			Label: s.T(s.View.ChoiceLabel(trendChartParam.Name, chart)), URL: s.Link(changes...), Current: chart == chartOf(s),
		})
	}
	return options
}

func trendOptions(r *web.Result) (options []*web.Block) {
	controls, chart := r.Controls(), chartOf(&r.State)
	if r.Values.Get("bins") != "" || r.Table != nil && numberColumn(r.Table) >= 0 {
		options = append(options, binsControl(r))
	} else if r.Get("by") != "" && chart != asMap {
		options = append(options, topControl(&r.State))
	}
	if canCumulate(&r.State) {
		options = append(options, controls.For("cumulative"))
	}
	if chart != asFigure && chart != asPivot {
		options = append(options, controls.ForParam(valueLabelsParam))
	}
	return options
}

func binsControl(r *web.Result) *web.Block {
	param, _ := r.Report.Param("bins")
	control, chosen := &web.Control{State: &r.State, Param: param}, cmp.Or(r.Get("bins"), trends.NoBins)
	control.Options = []web.Option{
		{Label: r.T("Each value"), URL: r.Link("bins", trends.NoBins), Current: chosen == trends.NoBins},
		{Label: r.T("Auto"), URL: r.Link("bins", trends.AutoBins), Current: chosen == trends.AutoBins},
	}
	if r.Table != nil {
		chosen = r.Table.Asked.Get("bins")
	}
	if chosen == trends.NoBins || chosen == trends.AutoBins {
		chosen = ""
	}
	return web.NewBlock("control-bins", struct {
		*web.Control
		Edges string
	}{control, chosen})
}
