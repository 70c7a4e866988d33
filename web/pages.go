package web

import (
	"context"
	"slices"

	"footfall/report"
)

func init() {
	RegisterView(View{
		Report: "pages",
		Hidden: []string{"group"},
		Empty:  "This report counts events called page_view.",
		Paged:  true,
		Controls: func(_ context.Context, r *Result) (*Block, error) {
			return &Block{"controls", []*Block{r.patternsControl()}}, nil
		},
		Chart: leadersOf("views", "entries", "exits"),
		Table: pagesTable,
	})
}

// leadersOf is a View.Chart of the table's first rows.
func leadersOf(measures ...string) Part {
	return func(_ context.Context, r *Result) (*Block, error) { return r.leaders(r.Table, measures...), nil }
}

// pagesTable makes a click on a pattern open the pages that it groups.
func pagesTable(ctx context.Context, r *Result) (*Block, error) {
	block, err := r.plainTable(ctx, rowsPerPage)
	if err != nil {
		return nil, err
	}
	patterns := r.List("group")
	for _, cells := range block.Data.(*Grid).Rows {
		if i := slices.Index(patterns, cells[0].Text); i >= 0 {
			state := changed(r.State, []string{"offset", ""})
			state["group"], state["filter"] = without(patterns, i), append(r.List("filter"), "page:matches:"+report.PatternRegexp(patterns[i]))
			cells[0].URL = withQuery(r.Here, state)
		}
	}
	return block, nil
}
