package trends

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
)

const currencyProperty = query.PropertyPrefix + "currency"

// valueIsMoney is true in a project that has orders or a currency.
func valueIsMoney(shop store.Shop) bool {
	return shop.Currency != "" || len(shop.Loaded) > 0 || len(shop.EventKinds) > 0 && !shop.Unpriced
}

// nameCurrencies gives each column of money its currency, if it has just one.
func (t *trend) nameCurrencies(ctx context.Context) (notes []string, _ error) {
	shop, err := t.Plan.Project.Shop(ctx)
	if err != nil {
		return nil, err
	}
	for i, figure := range t.figures {
		if figure.Format != query.AsMoney {
			continue
		}
		currencies, err := Currencies(ctx, t.Plan, shop, figure)
		if err != nil {
			return nil, err
		}
		if len(currencies) == 1 {
			t.columns[i].Currency = currencies[0]
		} else if len(currencies) > 1 && !t.Plan.By.Has(currencyProperty) {
			notes = []string{report.MixedCurrencies}
		}
	}
	return notes, nil
}

// Currencies lists those of a figure's amounts. It reads only daily sums in a shop that keeps to one.
func Currencies(ctx context.Context, p *plan.Plan, shop store.Shop, figure query.Figure) ([]string, error) {
	field, err := p.OptionalField(ctx, currencyProperty)
	if err != nil {
		return nil, err
	}
	if shop.FromEvents() && len(shop.Currencies) == 1 {
		usual := cmp.Or(shop.Currencies[0], shop.Currency)
		if strays, err := hasOtherCurrency(ctx, p.GroupedBy(field), figure, usual); !strays || err != nil {
			return []string{usual}, err
		}
	}
	var currencies []string
	for _, metric := range query.MetricsOf(figure.Formula) {
		if metric.Measure.Counts() {
			continue
		}
		rows, err := p.GroupedBy(field).MetricRows(ctx, *metric)
		if err != nil {
			return nil, err
		}
		var found []string
		err = p.Scan(ctx, "SELECT groupUniqArray(10)(CAST("+plan.TextSQL(plan.Alias(0))+" AS String)) FROM ("+rows+
			") WHERE measured IS NOT NULL", &found)
		if err != nil {
			return nil, err
		}
		for _, currency := range found {
			currencies = append(currencies, cmp.Or(strings.ToUpper(currency), shop.Currency))
		}
	}
	if len(currencies) == 0 {
		return []string{shop.Currency}, nil
	}
	return slices.Compact(slices.Sorted(slices.Values(currencies))), nil
}

// hasOtherCurrency looks at all events with a figure's names, since those that are no orders may have any currency.
func hasOtherCurrency(ctx context.Context, byCurrency *plan.Plan, figure query.Figure, usual string) (bool, error) {
	var selectors []query.EventSelector
	for _, metric := range query.MetricsOf(figure.Formula) {
		selectors = append(selectors, query.Events(metric.Events.Names...))
	}
	p, count := byCurrency.Filtered(nil).Per(query.Whole), &query.Metric{Events: query.Union(selectors...)}
	amounts, err := p.Amounts(ctx, []*query.Metric{count}, plan.Measuring{})
	if err != nil {
		return false, err
	}
	var others uint64
	err = p.Scan(ctx, p.SQL("SELECT count() FROM ($amounts) WHERE upper(CAST($currency AS String)) NOT IN ('', $usual)",
		plan.Parts{"amounts": amounts, "currency": plan.TextSQL(plan.Alias(0)), "usual": p.Bind(usual)}), &others)
	return others > 0, err
}
