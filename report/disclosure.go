package report

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
)

// This file and those named after it alone decide what strangers see. Every question passes through them,
// whether a page, a panel, a download or a picker asks it.

// ErrPersonal refuses a stranger's question whose answer would not be a total.
var ErrPersonal = errors.New("only members may see people and single events")

// fewUsers is the size below which a group is as good as a person.
const fewUsers = 5

// ListingPeople returns the report, marked as one whose rows are people or single events. With choices of a
// parameter, only those make it so.
func (r Report) ListingPeople(choices ...string) Report {
	r.listsPeople = func(values url.Values) bool {
		return len(choices) == 0 || slices.ContainsFunc(r.Params, func(p Param) bool {
			return p.Kind == ChoiceParam && slices.Contains(choices, Params{report: &r, values: values}.Text(p.Name))
		})
	}
	return r
}

// OpenTo reports whether a project's reader may ask the report at all, with some parameters.
func (r *Report) OpenTo(project *store.Project, values url.Values) bool {
	return !project.TotalsOnly() || r.listsPeople == nil || !r.listsPeople(values)
}

// keepToTotals refuses a stranger's question about people, and keeps its filters from probing for them.
func (p *Params) keepToTotals(ctx context.Context, planner *plan.Plan) error {
	if !planner.Project.TotalsOnly() {
		return nil
	}
	if !p.report.OpenTo(planner.Project, p.values) {
		return ErrPersonal
	}
	d, err := newDisclosure(ctx, planner)
	if err != nil {
		return err
	}
	for _, param := range p.report.Params {
		if err := d.checkParam(ctx, p, param); err != nil {
			return err
		}
	}
	if err := d.checkSides(ctx, p.sides); err != nil {
		return err
	}
	return checkDefinitions(ctx, planner)
}

type disclosure struct {
	plan     *plan.Plan
	personal *regexp.Regexp
	// saved says that a member wrote the question, so that it cannot be varied to probe.
	saved bool
	// varied says that readers can set a member's filter against its opposite.
	varied bool
}

func newDisclosure(ctx context.Context, p *plan.Plan) (disclosure, error) {
	personal, err := p.PersonalText(ctx)
	return disclosure{plan: p, personal: personal, saved: p.Project.Audience == store.LinkReaders}, err
}

func (d disclosure) checkParam(ctx context.Context, p *Params, param Param) (err error) {
	for _, field := range p.fields[param.Name] {
		// The values of a single field, such as the one that is summed, are not listed.
		if err := d.checkField(ctx, field, param.Kind == FieldsParam); err != nil {
			return err
		}
	}
	if p.filters[param.Name], err = d.safeFilters(ctx, p.filters[param.Name]); err != nil {
		return err
	}
	if err := d.checkMeasure(ctx, p, param); err != nil {
		return err
	}
	if strings.HasPrefix(param.Name, "saved") && p.Given(param.Name) { // read now, for checkDefinitions
		if _, err := d.plan.SavedMetric(ctx, p.Text(param.Name)); err != nil {
			return Blame(param.Name, err)
		}
	}
	isText := param.Kind == TextParam || param.Kind == PageParam || param.Kind == EventParam
	if isText && slices.ContainsFunc(p.values[param.Name], d.personal.MatchString) {
		return ErrPersonal
	}
	if param.Pattern && !d.saved && slices.ContainsFunc(p.values[param.Name], isNarrowPattern) {
		return ErrPersonal
	}
	if param.Kind == PageParam || param.Pattern && d.saved && strings.Contains(p.values.Get(param.Name), "/") {
		return d.checkPages(ctx, p.values[param.Name])
	}
	return nil
}

// checkPages refuses a visitor only a page that exists, or the refusal would tell which ids do.
func (d disclosure) checkPages(ctx context.Context, pages []string) error {
	found, err := idsIn(ctx, d.plan, pages, "page")
	if err != nil || len(found) == 0 {
		return err
	}
	if !d.saved {
		stored, err := d.valuesWithIDs(ctx, "page", []query.Comparison{{Relation: query.Equals, Operands: pages}})
		if err != nil || len(stored) == 0 {
			return err
		}
	}
	return ErrPersonal
}

// checkField judges a property by its values too, since it can hold anything under any name.
func (d disclosure) checkField(ctx context.Context, field query.Field, listed bool) error {
	if err := d.checkUnitField(ctx, field, listed); err != nil {
		return err
	}
	switch {
	case field.Computation != nil:
		return d.checkComputed(ctx, field, listed)
	case field.Type == query.Boolean:
		return nil
	case query.IsPersonal(field.Name):
		return ErrPersonal
	case !field.IsProperty():
		return nil
	case field.On != nil && slices.ContainsFunc(field.Inputs(), isOfShop): // no event could show how it is spread
		return d.checkField(ctx, *field.On, listed)
	}
	spreads, err := d.plan.SpreadsOf(ctx, field, fewUsers)
	if err == nil && slices.ContainsFunc(spreads, func(s plan.Spread) bool { return isPersonal(field, s, listed) }) {
		return ErrPersonal
	}
	return err
}

