package report

import (
	"context"
	"net/url"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store/segments"
)

// SuggestFields returns the report's fields, and after them the properties that its users and events have.
func (r *Report) SuggestFields(ctx context.Context, request Request) ([]plan.Offer, error) {
	return suggest(ctx, r, request, func(ctx context.Context, p *plan.Plan, set plan.FieldSet) ([]plan.Offer, error) {
		offers, err := p.Offers(ctx, set)
		if err != nil {
			return nil, err
		}
		return offersFor(ctx, p, offers)
	})
}

// SuggestValues returns the most common values of one of the report's fields that contain some text.
func (r *Report) SuggestValues(ctx context.Context, request Request, name, typed string) ([]plan.Suggestion, error) {
	find := func(ctx context.Context, p *plan.Plan, set plan.FieldSet) ([]plan.Suggestion, error) {
		suggestions, err := suggestValues(ctx, p, set, name, typed)
		if err != nil {
			return nil, err
		}
		return suggestionsFor(ctx, p, name, suggestions)
	}
	return suggest(ctx, r, request, find)
}

func suggestValues(
	ctx context.Context, p *plan.Plan, set plan.FieldSet, name, typed string,
) ([]plan.Suggestion, error) {
	if name == query.SegmentField.Name {
		return suggestSegments(ctx, p, typed)
	}
	field, err := p.Field(ctx, set, name)
	if err == nil {
		err = checkSuggesting(ctx, p, field)
	}
	switch {
	case err != nil || set.Source == nil:
		return nil, Blame("field", err)
	case field == query.IsNewField:
		return []plan.Suggestion{{Value: "true"}, {Value: "false"}}, nil
	default:
		return p.Suggest(ctx, field, typed)
	}
}

// suggest looks only at the request's range, since its other parameters may be half typed.
func suggest[T any](
	ctx context.Context, r *Report, request Request, find func(context.Context, *plan.Plan, plan.FieldSet) ([]T, error),
) ([]T, error) {
	if !r.OpenTo(request.Project, request.Values) {
		return nil, ErrPersonal
	}
	set, dates := r.FieldsFor(request.Values), url.Values{}
	for _, param := range RangeParams {
		dates[param.Name] = request.Values[param.Name]
	}
	request.Values = dates
	return Ask(ctx, &Report{Params: RangeParams, Fields: Always(set)}, request,
		func(ctx context.Context, q *Query) ([]T, error) {
			return find(ctx, q.Plan, set)
		})
}

func containsFolded(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func suggestSegments(ctx context.Context, p *plan.Plan, typed string) (suggestions []plan.Suggestion, err error) {
	var segments segments.List
	segments, err = p.Segments(ctx)
	for _, segment := range segments {
		if containsFolded(segment.Name, typed) {
			suggestions = append(suggestions, plan.Suggestion{Value: segment.Name})
		}
	}
	return suggestions, err
}
