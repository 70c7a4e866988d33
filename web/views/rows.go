package views

import (
	"context"
	"net/url"
	"slices"

	"footfall/report"
	"footfall/web"
)

func rowsView() web.View {
	return web.View{
		Hidden: []string{"of"},
		Paged:  true, Uncompared: []string{"*"}, Figures: rowTotal,
		Prepare: func(s *web.State, _ url.Values) {
			if slices.Contains([]string{"events", "sessions", "upgrades"}, s.Get("of")) {
				s.View.Defaults = url.Values{"sort": {"-time"}}
			}
		},
		Controls: func(_ context.Context, r *web.Result) (*web.Block, error) {
			plain := r.State // a link must not blank the default order of the next kind of row
			plain.View.Defaults = nil
			return controlRow(plain.Controls().Exclusive("of", "sort")), nil
		},
	}
}

// rowTotal compares the lengths of two lists.
func rowTotal(_ context.Context, r *web.Result) ([]web.Figure, error) {
	if r.Table.Previous == nil {
		return nil, nil
	}
	total := func(table *report.Table) any { return table.Meta.Extra[report.Total] }
	return []web.Figure{
		r.Headlines().Compared(report.Column{
			Label: "Rows", Type: report.Integer, Help: "The rows on all pages.",
		}, total),
	}, nil
}