func isOfShop(field query.Field) bool {
	return field.Origin == query.Column && !plan.EventFields.Has(field.Name)
}

func isPersonal(field query.Field, spread plan.Spread, listed bool) bool {
	const manyValues = 20 // among fewer, rare values say only that the project is small
	most := func(values uint64) bool { return 2*values > spread.Values }
	identifies := most(spread.IDs) || most(spread.Shaped) && field.Type != query.Version && field.Type != query.Time
	singlesOut := most(spread.OfOneUser) || most(spread.OfFewUsers) && spread.Values > manyValues
	return identifies || singlesOut && (listed || field.IsFreeText())
}

func (d disclosure) safeFilters(ctx context.Context, filters query.Filters) (safe query.Filters, _ error) {
	for _, filter := range filters {
		filter, err := d.safeFilter(ctx, filter)
		if err != nil {
			return nil, err
		}
		safe = append(safe, filter)
	}
	return safe, nil
}

func (d disclosure) safeFilter(ctx context.Context, filter query.Filter) (_ query.Filter, err error) {
	field := filter.Field
	switch {
	case filter.AnyOf != nil:
		filter.AnyOf, err = d.safeGroup(ctx, filter)
		return filter, err
	case field.Type == query.Segment:
		return filter, d.checkSegments(ctx, filter)
	case d.saved && !d.varied && query.IsPersonal(field.Name) && (filter.Negated || field.Name == "account"):
		return filter, nil // totals without somebody, or of one customer, whom the page does not name
	case d.picksUnits(filter):
		if d.saved && !d.varied && d.plan.IsUnitID(field) {
			return filter, nil
		}
		return filter, ErrPersonal
	}
	if err := d.checkField(ctx, field, false); err != nil || !field.IsFreeText() {
		return filter, err
	}
	exact, operands := true, []string{}
	for _, comparison := range filter.Comparisons {
		operands = append(operands, comparison.Operands...)
		exact = exact && (comparison.Relation == query.Equals || comparison.Relation == query.IsSet)
	}
	if slices.ContainsFunc(operands, d.personal.MatchString) {
		return filter, ErrPersonal
	}
	if !exact && !d.saved {
		withIDs, err := d.valuesWithIDs(ctx, field.Name, filter.Comparisons)
		return d.blindToPersonalText(filter, withIDs), err
	}
	switch named, err := idsIn(ctx, d.plan, operands, field.Name); {
	case err != nil || len(named) == 0:
		return filter, err
	case d.saved:
		return filter, ErrPersonal
	default: // a refusal would tell a visitor which ids exist
		return d.blindToPersonalText(filter, slices.Sorted(maps.Keys(named))), nil
	}
}

// safeGroup judges the members of a group as they bear on the rows, which in a negated one is the other way round.
func (d disclosure) safeGroup(ctx context.Context, group query.Filter) (query.Filters, error) {
	turned := func(filters query.Filters) (all query.Filters) {
		for _, filter := range filters {
			filter.Negated = filter.Negated != group.Negated
			all = append(all, filter)
		}
		return all
	}
	safe, err := d.safeFilters(ctx, turned(group.AnyOf))
	return turned(safe), err
}

// blindToPersonalText makes a filter match no value that is masked, or it could spell one out letter by letter.
func (d disclosure) blindToPersonalText(filter query.Filter, withIDs []string) query.Filter {
	matches := query.Comparison{Relation: query.Matches, Operands: []string{d.personal.String()}}
	masked := query.Filter{Field: filter.Field, Comparisons: []query.Comparison{matches}}
	if len(withIDs) > 0 {
		masked = query.Filter{AnyOf: query.Filters{masked, query.Is(filter.Field, withIDs...)}}
	}
	if filter.Negated {
		return query.Filter{AnyOf: query.Filters{filter, masked}}
	}
	return query.AllOf(query.Filters{filter, masked.Not()})
}

func (d disclosure) checkSegments(ctx context.Context, filter query.Filter) error {
	if d.saved && !d.varied && filter.Negated {
		return nil
	}
	for _, name := range filter.Comparisons[0].Operands {
		members, err := d.plan.CountMembers(ctx, name)
		if err != nil {
			return err
		}
		if members < fewUsers || query.PersonalText.MatchString(name) {
			return ErrPersonal
		}
	}
	return nil
}
