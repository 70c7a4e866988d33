package views

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"footfall/report"
	"footfall/web"
)

// This file has what digests need of the views beyond their panels.

// titledList is the data of the "titled-blocks" template.
type titledList []titled

// Blocks implements web.Nested.
func (list titledList) Blocks() (blocks []*web.Block) {
	for _, one := range list {
		blocks = append(blocks, one.Block)
	}
	return blocks
}

// Blocks implements web.Nested.
func (m matrix) Blocks() []*web.Block { return []*web.Block{m.Block()} }

// InWords implements web.Worded.
func (v verdict) InWords() []string { return append([]string{v.Title}, v.Sentences...) }

// whyFindingList is the data of the "why-findings" template.
type whyFindingList []whyFinding

// InWords implements web.Worded.
func (list whyFindingList) InWords() []string {
	return []string{list.leading().heading() + ": " + list.leading().Sentence}
}

// leading passes over groups that moved against the whole, which did not cause its move.
func (list whyFindingList) leading() whyFinding {
	return list[max(slices.IndexFunc(list, func(f whyFinding) bool { return !f.opposes }), 0)]
}

func (f whyFinding) heading() string {
	var terms []string
	for _, term := range f.Terms {
		terms = append(terms, term.Field+" "+term.Label)
	}
	return cmp.Or(f.Title, strings.Join(terms, " · "))
}

// whyCause is nil if the figure has not moved, or there is nothing to compare it with.
func whyCause(ctx context.Context, r *web.Result) (*web.Cause, error) {
	totals, column := whyTotals(r), whyColumn(r)
	figure := r.NewFigure(column, totals.Now, totals.Before)
	if figure.Label = column.Label; lacksBaseline(r) || figure.Change == nil || figure.Change.Direction == "flat" {
		return nil, nil
	}
	findings, err := whyFindings(ctx, r)
	if err != nil {
		return nil, err
	}
	figure.Change.Tone = "flat" // the largest move may be one of errors
	leading := findings.Data.(whyFindingList).leading()
	cause := &web.Cause{
		Figure: figure, Size: math.Abs(report.Float(totals.Now)/report.Float(totals.Before) - 1), Notable: totals.Notable,
		Finding: leading.heading(), Sentence: leading.Sentence,
	}
	if math.IsInf(cause.Size, 0) && !cause.Notable { // or two users in place of none would beat every other move
		cause.Size = 0
	}
	if leading.Rank > 0 {
		cause.Share = leading.Share
	}
	return cause, nil
}

// activeBriefFigures gives a window's last value. The users of the period would pass for those of the window.
func activeBriefFigures(ctx context.Context, r *web.Result) ([]web.Figure, error) {
	window := cmp.Or(r.Values.Get("window"), "1")
	if window == "1" {
		return activeFigures(ctx, r)
	}
	table, err := r.Ask(ctx, "by", "", "sort", "")
	if err != nil {
		return nil, err
	}
	last := func(table *report.Table) any {
		if table == nil || len(table.Rows) == 0 {
			return nil
		}
		return table.Rows[len(table.Rows)-1][table.Index("active_users")]
	}
	figure := r.NewFigure(table.Columns[table.Index("active_users")], last(table), last(table.Previous))
	figure.Label = r.T("Active in the last %s", r.Length(window+"d"))
	return []web.Figure{figure}, nil
}
