package attribution

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/query"
	"footfall/report"
)

const (
	wholeCostNote = "Each cost is the lookup table's whole figure, whatever the dates and filters. " +
		"Choose the dates that the spending was for."
	severalCurrenciesNote = "The conversions are in several currencies, which are not converted. " +
		"Choose one to set it against costs."
	otherCurrencyNote = "Costs are in the project's currency and these conversions in another, " +
		"so there is no return on spend."
)

// Measures are the columns that differ between models.
var Measures = []report.Column{
	{Name: "conversions", Label: "Conversions", Type: report.Number, Help: "The conversions that it is credited with."},
	{Name: "value", Label: "Value", Type: report.Money, Help: "What those conversions were worth."},
	{Name: "cost_per_conversion", Label: "Cost per conversion", Type: report.Money, Help: "Its cost over its conversions."},
	{Name: "return_on_spend", Label: "Return on spend", Type: report.Number,
		Help: "Its value over its cost. Above 1, it brought in more than it cost."},
}

// The places in Measures.
const (
	conversionsMeasure = iota
	valueMeasure
	costPerConversion
	returnOnSpend
)

// layout decides a table's columns, and fills them.
type layout struct {
	models []int
	// costs is nil without the columns for them, and empty where they cannot be set against the conversions.
	costs                  map[string]decimal.Decimal
	currency, costCurrency string
}

func tableOf(q *report.Query, j *journeys, rows []*row, costs map[string]decimal.Decimal) *report.Table {
	l := layout{models: []int{first, last, linear}, costs: costs}
	if model := slices.Index(Models, q.Text("model")); model >= 0 {
		l.models = []int{model}
	}
	if len(j.currencies) == 1 {
		l.currency = j.currencies[0]
	}
	l.costCurrency = cmp.Or(j.usualCurrency, l.currency)
	table := &report.Table{Columns: l.columns(q)}
	switch {
	case !q.Given("event") && !q.Plan.Extent.HasOrders && !q.Plan.Extent.Empty():
		table.Meta.Notes = []string{NeedsEvent}
	case costs == nil || len(rows) == 0:
	case len(j.currencies) > 1:
		table.Meta.Notes, l.costs = []string{severalCurrenciesNote}, map[string]decimal.Decimal{}
	case l.currency != l.costCurrency:
		table.Meta.Notes = []string{wholeCostNote, otherCurrencyNote}
	default:
		table.Meta.Notes = []string{wholeCostNote}
	}
	if len(rows) > 0 {
		for _, r := range l.listed(rows) {
			table.Rows = append(table.Rows, l.cells(r))
		}
	}
	return table
}

func (l layout) measures() []report.Column {
	if l.costs == nil {
		return Measures[:costPerConversion]
	}
	return Measures
}

func (l layout) columns(q *report.Query) []report.Column {
	own := []report.Column{{Name: "currency", Label: "Currency", Type: report.Text, Key: true, Shows: "prop.currency"}}
	for i, measure := range l.measures() {
		switch i {
		case valueMeasure:
			measure.Currency = l.currency
		case costPerConversion:
			measure.Currency = l.costCurrency
			own = append(own, report.Column{Name: "cost", Label: "Cost", Type: report.Money, Currency: l.costCurrency})
		}
		for _, model := range l.models {
			if own = append(own, measure); len(l.models) > 1 {
				own[len(own)-1].Name += "_" + Models[model]
				own[len(own)-1].Label += " (" + Models[model] + " touch)"
			}
		}
	}
	columns := q.Columns(nil, own...)
	if columns[0].Type = report.Text; columns[0].Grouping == query.List { // these rows do add up
		columns[0].Grouping = query.Text
	}
	return columns
}

// listed has the rows with credit or a cost, the most valuable of each currency first.
func (l layout) listed(rows []*row) []*row {
	unlisted := map[string]bool{}
	for name := range l.costs {
		unlisted[name] = true
	}
	rows = slices.DeleteFunc(rows, func(r *row) bool {
		return !slices.ContainsFunc(l.models, func(model int) bool { return r.conversions(model) > 0 })
	})
	for _, r := range rows {
		delete(unlisted, r.name)
	}
	for name := range unlisted {
		rows = append(rows, &row{rowKey: rowKey{name, l.currency}})
	}
	leading := l.models[len(l.models)-1]
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(strings.Compare(a.currency, b.currency),
			cmp.Compare(b.credits[leading].value.steps, a.credits[leading].value.steps),
			cmp.Compare(b.conversions(leading), a.conversions(leading)),
			cmp.Compare(b.conversions(first), a.conversions(first)), strings.Compare(a.name, b.name))
	})
	return rows
}

func (l layout) cells(r *row) []any {
	cells := []any{r.name, r.currency}
	for measure := range l.measures() {
		if cost, known := l.costs[r.name]; measure == costPerConversion && known {
			cells = append(cells, cost)
		} else if measure == costPerConversion {
			cells = append(cells, nil)
		}
		for _, model := range l.models {
			cells = append(cells, l.cell(r, measure, model))
		}
	}
	return cells
}

func (l layout) cell(r *row, measure, model int) any {
	cost, known := l.costs[r.name]
	switch {
	case measure == conversionsMeasure:
		return r.conversions(model)
	case measure == valueMeasure:
		return r.value(model)
	case known && measure == costPerConversion && r.conversions(model) > 0:
		return cost.DivRound(decimal.NewFromFloat(r.conversions(model)), 2)
	case known && measure == returnOnSpend && l.currency == l.costCurrency && !cost.IsZero():
		return r.value(model).DivRound(cost, 2).InexactFloat64()
	}
	return nil
}
