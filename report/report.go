// Package report defines every number that Footfall shows. Each report is one declaration, from which
// the page, the API, the command and the downloads are all made.
package report

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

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
	// Position orders the reports of a group.
	Position int
	Params   []Param
	// Fields gives what the report can filter and break down by, if that is not EventFields.
	Fields func(url.Values) FieldSet
	Run    func(context.Context, *Query) (*Table, error)
	People People
}

var registry []*Report

// Register adds a report, with the parameters for paging and, if it has a range but no baseline of its own, for comparison. Call it from init.
func Register(r Report) {
	if r.takes("from") && !r.takes(Compare.Name) && !r.takes("baseline") {
		r.Params = append(slices.Clone(r.Params), Compare)
	}
	if r.takes(FilterBy.Name) {
		r.Params = append(slices.Clone(r.Params), Everyone)
	}
	r.Params = slices.Concat(r.Params, pagingParams)
	registry = append(registry, &r)
	slices.SortFunc(registry, func(a, b *Report) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Position, b.Position))
	})
}

// All lists the reports in menu order.
func All() []*Report { return registry }

// Find returns the report with a name, or nil.
func Find(name string) *Report {
	if i := slices.IndexFunc(registry, func(r *Report) bool { return r.Name == name }); i >= 0 {
		return registry[i]
	}
	return nil
}

// Param returns the report's parameter with a name.
func (r *Report) Param(name string) (Param, bool) {
	if i := slices.IndexFunc(r.Params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return r.Params[i], true
	}
	return Param{}, false
}

func (r *Report) takes(name string) bool {
	_, declared := r.Param(name)
	return declared
}

// FieldsFor returns what the report can filter and break down by, given its other parameters.
func (r *Report) FieldsFor(values url.Values) FieldSet {
	if r.Fields == nil {
		return EventFields
	}
	return r.Fields(values)
}

// Request is a question to a report.
type Request struct {
	Project *store.Project
	Values  url.Values
	// Now is the clock; the zero value means the real one.
	Now time.Time
	// Previous asks for the period before alone, as a comparison would give it.
	Previous bool
}

// Answer runs the report within the configured time limit. A bad parameter gives a *ParamError.
func (r *Report) Answer(ctx context.Context, request Request) (*Table, error) {
	defer telemetry.TimeReport(r.Name, time.Now())
	timeout := request.Project.Store.Config.ClickHouse.QueryTimeout.Duration
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx = clickhouse.WithSettings(ctx, clickhouse.Settings{"max_execution_time": int(timeout.Seconds()) + 1})

	q, err := r.NewQuery(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.Previous {
		return r.run(ctx, q.previous())
	}
	table, err := r.run(ctx, q)
	if err != nil || !q.compares() {
		return table, err
	}
	table.Previous, err = r.run(ctx, q.previous())
	return table, err
}

func (r *Report) run(ctx context.Context, q *Query) (*Table, error) {
	table, err := r.Run(ctx, q)
	if err != nil {
		return nil, err
	}
	if err := q.page(table); err != nil {
		return nil, err
	}
	table.Meta.describe(r, q)
	table.Report, table.Asked = r, q.values
	return table, nil
}
