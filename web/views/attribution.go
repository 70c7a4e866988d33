package views

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/report"
	"footfall/report/attribution"
	"footfall/web"
	"footfall/web/chart"
)

func attributionView() web.View {
	view := web.View{
		ChartsWholeRange: true,
		Defaults:         url.Values{"model": {attribution.AllModels}, "days": {"90"}},
		Hidden:           []string{"event", "orders", "by", "model", "lookback", "cost", "currency"},
		Labels: map[string]string{
			"model=all": "Side by side", "model=first": "First touch", "model=last": "Last touch", "model=linear": "Linear",
			"orders=kept": "Not cancelled or refunded",
		},
		Empty:      "There are no conversions to credit.",
		Uncompared: []string{"cost"},
		Controls:   attributionControls, Figures: attributionFigures, Chart: attributionChart, Table: attributionTable,
	}
	for _, measure := range attribution.Measures[2:] { // the earlier period had other costs than the table's
		view.Uncompared = append(view.Uncompared, measure.Name)
		for _, model := range attribution.Models {
			view.Uncompared = append(view.Uncompared, measure.Name+"_"+model)
		}
	}
	return view
}

// modelsOf lists the models on a page.
func modelsOf(r *web.Result) []string {
	if model := r.Get("model"); model != attribution.AllModels {
		return []string{model}
	}
	return attribution.Models
}

// creditsOf gives a measure's cells under a model.
func creditsOf(table *report.Table, measure, model string) []web.Datum {
	if table.Index(measure) < 0 {
		measure += "_" + model
	}
	return web.DataOf(table, measure)
}

func currenciesIn(table *report.Table) (currencies []string) {
	for _, cell := range web.DataOf(table, "currency") {
		currencies = append(currencies, cell.Value().(string))
	}
	return slices.Compact(slices.Sorted(slices.Values(currencies)))
}

// attributionControls shows what the report has chosen by itself as if it were the page's default.
func attributionControls(_ context.Context, r *web.Result) (*web.Block, error) {
	s := r.State
	for _, name := range []string{"event", "by", "cost"} {
		if r.Table != nil && s.Params.Get(name) == "" {
			s.Params = web.Changed(s.Params, name, "")
			s.View.Defaults = web.Changed(s.View.Defaults, name, r.Table.Asked.Get(name))
		}
	}
	picker := func(name, removal string) *web.Block {
		block := s.Controls().For(name)
		for i := range block.Data.(*web.Control).Options {
			block.Data.(*web.Control).Options[i].URL = removal
		}
		return block
	}
	var orders *web.Block
	event := picker("event", "")
	switch control := event.Data.(*web.Control); {
	case !r.Extent.HasOrders:
		control.Param.Kind = report.TextParam // an empty picker of events would say "Any event"
	case control.Options == nil:
		control.Options, orders = []web.Option{{Label: r.T("Orders")}}, r.Controls().For("orders")
	default:
		control.Options[0].URL = r.LinkWithout("event")
	}
	return controlRow(event, orders, picker("by", ""), s.Controls().For("lookback"),
		picker("cost", r.Link("cost", "none")), currencyMenu(r), r.Controls().Exclusive("model", "sort")), nil
}

func currencyMenu(r *web.Result) *web.Block {
	chosen, currencies := strings.ToUpper(r.Get("currency")), []string(nil)
	if chosen != "" {
		currencies = []string{chosen}
	} else if r.Table != nil {
		currencies = currenciesIn(r.Table)
	}
	if chosen == "" && len(currencies) < 2 {
		return nil
	}
	param, _ := r.Report.Param("currency")
	menu := &web.Control{State: &r.State, Param: param}
	menu.Options = []web.Option{{Label: r.T("All"), URL: r.Link("currency", ""), Current: chosen == ""}}
	for _, currency := range slices.DeleteFunc(currencies, func(name string) bool { return name == "" }) {
		menu.Options = append(menu.Options,
			web.Option{Label: currency, URL: r.Link("currency", currency), Current: currency == chosen})
	}
	return web.NewBlock("control-menu", menu)
}

// sumOfCredits adds up the cells whose row passes a test.
func sumOfCredits(cells []web.Datum, counts func(row []any) bool) (sum decimal.Decimal) {
	for _, cell := range cells {
		if amount, isMoney := cell.Value().(decimal.Decimal); isMoney && counts(cell.Row) {
			sum = sum.Add(amount)
		} else if counts(cell.Row) {
			sum = sum.Add(decimal.NewFromFloat(cell.Float()))
		}
	}
	return sum
}

var (
	conversionsColumn = report.Column{
		Label: "Conversions", Type: report.Number, Help: "All conversions in the range. Every model shares out the same.",
	}
	touchedColumn = report.Column{
		Label: "With a touch", Type: report.Rate, Help: "The share of conversions that had a touch within the lookback.",
	}
)

