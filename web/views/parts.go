package views

import (
	"context"
	"slices"

	"footfall/report"
	"footfall/web"
	"footfall/web/chart"
	"footfall/web/i18n"
)

// titled is a block under a heading, for the templates "titled-blocks" and "titled-cards".
type titled struct {
	Title, Help string
	Block       *web.Block
}

func titledBlocks(blocks ...titled) *web.Block {
	return web.NewBlock("titled-blocks", titledList(blocks))
}

func controlRow(controls ...*web.Block) *web.Block { return web.NewBlock("controls", controls) }

// matrix is the data of the "titled-table" template.
type matrix struct {
	*web.Grid
	Control *web.Block
}

// leadersOf is a View.Chart of the table's first rows.
func leadersOf(measures ...string) web.Part {
	return func(_ context.Context, r *web.Result) (*web.Block, error) {
		return r.Charts().Leaders(r.Table, report.Integer, measures...), nil
	}
}

// totalsOf is a View.Figures of some columns over the whole range.
func totalsOf(columns ...string) func(context.Context, *web.Result) ([]web.Figure, error) {
	return func(ctx context.Context, r *web.Result) ([]web.Figure, error) {
		total, err := r.AskTotal(ctx)
		if err != nil {
			return nil, err
		}
		return r.Headlines().Of(total, columns...), nil
	}
}

// ratioOf divides two numbers, either of which may be nil.
func ratioOf(part, whole any) any { return report.Ratio(report.Float(part), report.Float(whole)) }

// toggled adds a value to a list, or takes it out if it is there.
func toggled(list []string, value string) []string {
	if i := slices.Index(list, value); i >= 0 {
		return web.Without(list, i)
	}
	return append(slices.Clone(list), value)
}

func dash() web.Cell { return web.Cell{Text: i18n.NoValue, Class: "number muted"} }

// omitKeys is a View.DescribeKey that leaves out keys which say nothing new.
func omitKeys(columns ...string) func(web.PeopleCount, web.Key, *web.Option) {
	return func(_ web.PeopleCount, key web.Key, fact *web.Option) {
		if slices.Contains(columns, key.Column) {
			*fact = web.Option{}
		}
	}
}

// addUsers adds a count to a bar, if there is one. A bar of several groups opens nobody.
func addUsers(r *web.Result, series *chart.Series, at int, users web.Datum) {
	if series == nil {
		return
	}
	if series.Add(at, users.Value()); series.Folded == 0 {
		series.Links[at] = r.People().Of(users)
	}
}
