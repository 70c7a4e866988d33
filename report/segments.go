package report

import (
	"context"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store/segments"
)

// MaxSegments bounds the segments that stand side by side.
const MaxSegments = 10

// Segments is a parameter of every report that has a range and filters.
var Segments = Param{
	Name: "segment", Label: "Compare segments", Kind: SegmentParam, Repeated: true,
	Help: "A saved segment, all for everyone, or filters with \" and \" between. Each gets rows of its own.",
}

// side is one of the segments that stand side by side, as the request writes it.
type side struct {
	name string
	plan.Side
	// filters are what the side adds to those of the query, and leftOut is as Query.LeftOut.
	filters query.Filters
	leftOut string
}

func (p Params) readSides(ctx context.Context, planner *plan.Plan, set plan.FieldSet) (sides []side, _ error) {
	names := p.values[Segments.Name]
	if len(names) > MaxSegments {
		return nil, query.Problemf("given more than %d times", MaxSegments)
	}
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, query.Problemf("names %s twice", name)
		}
		conditions, err := planner.ParseSide(ctx, set, name)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side{name: name, Side: conditions})
	}
	return sides, nil
}

// filterSides gives each side its filters, once its conditions have passed the checks for strangers.
func (q *Query) filterSides(ctx context.Context) error {
	for i, s := range q.sides {
		q.sides[i].filters = s.OnRows.With(q.Plan.EverDid(s.OnHistory)...)
	}
	return q.checkSideSizes(ctx)
}

// on returns the query for one side alone.
func (q *Query) on(s side) *Query {
	narrowed := func(p *plan.Plan) *plan.Plan { return p.Filtered(p.Filters.With(s.filters...)).Narrowed() }
	alone := q.Using(narrowed(q.Plan))
	if q.Later != nil {
		alone.Later = narrowed(q.Later)
	}
	if s.leftOut != "" {
		alone.LeftOut = s.leftOut
	}
	alone.sides, alone.values = nil, Request{Values: q.values}.With(Segments.Name, s.name).Values
	return alone
}

// leaveOut keeps out the segment that the project leaves out by default, except from a side that asks for it.
func (q *Query) leaveOut(ctx context.Context, set plan.FieldSet) error {
	p := q.Plan
	if p.Project.LeftOut == 0 || !set.Segments || !q.report.Takes(Everyone.Name) || q.Bool(Everyone.Name) {
		return nil
	}
	segments, err := p.Segments(ctx)
	segment := segments.WithID(p.Project.LeftOut)
	if segment == nil || q.asksFor(segment, p.Filters) {
		return err
	}
	others, err := p.ParseFilters(ctx, set, []string{query.SegmentField.Name + ":ne:" + query.Escape(segment.Name)})
	asks := func(s side) bool { return q.asksFor(segment, s.filters) }
	if !slices.ContainsFunc(q.sides, asks) {
		q.LeftOut, q.Plan = segment.Name, p.Filtered(p.Filters.With(others...))
		return Blame(FilterBy.Name, err)
	}
	for i, s := range q.sides {
		if !asks(s) {
			q.sides[i].leftOut, q.sides[i].filters = segment.Name, s.filters.With(others...)
		}
	}
	return Blame(FilterBy.Name, err)
}

// asksFor is true where a filter keeps a segment's members. Leaving them out as well would always give nothing.
func (q *Query) asksFor(segment *segments.Segment, filters query.Filters) bool {
	return slices.ContainsFunc(filters, func(f query.Filter) bool {
		return q.asksFor(segment, f.AnyOf) || f.Field.Type == query.Segment && !f.Negated &&
			slices.ContainsFunc(f.Comparisons[0].Operands,
				func(name string) bool { return q.Plan.Segment(name).ID == segment.ID })
	})
}

// findOnSides finds the people of the side that a count names, or else of all.
func (q *Query) findOnSides(ctx context.Context, c *Count) (users []uint64, _ error) {
	if q.sides == nil {
		return q.report.People.Find(ctx, q, c)
	}
	name, given := c.Text(SegmentColumn.Name)
	sides := slices.DeleteFunc(slices.Clone(q.sides), func(s side) bool { return given && s.name != name })
	if len(sides) == 0 {
		c.fail("%q is none of the report's segments", name)
	}
	for _, s := range sides {
		found, err := q.report.People.Find(ctx, q.on(s), c)
		if err != nil {
			return nil, err
		}
		users = append(users, found...)
	}
	return users, nil
}
