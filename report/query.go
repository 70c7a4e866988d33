package report

import (
	"cmp"
	"context"
	"net/url"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
)

// Query is a validated request. Reports see nothing else.
type Query struct {
	Params
	// Plan has the range, the filters and the breakdown.
	Plan *plan.Plan
	// LeftOut names the segment that the last of the plan's filters keeps out by default.
	LeftOut string
	// Later is set in a comparison whose rows must be about the same things as those of that plan.
	Later *plan.Plan
}

// NewQuery validates a request.
func (r *Report) NewQuery(ctx context.Context, request Request) (*Query, error) {
	p, err := plan.New(ctx, request.Project, cmp.Or(request.Now, time.Now()))
	if err != nil {
		return nil, err
	}
	return r.QueryWith(ctx, p, request.Values)
}

// QueryWith validates parameters, for a report that another one draws on. Both then see one state of the project.
func (r *Report) QueryWith(ctx context.Context, p *plan.Plan, values url.Values) (_ *Query, err error) {
	q := &Query{Params: Params{report: r}}
	if q.values, err = r.validate(values); err != nil {
		return nil, err
	}
	if r.Choose != nil {
		if err := r.Choose(ctx, p, q.values); err != nil {
			return nil, err
		}
	}
	if p, err = p.CountedBy(ctx, q.Text(CountBy.Name)); err != nil {
		return nil, Blame(CountBy.Name, err)
	}
	set := r.FieldsFor(q.values)
	if err := q.resolve(ctx, p, set); err != nil {
		return nil, err
	}
	span, err := q.readSpan(p.Span)
	if err != nil {
		return nil, err
	}
	if err := q.keepToTotals(ctx, p.Over(span)); err != nil {
		return nil, err
	}
	q.Plan = p.On(cmp.Or(set.Source, plan.Events)).Over(span).Filtered(q.Filters(FilterBy.Name)).
		GroupedBy(q.Fields(BreakDown.Name)...)
	if err := q.filterSides(ctx); err != nil {
		return nil, err
	}
	if err := q.leaveOut(ctx, set); err != nil {
		return nil, err
	}
	if q.Plan = q.Plan.Narrowed(); r.Prepare == nil {
		return q, nil
	}
	return q, r.Prepare(ctx, q)
}

// Using returns the query with another plan, for one part of an answer.
func (q *Query) Using(p *plan.Plan) *Query { return &Query{q.Params, p, q.LeftOut, q.Later} }

// Previous returns the query for the days to compare with.
func (q *Query) Previous() *Query {
	previous := q.Using(q.Plan.Over(q.Plan.Previous(q.Against(), q.CutsAtHorizon())))
	if q.Against() != query.Adjacent {
		previous.Later = q.Plan
	}
	return previous
}

func (q *Query) readSpan(span query.Span) (query.Span, error) {
	span.To, span.Interval = span.Horizon, query.Interval(cmp.Or(q.Text("interval"), string(query.Whole)))
	if q.Given("range") && !q.Given("from") && !q.Given("to") {
		return widened(span.Named(q.Text("range"))), nil
	}
	if q.Given("to") {
		span.To, _ = calendar.ParseDay(q.Text("to"))
	}
	span.From = span.To - calendar.Day(max(q.Int("days"), 1)) + 1
	if q.Given("from") {
		if q.Given("days") {
			return span, query.Invalid("days", "cannot be given together with from")
		}
		span.From, _ = calendar.ParseDay(q.Text("from"))
	}
	if span.From > span.To && !q.Given("to") {
		span.To = span.From
	}
	if span.From > span.To {
		return span, query.Invalid("from", "%s is after to, %s", span.From, span.To)
	}
	if span.To-span.From >= query.MaxDays {
		return span, query.Invalid("from", "the range is longer than %d days", query.MaxDays)
	}
	span.Months = query.WholeMonths(span.From, span.To)
	return widened(span), nil
}

// widened grows a span to whole periods. Weeks keep to no month.
func widened(span query.Span) query.Span {
	if span.Interval == query.Weekly {
		span.Days, span.Months = 0, 0
	}
	return span.Shifted(0)
}