func attributionFigures(_ context.Context, r *web.Result) ([]web.Figure, error) {
	model, every := modelsOf(r)[0], func([]any) bool { return true }
	total := func(table *report.Table, measure string, counts func([]any) bool) any {
		return sumOfCredits(creditsOf(table, measure, model), counts)
	}
	figures := []web.Figure{
		r.People().Opening(r.Headlines().Compared(conversionsColumn, func(table *report.Table) any {
			return total(table, "conversions", every)
		}), r.Table, "conversions"),
		r.Headlines().Compared(touchedColumn, func(table *report.Table) any {
			touched := total(table, "conversions", func(row []any) bool { return row[0] != "" })
			return ratioOf(touched, total(table, "conversions", every))
		}),
	}
	const mostCurrencies = 4
	currencies := currenciesIn(r.Table)
	for _, currency := range currencies[:min(len(currencies), mostCurrencies)] {
		column := report.Column{Label: "Value", Type: report.Money, Currency: currency}
		figures = append(figures, r.Headlines().Compared(column, func(table *report.Table) any {
			return total(table, "value", func(row []any) bool { return row[1] == currency })
		}))
	}
	if at := r.Table.Index("cost"); at >= 0 && len(currencies) == 1 {
		figures = append(figures, r.NewFigure(r.Table.Columns[at], total(r.Table, "cost", every), nil))
	}
	return figures, nil
}

// attributionChart draws the leading rows' value, or their conversions if they have none or several currencies.
func attributionChart(_ context.Context, r *web.Result) (*web.Block, error) {
	const mostRows = 8
	models, measure, severalCurrencies := modelsOf(r), attribution.Measures[1], len(currenciesIn(r.Table)) > 1
	if severalCurrencies || creditsOf(r.Table, measure.Name, models[len(models)-1])[0].Float() == 0 {
		measure = attribution.Measures[0]
	}
	var names []string
	for _, row := range r.Table.Rows[:min(len(r.Table.Rows), mostRows)] {
		if names = append(names, r.Names().Cell(r.Table.Columns[0], row[0])); severalCurrencies {
			names[len(names)-1] = r.Names().Row(r.Table, row)
		}
	}
	var all []*chart.Series
	for n, model := range models {
		series := chart.NewSeries(r.T(r.View.ChoiceLabel("model", model)), len(names), measure.Type)
		series.Colour = chart.Colour(n)
		conversions := creditsOf(r.Table, "conversions", model)
		for i, cell := range creditsOf(r.Table, measure.Name, model)[:len(names)] {
			series.Values[i], series.Links[i] = cell.Float(), r.People().Of(conversions[i])
		}
		all = append(all, series)
	}
	bars := chart.Bars(r.T(measure.Label), measure.Type, names, all...)
	return titledBlocks(titled{r.T(measure.Label), r.T(measure.Help), web.ChartBlock(bars)}), nil
}

func attributionTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	own := *r
	if len(currenciesIn(r.Table)) == 1 {
		own.View.Omitted = []string{"currency"}
	}
	grid, err := own.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(r.Table.Columns), func(c report.Column) bool {
		return slices.Contains(own.View.Omitted, c.Name)
	})
	for i, column := range columns {
		for _, cells := range grid.Rows {
			if strings.HasPrefix(column.Name, "return_on_spend") && !strings.Contains(cells[i].Class, "muted") {
				cells[i].Text += "×"
			}
		}
	}
	if grid.Class = "attribution"; len(modelsOf(r)) > 1 {
		groupModels(r, grid, columns)
	}
	return withoutRowFilters(grid).Block(), nil
}

// groupModels sets each measure's name above its columns for the models.
func groupModels(r *web.Result, grid *web.Grid, columns []report.Column) {
	for i := 0; i < len(columns); {
		group := web.HeadingGroup{Columns: 1}
		if at := slices.IndexFunc(attribution.Measures, func(measure report.Column) bool {
			return columns[i].Name == measure.Name+"_"+attribution.Models[0]
		}); at >= 0 {
			group = web.HeadingGroup{
				Label: r.T(attribution.Measures[at].Label), Help: grid.Head[i].Help, Columns: len(attribution.Models),
			}
			for n, short := range []string{r.T("First"), r.T("Last"), r.T("Linear")} {
				grid.Head[i+n].Label, grid.Head[i+n].Help = short, ""
			}
		}
		for _, cells := range grid.Rows {
			if columns[i].Type != report.Text {
				cells[i].Class += " begins"
			}
		}
		grid.Groups, i = append(grid.Groups, group), i+group.Columns
	}
}
