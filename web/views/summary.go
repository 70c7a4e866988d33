package views

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/report/commerce"
	"footfall/web"
)

// windowParam picks the one of a summary's windows that the page shows. Downloads have all four.
var windowParam = report.Param{
	Name: "over", Label: "Over", Kind: report.ChoiceParam, Default: "all", Choices: []string{"1d", "7d", "30d", "all"},
	Help: "The days, ending at the last of the range, that the figures cover.",
}

func summaryView() web.View {
	return web.View{
		HasData: hasOrders, Paged: true, Hidden: []string{"subject"}, PageParams: []string{windowParam.Name},
		Labels: map[string]string{
			"subject=sku": "SKU", "over=1d": "1 day", "over=7d": "7 days", "over=30d": "30 days",
			"over=all": "All time",
		},
		PersonColumns: map[string]string{"user": "buyer", "visitor": "user"},
		Prepare:       fitWindow, Controls: summaryControls, Table: subjectTable,
		DescribeKey: omitKeys("name", "coupon_id"), CountedDays: windowDays,
	}
}

func summaryControls(_ context.Context, r *web.Result) (*web.Block, error) {
	controls := []*web.Block{r.Controls().Exclusive("subject", "sort", "filter", "any")}
	if r.Get("interval") == string(query.Whole) {
		controls = append(controls, r.Controls().ForParam(windowParam))
	}
	return controlRow(controls...), nil
}

// windowDays gives the days of the window that a count belongs to. That of all time has no first day.
func windowDays(count web.PeopleCount) report.Meta {
	meta := count.Meta
	for _, window := range commerce.Windows {
		switch {
		case !strings.HasSuffix(count.Column, window.Suffix):
		case window.Days == 0:
			meta.From = 0
		default:
			meta.From = meta.To - window.Days + 1
		}
	}
	return meta
}

// fitWindow makes the range the window's own days, so that the period before is the window before.
func fitWindow(r *web.State, values url.Values) {
	for _, window := range commerce.Windows {
		if window.Days > 0 && window.Suffix == "_"+r.Get(windowParam.Name) &&
			r.Get("interval") == string(query.Whole) {
			values.Del("from")
			values.Set("days", fmt.Sprint(int(window.Days)))
		}
	}
}

func subjectTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	shown, table := *r, *r.Table
	shown.Table, table.Columns, shown.View.Omitted = &table, slices.Clone(table.Columns), unknownMeasures(&table)
	chosen := "_" + cmp.Or(r.Get(windowParam.Name), windowParam.Default)
	for i, column := range table.Columns {
		for _, window := range commerce.Windows {
			if strings.HasSuffix(column.Name, window.Suffix) && window.Suffix != chosen {
				shown.View.Omitted = append(shown.View.Omitted, column.Name)
			}
			table.Columns[i].Label = strings.TrimSuffix(table.Columns[i].Label, ", "+window.Label)
		}
	}
	return paidFirst(ctx, &shown)
}
