package web

import (
	"context"
	"net/url"
	"slices"

	"footfall/report"
)

func init() {
	RegisterView(View{
		Report: "rows",
		Hidden: []string{"of"},
		Paged:  true, Uncompared: []string{"*"}, Figures: rowTotal,
		Prepare: func(r *Result, _ url.Values) {
			if slices.Contains([]string{"events", "sessions", "upgrades"}, r.Get("of")) {
				r.View.Defaults = url.Values{"sort": {"-time"}}
			}
		},
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			plain := *r // a link must not blank the default order of the next kind of row
			plain.View.Defaults = nil
			return &Block{"controls", []*Block{plain.exclusiveChoice("of", "sort")}}, nil
		},
	})
}

// rowTotal is what a comparison of two lists comes to.
func rowTotal(_ context.Context, r *Result) ([]Figure, error) {
	if r.Table.Previous == nil {
		return nil, nil
	}
	total := func(table *report.Table) any { return table.Meta.Extra[report.RowsTotal] }
	return []Figure{r.comparedFigure(report.Column{Label: "Rows", Type: report.Integer, Help: "The rows on all pages."}, total)}, nil
}
