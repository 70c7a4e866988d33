package report

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/query"
	"footfall/query/plan"
)

// Params are a request's valid parameters, with the fields and events that they name looked up.
type Params struct {
	report  *Report
	values  url.Values
	filters map[string]query.Filters
	fields  map[string]query.Fields
	events  map[string][]query.EventSelector
	sides   []side
	// streams says that every row is wanted, as Report.Stream passes them on.
	streams bool
}

// Given reports whether the request names a parameter.
func (p Params) Given(name string) bool { return p.values.Has(name) }

// Values are the parameters that the request names.
func (p Params) Values() url.Values { return p.values }

// Pin replaces a value that leaves a choice to the report by what it chose, so that a table's question repeats it.
func (p Params) Pin(name, value string) { p.values.Set(name, value) }

// Text returns a parameter's value or its default.
func (p Params) Text(name string) string {
	param, _ := p.report.Param(name)
	return cmp.Or(p.values.Get(name), param.Default)
}

// List returns the values of a repeated parameter.
func (p Params) List(name string) []string { return p.values[name] }

// Int returns an integer parameter.
func (p Params) Int(name string) int {
	number, _ := strconv.Atoi(p.Text(name))
	return number
}

// Bool returns a boolean parameter.
func (p Params) Bool(name string) bool {
	truth, _ := strconv.ParseBool(p.Text(name))
	return truth
}

// Duration returns a duration parameter.
func (p Params) Duration(name string) time.Duration {
	duration, _ := parseDuration(p.Text(name))
	return duration
}

// Fields returns the fields that a parameter names.
func (p Params) Fields(name string) query.Fields { return p.fields[name] }

// Filters returns the filters in a parameter, with the any-of group beside it.
func (p Params) Filters(name string) query.Filters {
	return p.filters[name].WithAnyOf(p.filters[AnyParam(name)])
}

// Compares reports whether the request asks for the period before too.
func (p Params) Compares() bool { return p.Given(Compare.Name) && p.Text(Compare.Name) != "none" }

// Against says which earlier days the request compares with.
func (p Params) Against() query.Against { return query.Against(p.Text(Against.Name)) }

// CutsAtHorizon reports whether the earlier days stop where the range's data ends. They do not for a request that
// names its last day and leaves the choice of them alone.
func (p Params) CutsAtHorizon() bool { return p.Given(Against.Name) || !p.Given("to") }

// PageEnd is how many rows it takes to fill the requested page, and to know whether more follow.
func (p Params) PageEnd() int {
	if p.streams {
		return math.MaxInt64 >> 1
	}
	return p.Int("offset") + p.Int("limit") + 1
}

// Streams reports whether every row is wanted, so that picking a page's rows first would only cost time.
func (p Params) Streams() bool { return p.streams }

// resolve reads the parameters that name fields or events.
func (p *Params) resolve(ctx context.Context, planner *plan.Plan, set plan.FieldSet) (err error) {
	p.filters, p.fields = map[string]query.Filters{}, map[string]query.Fields{}
	p.events = map[string][]query.EventSelector{}
	for _, param := range p.report.Params {
		switch param.Kind {
		case FilterParam:
			p.filters[param.Name], err = planner.ParseFilters(ctx, set, p.values[param.Name])
		case SegmentParam:
			p.sides, err = p.readSides(ctx, planner, set)
		case EventParam:
			p.events[param.Name], err = p.readEvents(ctx, planner, param)
		case FieldParam, FieldsParam:
			p.fields[param.Name], err = p.readFields(ctx, planner, set, param)
		}
		if err != nil {
			return Blame(param.Name, err)
		}
	}
	return nil
}

// Blame names the parameter that a query.Problem lies in, and leaves other errors as they are.
func Blame(param string, err error) error {
	if problem, ok := errors.AsType[query.Problem](err); ok {
		return &query.ParamError{Param: param, Problem: problem}
	}
	return err
}

// readFields takes the name "none" for no field.
func (p Params) readFields(ctx context.Context, planner *plan.Plan, set plan.FieldSet, param Param) (query.Fields,
	error) {
	text := cmp.Or(strings.Join(p.values[param.Name], ","), param.Default)
	if text == "" || text == "none" {
		return nil, nil
	}
	names := query.SplitValues(text)
	if most := max(param.Max, 1); len(names) > most {
		return nil, query.Problemf("takes at most %d, not %d fields", most, len(names))
	}
	var fields query.Fields
	for _, name := range names {
		field, err := planner.Field(ctx, set, strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if fields.Has(field.Name) {
			return nil, query.Problemf("names %s twice", field.Name)
		}
		fields = append(fields, field)
	}
	return slices.Clip(fields), nil
}
