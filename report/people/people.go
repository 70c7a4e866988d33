// Package people holds the reports about particular users and buyers.
package people

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"time"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
	"footfall/store"
	"footfall/store/segments"
)

// Finder finds the people behind the numbers of the reports that it can look up by name.
type Finder func(name string) *report.Report

var params = []report.Param{
	{Name: "of", Label: "Report", Kind: report.TextParam,
		Help: "The report that shows the number. Without it, everyone is listed."},
	{Name: "query", Label: "Its parameters", Kind: report.TextParam, Help: "That report's parameters, as a query string."},
	{Name: "count", Label: "Column", Kind: report.TextParam, Help: "The column that holds the number."},
	{
		Name: "at", Label: "Row", Kind: report.TextParam, Repeated: true,
		Help: "A key column of the number's row, as column:eq:value, or column:unset for a null.",
	},
	{Name: "until", Label: "Until", Kind: report.TextParam,
		Help: "For a number of a comparison that was cut off, its meta.until."},
	{Name: "followed_until", Label: "Followed until", Kind: report.TextParam,
		Help: "For a number of a comparison that has one, its meta.followed_until."},
	{Name: "q", Label: "Search", Kind: report.TextParam,
		Help: "Text that a person's id, account or one of their properties must contain."},
	report.FilterBy, columnsParam,
}

// Report lists people.
func (find Finder) Report() report.Report {
	return report.Report{
		Name: "people", Title: "People",
		Summary: "Everyone, or exactly the people behind one number of another report.",
		Params:  params, Run: find.run,
	}
}

// Members returns the keys of everyone whom a request to the report lists.
func (find Finder) Members(ctx context.Context, request report.Request) (store.Members, error) {
	return report.Ask(ctx, find("people"), request, find.choose)
}

// CountSegment counts the members that a segment has now. A faulty rule gives a *query.ParamError.
func CountSegment(ctx context.Context, request report.Request, segment segments.Segment) (int64, error) {
	return report.Ask(ctx, &report.Report{}, request, func(ctx context.Context, q *report.Query) (int64, error) {
		count, err := q.Plan.CountSegment(ctx, segment)
		return count, report.Blame("rule", err)
	})
}

// UnknownEvents lists the names in a segment's rule that no event has.
func UnknownEvents(ctx context.Context, request report.Request, segment segments.Segment) ([]string, error) {
	return report.Ask(ctx, &report.Report{}, request, func(ctx context.Context, q *report.Query) ([]string, error) {
		return q.Plan.UnknownEventsOf(ctx, segment)
	})
}

func (find Finder) run(ctx context.Context, q *report.Query) (*report.Table, error) {
	chosen, err := find.choose(ctx, q)
	if err != nil {
		return nil, err
	}
	list := listUsers
	if chosen.Buyers != "" {
		list = listBuyers
	} else if chosen.Unit != "" {
		list = listUnits
	}
	table, err := list(ctx, q, chosen)
	if err == nil {
		table.Meta.Extra = map[string]any{report.Total: int64(len(chosen.Keys))}
	}
	return table, err
}

func (find Finder) choose(ctx context.Context, q *report.Query) (chosen store.Members, err error) {
	switch buyers := savedBuyers(q.Plan); {
	case q.Given("of"):
		if chosen, err = find.counted(ctx, q); err == nil && chosen.Unit != "" {
			return chooseUnits(ctx, q, chosen.Keys)
		}
	case slices.ContainsFunc([]string{"query", "count", "at", "until", "followed_until"}, q.Given):
		err = query.Invalid("of", "is needed with query, count and at")
	case !q.Plan.CountsUsers():
		return chooseUnits(ctx, q, nil)
	case buyers != nil:
		chosen.Buyers = buyers.Buyers
		chosen.Keys, err = q.Plan.Keys(ctx, buyers.KeysSQL())
	default:
		chosen.Keys, err = q.Plan.Keys(ctx, q.Plan.Users(q.Text("q")))
		return chosen, err
	}
	if err != nil || len(q.Plan.Filters) == 0 && !q.Given("q") {
		return chosen, err
	}
	matching := "SELECT user FROM (" + q.Plan.Users(q.Text("q")) + ") WHERE user IN chosen"
	if chosen.Buyers != "" {
		matching = q.Plan.WithBuyers(chosen.Buyers).Buyers(q.Text("q"))
	}
	err = q.Plan.Scan(plan.WithChosen(ctx, chosen.Keys), "SELECT groupArray(*) FROM ("+matching+")", &chosen.Keys)
	return chosen, err
}

// savedBuyers returns the first segment of buyers that a filter asks for, if there is one.
func savedBuyers(p *plan.Plan) *segments.Segment {
	for _, filter := range p.Filters {
		if filter.Field.Type != query.Segment || filter.Negated {
			continue
		}
		if names := filter.Comparisons[0].Operands; len(names) == 1 && p.Segment(names[0]).Buyers != "" {
			return p.Segment(names[0])
		}
	}
	return nil
}

// counted leaves it to the other report's parameters whether a segment is left out, and gives q that report's span
// and unit.
func (find Finder) counted(ctx context.Context, q *report.Query) (nobody store.Members, _ error) {
	source := find(q.Text("of"))
	if source == nil || source.People.Find == nil {
		return nobody, query.Invalid("of", "%q is no report that counts users", q.Text("of"))
	}
	values, err := url.ParseQuery(q.Text("query"))
	if err != nil {
		return nobody, query.Invalid("query", "%v", err)
	}
	asked, err := source.QueryWith(ctx, q.Plan, values)
	if invalid, ok := errors.AsType[*query.ParamError](err); ok {
		return nobody, query.Invalid("query", "%s: %v", invalid.Param, invalid.Problem)
	} else if err != nil {
		return nobody, err
	}
	if asked.Plan.Until, err = readMoment(q, "until"); err != nil {
		return nobody, err
	}
	if asked.Plan.FollowedUntil, err = readMoment(q, "followed_until"); err != nil {
		return nobody, err
	}
	own, err := q.Plan.CountedBy(ctx, asked.Plan.Unit.Name)
	if err != nil {
		return nobody, err
	}
	q.LeftOut, q.Plan = asked.LeftOut, own.Over(asked.Plan.Span).Filtered(q.Filters(report.FilterBy.Name)).Narrowed()
	return asked.FindPeople(ctx, q.Text("count"), q.List("at"))
}

func readMoment(q *report.Query, name string) (time.Time, error) {
	if !q.Given(name) {
		return time.Time{}, nil
	}
	moment, err := time.Parse(time.RFC3339, q.Text(name))
	if err != nil {
		return moment, query.Invalid(name, "%q is not a time like 2025-06-14T12:00:00Z", q.Text(name))
	}
	return moment.In(q.Plan.Project.Location), nil
}
