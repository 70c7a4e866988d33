package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/dictionary"
)

// This file reads the dictionary's definitions into the pieces of a query. They may name each other, but no segment,
// since segments name them.

// Limits on what one question draws on.
const maxNesting, maxDefinitionsRead = 5, 1000

// within reads a definition, and says in a problem which one that was.
func within[T any](p *Plan, definition dictionary.Definition, read func() (T, error)) (none T, _ error) {
	named := definition.Naming()
	switch {
	case slices.Contains(p.reading, named):
		return none, query.Problemf("%q is defined by itself", named.Name)
	case len(p.reading) == maxNesting || len(p.Used) == maxDefinitionsRead:
		return none, query.Problemf("definitions nest at most %d deep, and a question reads at most %d",
			maxNesting, maxDefinitionsRead)
	}
	p.reading, p.Used = append(p.reading, named), append(p.Used, named)
	defer func() { p.reading = p.reading[:len(p.reading)-1] }()
	value, err := read()
	if problem, ok := errors.AsType[query.Problem](err); ok {
		return none, query.Problemf("%s: %v", named.Name, problem)
	}
	return value, err
}

func (p *Plan) selection(ctx context.Context, set FieldSet, s dictionary.Selection) (query.EventSelector, error) {
	set.Segments = false
	selector, unknown := p.Select(ctx, s.Events...)
	all, wrong := p.ParseFilters(ctx, set, s.Filters)
	group, err := p.ParseFilters(ctx, set, s.AnyOf)
	p.DefinedFilters = slices.Concat(p.DefinedFilters, all, group)
	return selector.Where(all.WithAnyOf(group)...), cmp.Or(unknown, wrong, err)
}

func (p *Plan) customEvent(ctx context.Context, custom *dictionary.CustomEvent) (query.EventSelector, error) {
	return within(p, custom, func() (none query.EventSelector, _ error) {
		var parts []query.EventSelector
		for _, part := range custom.Parts {
			selector, err := p.selection(ctx, ruleFields, part)
			if err != nil {
				return none, err
			}
			parts = append(parts, selector)
		}
		if selector := query.Union(parts...); len(selector.Names) > 0 {
			return selector, nil
		}
		return none, query.Problemf("each part needs an event")
	})
}

// SavedMetric reads the saved metric with a name, narrowed by some filters. An unknown name is a query.Problem.
func (p *Plan) SavedMetric(ctx context.Context, name string, filters ...query.Filter) (query.Figure, error) {
	saved := p.Dictionary.Metrics.Find(name)
	if saved == nil {
		return query.Figure{}, query.Problemf("there is no saved metric called %q", name)
	}
	return within(p, saved, func() (figure query.Figure, err error) {
		if saved.Format != "" && !slices.Contains(query.FormatNames, saved.Format) {
			return figure, query.Problemf("a format is one of %s", strings.Join(query.FormatNames, ", "))
		}
		terms := make([]*query.Formula, len(saved.Metrics))
		for i, metric := range saved.Metrics {
			if terms[i], err = p.metric(ctx, metric); err != nil {
				return figure, err
			}
		}
		figure = query.Figure{Name: saved.Name, Description: saved.Description, Format: query.Format(saved.Format)}
		if figure.Formula, err = query.ParseFormula(cmp.Or(saved.Formula, "A"), terms); err != nil {
			return figure, err
		}
		for _, metric := range query.MetricsOf(figure.Formula) {
			metric.Events = metric.Events.Where(filters...)
		}
		return figure, query.CheckMetrics(figure.Formula)
	})
}

func (p *Plan) metric(ctx context.Context, defined dictionary.Metric) (_ *query.Formula, err error) {
	if defined.Saved != "" {
		narrowing, err := p.selection(ctx, ruleFields, defined.Selection)
		if err != nil {
			return nil, err
		}
		figure, err := p.SavedMetric(ctx, defined.Saved, narrowing.Conditions()...)
		return figure.Formula, err
	}
	measure, known := query.FindMeasure(cmp.Or(defined.Measure, query.Measures[0].Name))
	if !known {
		return nil, query.Problemf("there is no measure called %q", defined.Measure)
	}
	metric := &query.Metric{Measure: measure, FirstTime: defined.FirstTime}
	if metric.Events, err = p.selection(ctx, ruleFields, defined.Selection); err == nil && measure.NeedsField() {
		metric.Field, err = p.Field(ctx, ruleFields, cmp.Or(defined.Field, "value"))
	}
	p.DefinedMetrics = append(p.DefinedMetrics, metric)
	return &query.Formula{Metric: metric}, err
}

// computedProperty reads the definition's fields from the report's own set, so that it serves orders too.
func (p *Plan) computedProperty(ctx context.Context, set FieldSet, name string) (query.Field, error) {
	defined := p.Dictionary.Computed.Find(name)
	if defined == nil {
		return query.Field{}, query.Problemf("there is no computed property called %q", name)
	}
	return within(p, defined, func() (field query.Field, err error) {
		if len(defined.Groups) == 0 {
			return field, query.Problemf("each group needs a name and a filter")
		}
		computation := query.Computation{Otherwise: defined.Otherwise}
		for _, group := range defined.Groups {
			selector, err := p.selection(ctx, set, group.Selection)
			if err != nil {
				return field, err
			} else if group.Name == "" || selector.All() {
				return field, query.Problemf("each group needs a name and a filter")
			}
			computation.Cases = append(computation.Cases, query.Case{Value: group.Name, When: selector.Conditions()})
		}
		if defined.Fallback != "" {
			field, err = p.Field(ctx, set, defined.Fallback)
			computation.Fallback = query.Fields{field}
		}
		return computation.Field(query.ComputedPrefix+name, defined.Name, query.Text), err
	})
}

// mergedProperty has the first value of a group of properties, and the type of the first that has any.
func (p *Plan) mergedProperty(ctx context.Context, set FieldSet, name string, group []string) (query.Field, error) {
	defer func(named []string) { p.UnknownProperties = named }(p.UnknownProperties)
	var computation query.Computation
	for _, member := range group {
		field, err := p.storedField(ctx, set, member)
		if err != nil {
			return field, err
		}
		computation.Fallback = append(computation.Fallback, field)
	}
	target := computation.Fallback[0]
	return computation.Field(name, target.Label, target.Type), nil
}

// computed is SQL for the value of a computed field.
func (p *Plan) computed(f query.Field) string {
	c := f.Computation
	branches := ""
	for _, c := range c.Cases {
		branches += p.Where(c.When) + ", " + p.Bind(c.Value) + ", "
	}
	for _, field := range c.Fallback {
		value := "CAST(" + TextSQL(p.Value(field)) + " AS String)"
		branches += value + " != '', " + value + ", "
	}
	if branches == "" {
		return p.Bind(c.Otherwise)
	}
	return "multiIf(" + branches + p.Bind(c.Otherwise) + ")"
}
