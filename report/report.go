// Package report holds what all reports share: their declaration, parameters and tables. From one declaration
// the page, the API, the command and the downloads are all made. Package reports lists them.
package report

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"footfall/query/plan"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/telemetry"
)

// Group is the section of the menu in which a report stands.
type Group int

// The groups, in menu order.
const (
	Users Group = iota
	Behaviour
	Commerce
)

// Report is one report's declaration.
type Report struct {
	Name  string
	Title string
	// Summary says in one sentence what the report counts.
	Summary string
	Group   Group
	Params  []Param
	// Fields gives what the report can filter and break down by, if that is not plan.EventFields.
	Fields func(url.Values) plan.FieldSet
	// Choose, if set, fills in parameters that a request leaves open and that depend on the project. They are then
	// read and checked like the others.
	Choose func(context.Context, *plan.Plan, url.Values) error
	// Prepare, if set, checks and completes a query once, before its table or its people are asked for.
	Prepare func(context.Context, *Query) error
	Run     func(context.Context, *Query) (*Table, error)
	People  People
	// FollowsUsers says that the report looks beyond its range, and so heeds query.Span.FollowedUntil.
	FollowsUsers bool
	// Uncompared says that the period before would tell nothing, so that the report takes no comparison.
	Uncompared bool

	// listsPeople is set by ListingPeople.
	listsPeople func(url.Values) bool
}

// Complete returns the report in a group, with the parameters that follow from its own: an any-of group beside
// each filter, segments, paging and, if it has a range but no baseline of its own, comparison.
func (r Report) Complete(group Group) *Report {
	var params []Param
	for _, param := range r.Params {
		if params = append(params, param); param.Kind == FilterParam {
			params = append(params, anyOf(param))
		}
	}
	if r.Takes("from") && !r.Uncompared && !r.Takes(Compare.Name) && !r.Takes("baseline") {
		params = append(params, Compare)
	}
	if r.Takes("from") && !r.Uncompared {
		params = append(params, Against)
	}
	if r.Takes("from") && r.Takes(FilterBy.Name) {
		params = append(params, Segments)
	}
	if r.Takes(FilterBy.Name) {
		params = append(params, Everyone)
	}
	r.Group, r.Params = group, slices.Concat(params, pagingParams)
	return &r
}

// Param returns the report's parameter with a name.
func (r *Report) Param(name string) (Param, bool) {
	if i := slices.IndexFunc(r.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return r.Params[i], true
	}
	return Param{}, false
}

// Takes reports whether the report has a parameter.
func (r *Report) Takes(name string) bool {
	_, declared := r.Param(name)
	return declared
}

// FieldsFor returns what the report can filter and break down by, given its other parameters.
func (r *Report) FieldsFor(values url.Values) plan.FieldSet {
	if r.Fields == nil {
		return plan.EventFields
	}
	return r.Fields(values)
}

// Always is Report.Fields for a set that no parameter changes.
func Always(fields plan.FieldSet) func(url.Values) plan.FieldSet {
	return func(url.Values) plan.FieldSet { return fields }
}

// Request is a question to a report.
type Request struct {
	Project *store.Project
	Values  url.Values
	// Now is the clock; the zero value means the real one.
	Now time.Time
	// Previous asks for the period before alone, as a comparison would give it.
	Previous bool
	// Earlier fixes the days to compare with to those of another table, so that a total agrees with its periods.
	Earlier *Meta
}

// With returns the request with one parameter changed, or without it if the value is empty.
func (r Request) With(name, value string) Request {
	values := url.Values{}
	maps.Copy(values, r.Values)
	if values.Del(name); value != "" {
		values.Set(name, value)
	}
	r.Values = values
	return r
}

// Answer runs the report within the configured time limit. A bad parameter gives a *query.ParamError.
func (r *Report) Answer(ctx context.Context, request Request) (*Table, error) {
	defer telemetry.TimeReport(r.Name, time.Now())
	return Ask(ctx, r, request, func(ctx context.Context, q *Query) (*Table, error) {
		return r.compare(ctx, q, request)
	})
}

// compare runs the report for the range, for the period before, or for both.
func (r *Report) compare(ctx context.Context, q *Query, request Request) (*Table, error) {
	previous := q.Previous()
	if earlier := request.Earlier; earlier != nil {
		span := q.Plan.Covering(earlier.From, earlier.To, earlier.Until)
		span.FollowedUntil = earlier.FollowedUntil
		previous.Plan = q.Plan.Over(span)
	}
	if request.Previous {
		return r.run(ctx, previous)
	}
	table, err := r.run(ctx, q)
	if err == nil && q.Compares() {
		previous.streams = false // it stands beside the rows, as one page
		if table.Previous, err = r.run(ctx, previous); err == nil {
			table.compareCurrencies()
		}
		for i := 0; i < len(table.Sides) && err == nil; i++ {
			table.Sides[i].Previous = table.Previous.Sides[i]
		}
	}
	return table, err
}

// Ask validates a request to a report, and lets answer work on it within the configured time limit.
// It asks again if what the answer read has moved meanwhile.
func Ask[T any](ctx context.Context, r *Report, request Request, answer func(context.Context, *Query) (T, error)) (T,
	error) {
	timeout := request.Project.Store.Config.ClickHouse.QueryTimeout.Duration
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_execution_time": int(timeout.Seconds()) + 1})
	var result T
	err := untilSteady(ctx, request.Project, func(func()) error {
		q, err := r.NewQuery(ctx, request)
		if err != nil {
			return err
		}
		if result, err = answer(ctx, q); err == nil && q.Plan.Stale() {
			return errStale
		}
		return err
	})
	return result, err
}

// untilSteady repeats an attempt that ends in errStale. Steady sign-ins would overtake a slow one every time, so
// from the second on they wait, until it ends or calls release.
func untilSteady(ctx context.Context, p *store.Project, attempt func(release func()) error) error {
	err := attempt(func() {})
	if !errors.Is(err, errStale) {
		return err
	}
	release, err := p.HoldMoves(ctx)
	if err != nil {
		return err
	}
	defer release()
	for {
		if err := attempt(release); !errors.Is(err, errStale) {
			return err
		}
	}
}

func (r *Report) run(ctx context.Context, q *Query) (*Table, error) {
	if q.sides != nil {
		return r.runSides(ctx, q)
	}
	q.Plan.AsOf = time.Time{}
	table, err := r.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := checkDefinitions(ctx, q.Plan); err != nil { // a report may read further ones as it runs
		return nil, err
	}
	if err := q.page(table); err != nil {
		return nil, err
	}
	if err := table.maskFor(ctx, q.Plan); err != nil {
		return nil, err
	}
	table.hideFilters(q)
	table.Meta.describe(q)
	table.Report, table.Asked = r, q.values
	return table, nil
}
