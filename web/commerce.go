package web

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"footfall/report"
	"footfall/report/commerce"
)

func init() {
	maps.Copy(Icons, map[string]string{
		"orders":      "M3 5.5h10l.7 8h-11.4zM5.7 7.5v-3a2.3 2.3 0 0 1 4.6 0v3",
		"order-flow":  "M2 8h3M11 4h3M11 12h3M5 8c3 0 3-4 6-4M5 8c3 0 3 4 6 4",
		"products":    "M2.5 5l1.5-2.5h8l1.5 2.5v8.5h-11zM2.5 5h11M6.3 8h3.4",
		"repurchase":  "M3 7.5v-1a2 2 0 0 1 2-2h8l-2-2M13 8.5v1a2 2 0 0 1-2 2h-8l2 2",
		"shop-funnel": "M2 3.5h12M4 8h8M6.3 12.5h3.4",
		"customers":   "M6 3a2.3 2.3 0 1 0 0 4.6 2.3 2.3 0 0 0 0-4.6zM1.8 13c.5-4.2 7.9-4.2 8.4 0M10.5 3.2a2.3 2.3 0 0 1 0 4.2M12 9.8c1.3.5 2 1.5 2.2 3.2",
		"revenue":     "M1.8 4h12.4v8h-12.4zM8 6.3a1.7 1.7 0 1 0 0 3.4 1.7 1.7 0 0 0 0-3.4z",
		"coupons":     "M2 4h12v2.5a1.5 1.5 0 0 0 0 3v2.5h-12v-2.5a1.5 1.5 0 0 0 0-3zM9.8 6v4",
		"activities":  "M2.5 2.5h5.3l6 6-5.3 5.3-6-6zM5.4 5.4v.1",
		"summary":     "M2.5 4h.1M2.5 8h.1M2.5 12h.1M5.5 4h8M5.5 8h8M5.5 12h8",
	})
	maps.Copy(LowerIsBetter, map[string]bool{"refunds": true, "refunded_amount": true, "expired": true, "cancelled": true, "refund_requested": true, "refunded": true, "median_wait": true})
	FilterMenu(hideEmptyCommerce)
	OverviewPanels = append(OverviewPanels, OverviewPanel{
		Position: 90, Title: "Orders", Report: "orders", Show: "summary", Class: "wide optional",
	})
}

// commerceNeeds names the tables, of which one is enough, without which a report has nothing to show.
var commerceNeeds = map[string][]string{
	"coupons": {"coupon_use", "order_detail_coupon"}, "activities": {"order_detail_activity"},
}

func hideEmptyCommerce(ctx context.Context, p *Page, entries []MenuEntry) ([]MenuEntry, error) {
	shop, err := p.Project.Shop(ctx)
	hasOrders := !shop.FromEvents() || slices.Contains(shop.EventKinds, "order")
	return slices.DeleteFunc(entries, func(entry MenuEntry) bool {
		if entry.Section != CommerceSection || entry.Report == nil {
			return false
		}
		if needs := commerceNeeds[entry.Report.Name]; needs != nil {
			return !slices.ContainsFunc(needs, shop.Has)
		}
		return !hasOrders || entry.Report.Name == "products" && !shop.FromEvents() && !shop.Has("order_detail")
	}), err
}

// registerCommerce adds what every commerce page has to a view.
func registerCommerce(view View) {
	view.Intro = noOrders
	RegisterView(view)
}

// noOrders answers someone who follows a link to a page that the menu hides.
func noOrders(ctx context.Context, r *Result) (*Block, error) {
	shop, err := r.Project.Shop(ctx)
	if err != nil || len(shop.Loaded) > 0 || len(shop.EventKinds) > 0 || r.Report.Name == "summary" || r.Report.Name == "shop-funnel" {
		return nil, err
	}
	return &Block{"no-orders", "footfall shop load --project " + r.Project.Name + " FOLDER"}, nil
}

// translateShopNotes rewrites in place the notes that name a table, which no fixed message can match.
func (r *Result) translateShopNotes() {
	translate := func(format, translated string, args ...any) {
		if i := slices.Index(r.Notes, fmt.Sprintf(format, args...)); i >= 0 {
			r.Notes[i] = translated
		}
	}
	missing, _ := r.Table.Meta.Extra["missing"].([]string)
	for _, name := range missing {
		translate(commerce.MissingNote, r.T(commerce.MissingNote, name), name)
	}
	orphans, _ := r.Table.Meta.Extra["orphans"].(map[string]uint64)
	for name, count := range orphans {
		translate(commerce.OrphanNote, r.T("Rows of %s that belong to no known order: %s.", name, r.Count(count)), name, count)
	}
}

// known keeps the measures that the project has the data for.
func known(table *report.Table, measures ...string) []string {
	return slices.DeleteFunc(measures, func(name string) bool { return firstCell(table, name) == nil })
}

// bestSellers is a View.Chart of the measures over time if there is an interval, and else of the first rows as bars.
func bestSellers(kind report.Type, measures ...string) Part {
	return func(ctx context.Context, r *Result) (_ *Block, err error) {
		drawn, table := known(r.Table, slices.Clone(measures)...), r.Table
		switch {
		case len(drawn) == 0:
			return nil, nil
		case table.Index("period") == 0:
			return r.LinesOf(ctx, table.Index("currency") < 0, drawn...)
		case r.RowName(table, table.Rows[0]) == "":
			return nil, nil
		}
		if !r.holdsAllRows && r.Get("sort")+r.State.Get("offset") != "" {
			if table, err = r.Ask(ctx, "compare", "", "limit", fmt.Sprint(mostBars)); err != nil {
				return nil, err
			}
		}
		block := r.leaders(table, drawn...)
		block.Data.(*Chart).Type = kind
		return block, nil
	}
}
