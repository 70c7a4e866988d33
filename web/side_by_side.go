package web

import (
	"context"
	"slices"

	"footfall/report"
)

// A page with segments side by side has a result for each, which is that of the report for it alone. A view's parts
// run on these, so they never add up rows that overlap.

// Side is the result for one of the segments that stand side by side.
type Side struct {
	*Result
	Name, Colour string
}

// SideBlock is a part of the page for one segment. Its Block is nil if the segment has no rows.
type SideBlock struct {
	Side
	Block *Block
}

// aloneIn picks the table of a report that was asked for one segment.
func aloneIn(table *report.Table, side int) *report.Table {
	alone := *table.Sides[side]
	if alone.Previous = nil; table.Previous != nil {
		alone.Previous = table.Previous.Sides[side]
	}
	return &alone
}

// splitSides makes the result of each segment, and has the view's parts run on these.
func (p *ReportPage) splitSides(ctx context.Context) error {
	for i, segment := range p.Table.Meta.Segments {
		alone := p.Result
		alone.Values, alone.Table = Changed(p.Values, report.Segments.Name, segment.Name), aloneIn(p.Table, i)
		alone.Sides, alone.Notes, alone.isSide = nil, nil, true
		if err := alone.addNotes(ctx); err != nil {
			return err
		}
		side := Side{&alone, p.Names().Segment(segment.Name), p.colourOf(segment.Name)}
		if p.Sides = append(p.Sides, side); !side.HasRows() && p.HasRows() && p.Params.Get("offset") == "" {
			alone.Notes = []string{p.T("Nothing in this range for the segment “%s”.", side.Name)}
		}
		p.Notes = append(p.Notes, slices.DeleteFunc(alone.Notes, func(n string) bool { return slices.Contains(p.Notes, n) })...)
	}
	return nil
}

// ForEachSide makes a part once for each segment, under its name. It is nil if no segment has that part.
func (r *Result) ForEachSide(ctx context.Context, part Part) (*Block, error) {
	blocks := make([]SideBlock, len(r.Sides))
	err := r.onSides(ctx, func(ctx context.Context, i int, side *Result) (err error) {
		blocks[i].Block, err = part(ctx, side)
		return err
	})
	if err != nil || !slices.ContainsFunc(blocks, func(b SideBlock) bool { return b.Block != nil }) {
		return nil, err
	}
	for i := range blocks {
		blocks[i].Side = r.Sides[i]
	}
	return NewBlock("sides", slices.DeleteFunc(blocks, func(b SideBlock) bool { return b.Block == nil && b.HasRows() })), nil
}

// onSides runs a task for each segment that has rows. A few run at once, so that one page leaves room for others.
func (r *Result) onSides(ctx context.Context, task func(ctx context.Context, i int, side *Result) error) error {
	const atOnce = 3
	var tasks []func(context.Context) error
	for i, side := range r.Sides {
		if side.HasRows() {
			tasks = append(tasks, func(ctx context.Context) error { return task(ctx, i, side.Result) })
		}
	}
	for some := range slices.Chunk(tasks, atOnce) {
		if err := Together(ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

// show makes a part of the result. For segments, that is the part which sets them together, or else one for each.
func (p *ReportPage) show(ctx context.Context, block **Block, part, together Part) (err error) {
	if p.Sides == nil || part == nil {
		return p.make(ctx, block, part)
	}
	if together != nil {
		*block, err = together(ctx, &p.Result)
	}
	if *block == nil && err == nil {
		*block, err = p.ForEachSide(ctx, part)
	}
	return err
}

// Leading is the result that a view's controls and captions describe: the first segment's with rows, or the only one.
func (r *Result) Leading() *Result {
	if r.Sides == nil {
		return r
	}
	leading := *r
	leading.Table = r.Sides[max(slices.IndexFunc(r.Sides, Side.HasRows), 0)].Table
	return &leading
}

// InOneTable is the View.SidesTable of a table that can hold the rows of all segments. It gives way to a table for
// each if some segment would be missing from the first page.
func InOneTable(table Part) Part {
	return func(ctx context.Context, r *Result) (*Block, error) {
		takeTurns := r.Table.Index(report.SegmentColumn.Name) > 0 // period by period
		if !takeTurns && (r.Params.Get("offset") != "" || r.Table.Meta.Truncated || len(r.Table.Rows) > r.pageSize) {
			return nil, nil
		}
		return table(ctx, r)
	}
}

// sideFigures sets the segments' headline figures in a table, with a row for each segment.
type sideFigures struct {
	Head []Figure
	Rows []figureRow
}

// figureRow has a figure for each heading. That of a segment without rows has none.
type figureRow struct {
	Side
	Figures []Figure
}

func (p *ReportPage) compareFigures(ctx context.Context) (*Block, error) {
	all := make([][]Figure, len(p.Sides))
	err := p.onSides(ctx, func(ctx context.Context, i int, side *Result) (err error) {
		all[i], err = p.View.Figures(ctx, side.ForTotals())
		return err
	})
	var table sideFigures
	for _, figures := range all {
		table.Head = append(table.Head, missingIn(table.Head, figures)...)
	}
	if err != nil || table.Head == nil {
		return nil, err
	}
	for i, side := range p.Sides {
		row, rest := figureRow{Side: side}, all[i]
		for n := 0; n < len(table.Head) && side.HasRows(); n++ {
			figure := Figure{Value: p.Format(report.Number, nil)}
			if at := indexOfFigure(rest, table.Head[n].Label); at >= 0 {
				figure, rest = rest[at], slices.Concat(rest[:at], rest[at+1:])
			}
			row.Figures = append(row.Figures, figure)
		}
		table.Rows = append(table.Rows, row)
	}
	return NewBlock("side-figures", table), nil
}

func missingIn(head, figures []Figure) []Figure {
	return slices.DeleteFunc(slices.Clone(figures), func(f Figure) bool { return indexOfFigure(head, f.Label) >= 0 })
}

func indexOfFigure(figures []Figure, label string) int {
	return slices.IndexFunc(figures, func(f Figure) bool { return f.Label == label })
}
