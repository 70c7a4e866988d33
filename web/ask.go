package web

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"golang.org/x/sync/errgroup"

	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/store/stream"
)

// Ask runs the report again with some parameters changed, given as pairs. An empty value removes one.
func (r *Result) Ask(ctx context.Context, changes ...string) (*report.Table, error) {
	return r.ask(ctx, r.Report, Changed(r.Values, changes...))
}

// askPage gives one page of the rows. Their comparison is not paged, since a row may have stood on any page before.
func (r *Result) askPage(ctx context.Context, pageSize int) (*report.Table, error) {
	table, err := r.Ask(ctx, r.paging(pageSize)...)
	if err != nil || table.Previous == nil || !r.View.compares("*") ||
		!table.Previous.Meta.Truncated && r.Params.Get("offset") == "" {
		return table, err
	}
	values := Changed(r.Values, "sort", r.Get("sort"), "limit", strconv.Itoa(MostRowsDrawn))
	table.Previous, err = r.Report.Answer(ctx, report.Request{
		Project: r.Project, Values: values, Now: r.Now, Previous: true,
	})
	return table, err
}

// AskTotalOf is AskTotal of another report, with this page's comparison.
func (r *Result) AskTotalOf(ctx context.Context, name string) (*report.Table, error) {
	return r.AskOther(ctx, name, append(r.WholeRange(), "compare", r.Get("compare"))...)
}

// AskOther runs another report over the same dates and filters.
func (r *Result) AskOther(ctx context.Context, name string, changes ...string) (*report.Table, error) {
	other := reports.Find(name)
	return r.ask(ctx, other, Changed(Carried(r.Values, other), changes...))
}

// AskTotal runs the report over the result's days as one period, without a breakdown.
func (r *Result) AskTotal(ctx context.Context, changes ...string) (*report.Table, error) {
	if r.isTotal() && Changed(r.Values, changes...).Encode() == r.Values.Encode() {
		return r.Table, nil
	}
	return r.Ask(ctx, append(r.WholeRange(), changes...)...)
}

// isTotal reports whether the result already is all that AskTotal would find.
func (r *Result) isTotal() bool {
	meta := r.Table.Meta
	return r.HoldsAllRows && !meta.Truncated && meta.Interval == query.Whole && meta.To <= meta.Horizon &&
		r.Values.Get("by") == ""
}

// WholeRange gives the changes that make the result's days, as far as they have data, one period.
func (r *Result) WholeRange() []string {
	meta := r.Table.Meta
	last := meta.To
	if meta.From <= meta.Horizon {
		last = min(last, meta.Horizon)
	}
	return []string{
		"days", "", "range", "", "from", meta.From.String(), "to", last.String(), "interval", "none", "by", "",
	}
}

func (r *Result) asksWholeRange(values url.Values) bool {
	if r.Table == nil || !r.Report.Takes("from") {
		return false
	}
	whole := Changed(nil, r.WholeRange()...)
	return values.Get("from") == whole.Get("from") && values.Get("to") == whole.Get("to")
}

// ask compares the page's own days with the page's previous period, whatever their interval. It drops a comparison
// that begins before the data does, or is of days after its end: the missing days would read as growth or collapse.
func (r *Result) ask(ctx context.Context, asked *report.Report, values url.Values) (*report.Table, error) {
	request := report.Request{Project: r.Project, Values: values, Now: r.Now}
	if r.asksWholeRange(values) {
		if request.Earlier = r.Earlier; r.Earlier == nil {
			request.Values = Changed(values, "compare", "")
		}
	}
	table, err := asked.Answer(ctx, request)
	if err == nil && asked == r.Report && r.View.Describe != nil {
		r.describe(table)
	}
	if err == nil && table.Previous != nil &&
		(table.Previous.Meta.From < r.Extent.First || table.Meta.From > table.Meta.Horizon) {
		table.Previous = nil
	}
	if err == nil && r.isSide && table.Sides != nil {
		table = aloneIn(table, 0)
	}
	return table, err
}

func (r *Result) describe(table *report.Table) {
	r.View.Describe(&r.State, table)
	for _, side := range table.Sides {
		r.describe(side)
	}
	if table.Previous != nil {
		r.describe(table.Previous)
	}
}

// Together runs tasks side by side and returns the first error. A panic becomes one too, since
// outside the request's own goroutine it would end the whole server.
func Together(ctx context.Context, tasks ...func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range tasks {
		group.Go(func() error { return stream.Safely(func() error { return task(ctx) }) })
	}
	return group.Wait()
}

func (r *Result) paging(pageSize int) []string {
	return []string{
		"sort", r.Get("sort"), "offset", r.Params.Get("offset"), "limit",
		cmp.Or(r.Params.Get("limit"), strconv.Itoa(pageSize)),
	}
}
