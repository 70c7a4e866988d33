package views

import (
	"context"
	"slices"

	"footfall/report/behaviour"
	"footfall/web"
)

func pagesView() web.View {
	return web.View{
		Paged:  true,
		Hidden: []string{"group"},
		Empty:  "This report counts events called page_view.",
		Controls: func(_ context.Context, r *web.Result) (*web.Block, error) {
			return controlRow(patternsControl(r)),
				nil
		},
		Chart:      leadersOf("views", "entries", "exits"),
		Table:      pagesTable,
		SidesChart: sidesOf("views"),
	}
}

// patternsControl lists the patterns that group pages, and takes another.
func patternsControl(r *web.Result) *web.Block {
	param, _ := r.Report.Param("group")
	control, patterns := &web.Control{State: &r.State, Param: param}, r.List("group")
	for i, pattern := range patterns {
		control.Options = append(control.Options, web.Option{
			Label: pattern, URL: r.LinkList("group", web.Without(patterns, i)),
		})
	}
	return web.NewBlock("control-patterns", control)
}

// pagesTable makes a click on a pattern open the pages that it groups.
func pagesTable(ctx context.Context, r *web.Result) (*web.Block, error) {
	grid, err := r.Grids().Plain(ctx)
	if err != nil {
		return nil, err
	}
	patterns := r.List("group")
	for _, cells := range grid.Rows {
		if i := slices.Index(patterns, cells[0].Text); i >= 0 {
			params := web.Changed(r.Params, "offset", "")
			params["group"] = web.Without(patterns, i)
			params["filter"] = append(r.List("filter"), "page:matches:"+behaviour.PatternRegexp(patterns[i]))
			cells[0].URL = web.WithQuery(r.Here, params)
		}
	}
	return grid.Block(), nil
}
