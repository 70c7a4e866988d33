package web

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/report"
)

// The page's names for giving the report no mask, and the masks of each dimension by itself.
const everyMask, singleMasks = "all", "each"

func init() {
	RegisterView(View{
		Report:     "cube",
		Defaults:   url.Values{"interval": {"none"}, "compare": {"previous"}},
		PageParams: []string{"across"},
		Hidden:     []string{"mask", "by"},
		Labels:     map[string]string{"metric=active": "Active users", "metric=new": "New users", "metric=retained": "Retained users"},
		Null:       "All",
		Prepare:    prepareCube,
		Controls:   cubeControls,
		Figures:    cubeFigures,
		Chart:      cubeChart,
		Table:      cubeTable,
		Notes:      cubeNotes,
	})
}

func (r *Result) cubeDims() []string {
	param, _ := r.Report.Param("dims")
	return (&Control{Result: r, Param: param}).Chosen()
}

// prepareCube asks for one combination, by default that of the first two dimensions, unless all are wanted.
func prepareCube(r *Result, values url.Values) {
	dims, mask := r.cubeDims(), values.Get("mask")
	r.View.Omitted = []string{"mask"}
	if mask == everyMask {
		values.Del("mask")
		r.View.Figures, r.View.Chart, r.View.Table = nil, nil, nil
		return
	}
	if mask == singleMasks {
		var masks []string
		for _, dim := range dims {
			masks = append(masks, r.maskOf([]string{dim}))
		}
		values.Set("mask", strings.Join(masks, ","))
		values.Set("sort", "-users")
		r.View.Figures, r.View.Chart, r.View.Table, r.View.RanksOnly = nil, nil, cubeRankings, true
		return
	}
	if len(mask) != len(dims) { // the dimensions changed under it
		mask = ("11" + strings.Repeat("0", len(dims)))[:len(dims)]
	}
	values.Set("mask", mask)
	for i, dim := range dims {
		if mask[i] != '1' {
			r.View.Omitted = append(r.View.Omitted, dim)
		}
	}
}

// splitDims lists the dimensions of the combination shown.
func (r *Result) splitDims() []string {
	return slices.DeleteFunc(r.cubeDims(), func(dim string) bool { return slices.Contains(r.View.Omitted, dim) })
}

func (r *Result) maskOf(split []string) (mask string) {
	for _, dim := range r.cubeDims() {
		if slices.Contains(split, dim) {
			mask += "1"
		} else {
			mask += "0"
		}
	}
	return mask
}

func cubeControls(_ context.Context, r *Result) (*Block, error) {
	var options []Option
	var split []string
	showsAll := !r.Values.Has("mask")
	if !showsAll {
		split = r.splitDims()
	}
	for _, dim := range r.cubeDims() {
		i := slices.Index(split, dim)
		toggled := append(slices.Clone(split), dim)
		if i >= 0 {
			toggled = without(split, i)
		}
		options = append(options, Option{Label: r.LabelOf(dim), URL: r.Link("mask", r.maskOf(toggled), "sort", ""), Current: i >= 0})
	}
	options = append(options, Option{Label: r.T("Every combination"), URL: r.Link("mask", everyMask), Current: showsAll})
	return &Block{"cube-controls", options}, nil
}

// cubeRankings ranks each dimension by itself, so that one pass over the users can fill several panels.
func cubeRankings(_ context.Context, r *Result) (*Block, error) {
	rankings := map[string]*Block{}
	for _, dim := range r.cubeDims() {
		name := r.Table.Index(dim)
		rows := slices.DeleteFunc(slices.Clone(r.Table.Rows), func(row []any) bool {
			return row[name] == nil || dim == "browser" && row[name] == "" // apps have none
		})
		alone, table := *r, *r.Table // so that the people of a row lead back to this dimension's cube
		alone.Table, table.Asked = &table, changed(table.Asked, []string{"mask", r.maskOf([]string{dim})})
		rankings[dim] = alone.rankingOf(rows[:min(len(rows), rowsPerPanel)], name, r.Table.Index("users"))
	}
	return &Block{"panel-parts", rankings}, nil
}

func cubeNotes(r *Result) (notes []string) {
	for _, dim := range r.splitDims() {
		i := r.Table.Index(dim)
		if i >= 0 && !slices.ContainsFunc(r.Table.Rows, func(row []any) bool { return row[i] != "" && row[i] != nil }) {
			notes = append(notes, r.LabelOf(dim))
		}
	}
	if notes == nil || !r.Values.Has("mask") {
		return nil
	}
	return []string{r.T("These events have no value for: %s. Choose other dimensions, or map columns to these when you load.", strings.Join(notes, ", "))}
}

func cubeFigures(ctx context.Context, r *Result) ([]Figure, error) {
	if r.Table.Meta.Interval != report.Whole { // a sum over periods would count a user in each
		return nil, nil
	}
	total, err := r.Ask(ctx, "mask", r.maskOf(nil), "by", "")
	if err != nil {
		return nil, err
	}
	figures := r.FiguresOf(total, "users")
	figures[0].Label = r.T(r.View.ChoiceLabel("metric", r.Get("metric")))
	if largest := r.Table.Rows[0]; len(r.splitDims()) > 0 {
		share := report.Ratio(report.Float(largest[r.Table.Index("users")]), report.Float(firstCell(total, "users")))
		figures = append(figures,
			Figure{Label: r.T("Groups"), Help: r.T("Combinations of values that have any user."), Value: r.Count(len(r.Table.Rows))},
			Figure{Label: r.T("Largest group"), Value: r.Format(report.Rate, share), Detail: r.RowName(r.Table, largest)})
	}
	return figures, nil
}

func cubeChart(ctx context.Context, r *Result) (*Block, error) {
	if r.Table.Meta.Interval != report.Whole {
		return r.LinesOf(ctx, true, "users")
	}
	if pivot := r.newPivot(); pivot != nil {
		return pivot.chart(), nil
	}
	return nil, nil
}

func cubeTable(_ context.Context, r *Result) (*Block, error) {
	pivot := r.newPivot()
	if pivot == nil {
		return nil, nil
	}
	table := matrix{Grid: pivot.grid()}
	if split := r.splitDims(); len(split) > 1 {
		control := &Control{Result: r, Param: report.Param{Name: "across", Label: "Columns"}}
		for _, dim := range split {
			control.Options = append(control.Options, Option{Label: r.LabelOf(dim), URL: r.Link("across", dim), Current: dim == pivot.across})
		}
		table.Control = &Block{"control-segments", control}
	}
	return &Block{"titled-table", table}, nil
}
