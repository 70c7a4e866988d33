package views

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/web"
)

// The page's names for giving the report no mask, and the masks of each dimension by itself.
const everyMask, singleMasks = "all", "each"

func cubeView() web.View {
	return web.View{
		Defaults:   url.Values{"interval": {"none"}, "compare": {"previous"}},
		PageParams: []string{"across"},
		Hidden:     []string{"metric", "dims", "mask", "by"},
		Labels: map[string]string{
			"metric=active": "Active users", "metric=new": "New users", "metric=retained": "Retained users",
		},
		Null:    "All",
		Prepare: prepareCube, Controls: cubeControls,
		Figures: cubeFigures, Chart: cubeChart, Table: cubeTable, Notes: cubeNotes,
		DescribeKey: omitKeys("mask"),
	}
}

type cubeRow struct {
	Users web.Datum `column:"users"`
}

// value is what the row has in a dimension, which is nil where it stands for all.
func (row cubeRow) value(dim string) web.Datum {
	return web.Datum{Table: row.Users.Table, Row: row.Users.Row, Index: row.Users.Table.Index(dim)}
}

func cubeDims(r *web.State) []string {
	param, _ := r.Report.Param("dims")
	return (&web.Control{State: r, Param: param}).Chosen()
}

// prepareCube asks for one combination, by default that of the first two dimensions, unless all are wanted.
func prepareCube(r *web.State, values url.Values) {
	dims, mask := cubeDims(r), values.Get("mask")
	r.View.Omitted = []string{"mask"}
	if mask == everyMask {
		values.Del("mask")
		r.View.Figures, r.View.Chart, r.View.Table = nil, nil, nil
		return
	}
	if mask == singleMasks {
		var masks []string
		for _, dim := range dims {
			masks = append(masks, maskOf(r, []string{dim}))
		}
		values.Set("mask", strings.Join(masks, ","))
		values.Set("sort", "-users")
		r.View.Figures, r.View.Chart, r.View.Table, r.View.RanksOnly = nil, nil, cubeRankings, true
		return
	}
	if mask == "" || len(mask) > len(dims) {
		mask = "11"
	}
	mask = (mask + strings.Repeat("0", len(dims)))[:len(dims)] // the picker adds a dimension at the end
	values.Set("mask", mask)
	for i, dim := range dims {
		if mask[i] != '1' {
			r.View.Omitted = append(r.View.Omitted, dim)
		}
	}
}

// splitDims lists the dimensions of the combination shown.
func splitDims(r *web.State) []string {
	return slices.DeleteFunc(cubeDims(r), func(dim string) bool { return slices.Contains(r.View.Omitted, dim) })
}

func maskOf(r *web.State, split []string) string { return maskAmong(cubeDims(r), split) }

func maskAmong(dims, split []string) (mask string) {
	for _, dim := range dims {
		if slices.Contains(split, dim) {
			mask += "1"
		} else {
			mask += "0"
		}
	}
	return mask
}

// cubeRankings ranks each dimension by itself, so that one pass over the users can fill several panels.
func cubeRankings(_ context.Context, r *web.Result) (*web.Block, error) {
	users, rankings := web.RowsOf[cubeRow](r.Table)[0].Users.Index, map[string]*web.Block{}
	for _, dim := range cubeDims(&r.State) {
		name := r.Table.Index(dim)
		rows := slices.DeleteFunc(slices.Clone(r.Table.Rows), func(row []any) bool {
			return row[name] == nil || dim == "browser" && row[name] == "" // apps have none
		})
		alone, table := *r, *r.Table // so that the people of a row lead back to this dimension's cube
		alone.Table, table.Asked = &table, web.Changed(table.Asked, "mask", maskOf(&r.State, []string{dim}))
		rankings[dim] = alone.Grids().RankingOf(rows[:min(len(rows), web.RowsPerPanel)], name, users)
	}
	return web.NewBlock("panel-parts", rankings), nil
}

func cubeNotes(r *web.Result) (notes []string) {
	for _, dim := range splitDims(&r.State) {
		i := r.Table.Index(dim)
		if i >= 0 && !slices.ContainsFunc(r.Table.Rows, func(row []any) bool { return row[i] != "" && row[i] != nil }) {
			notes = append(notes, r.Names().Field(dim))
		}
	}
	if notes == nil || !r.Values.Has("mask") {
		return nil
	}
	return []string{
		r.T("These events have no value for: %s. Choose other dimensions, or map columns to these when you load.",
			strings.Join(notes, ", ")),
	}
}

func cubeFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	if r.Table.Meta.Interval != query.Whole { // a sum over periods would count a user in each
		return nil, nil
	}
	total, err := r.Ask(ctx, "mask", maskOf(&r.State, nil), "by", "")
	if err != nil {
		return nil, err
	}
	figures := r.Headlines().Of(total, "users")
	figures[0].Label = r.T(r.View.ChoiceLabel("metric", r.Get("metric")))
	if largest := web.RowsOf[cubeRow](r.Table)[0].Users; len(splitDims(&r.State)) > 0 {
		share := ratioOf(largest.Value(), web.FirstValue(total, "users"))
		figures = append(figures,
			web.Figure{
				Label: r.T("Groups"), Help: r.T("Combinations of values that have any user."),
				Value: r.Count(len(r.Table.Rows)),
			},
			web.Figure{
				Label: r.T("Largest group"), Value: r.Format(report.Rate, share),
				Detail: r.Names().Row(r.Table, largest.Row),
			})
	}
	return figures, nil
}

func cubeChart(ctx context.Context, r *web.Result) (*web.Block, error) {
	if r.Table.Meta.Interval != query.Whole {
		return r.Charts().Lines(ctx, true, "users")
	}
	if pivot := newPivot(r); pivot != nil {
		return pivot.chart(), nil
	}
	return nil, nil
}

func cubeTable(_ context.Context, r *web.Result) (*web.Block, error) {
	pivot := newPivot(r)
	if pivot == nil {
		return nil, nil
	}
	table := matrix{Grid: pivot.grid()}
	if split := splitDims(&r.State); len(split) > 1 {
		control := &web.Control{State: &r.State, Param: report.Param{Name: "across", Label: "Columns"}}
		for _, dim := range split {
			control.Options = append(control.Options, web.Option{
				Label: r.Names().Field(dim), URL: r.Link("across", dim), Current: dim == pivot.across,
			})
		}
		table.Control = web.NewBlock("control-segments", control)
	}
	return web.NewBlock("titled-table", table), nil
}
