package report

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/segments"
)

// Suggestion is a value or a name to offer while someone types, with how often it was seen.
type Suggestion struct {
	Value string `json:"value"`
	// Label is an event's readable name.
	Label string `json:"label,omitempty"`
	Count int64  `json:"count,omitempty"`
}

const (
	maxSuggestions = 50
	suggestTimeout = 10 * time.Second
	// suggestionRows keeps typing quick in a large project. Suggestions are no figures, so a sample will do.
	suggestionRows = 5_000_000
)

// SuggestValues returns the most common values of one of the report's fields that contain some text.
func (r *Report) SuggestValues(ctx context.Context, request Request, name, typed string) ([]Suggestion, error) {
	if slices.ContainsFunc(r.FieldsFor(request.Values).Listed, func(f Field) bool { return f.Name == name && f.Type == Boolean }) {
		return []Suggestion{{Value: "true"}, {Value: "false"}}, nil
	}
	value := func(q *Query) (string, error) {
		field, err := q.field("field", name)
		return "toString(" + field.SQL + ")", err
	}
	switch name {
	case SegmentField.Name:
		return suggestSegments(ctx, request.Project, typed)
	case "event":
		names, err := request.Project.EventNames().All(ctx)
		if err != nil {
			return nil, err
		}
		return r.suggest(ctx, request, typed, names, value)
	}
	return r.suggest(ctx, request, typed, nil, value)
}

func containsFolded(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

func suggestSegments(ctx context.Context, project *store.Project, typed string) (suggestions []Suggestion, err error) {
	segments, err := segments.Of(project).All(ctx)
	for _, segment := range segments {
		if containsFolded(segment.Name, typed) {
			suggestions = append(suggestions, Suggestion{Value: segment.Name})
		}
	}
	return suggestions, err
}

// SuggestFields returns the report's fields, and after them the properties that its users and events have.
func (r *Report) SuggestFields(ctx context.Context, request Request) ([]Field, error) {
	set := r.FieldsFor(request.Values)
	fields := slices.Clone(set.Listed)
	if segments, err := segments.Of(request.Project).All(ctx); err != nil {
		return nil, err
	} else if len(segments) > 0 && set.Segments != NoSegments {
		fields = slices.Insert(fields, 0, SegmentField)
	}
	if set.Unlisted == nil {
		return fields, nil
	}
	traits, err := suggestTraits(ctx, request.Project, set)
	fields = append(fields, traits...)
	if err != nil || set.Source != "events" {
		return fields, err
	}
	properties, err := r.suggest(ctx, request, "", nil, func(*Query) (string, error) { return "toString(arrayJoin(props.keys))", nil })
	for _, property := range properties {
		fields = append(fields, Field{Name: "prop." + property.Value, Label: property.Value, Type: Text})
	}
	return fields, err
}

func suggestTraits(ctx context.Context, project *store.Project, set FieldSet) (fields []Field, err error) {
	var names []string
	err = project.DB.Scan(ctx, fmt.Sprintf(
		"SELECT groupArray(toString(name)) FROM (SELECT name FROM traits GROUP BY name ORDER BY count() DESC, name LIMIT %d)", maxSuggestions), nil, &names)
	for _, name := range names {
		if field, ok := set.Unlisted(&Query{bound: new([]string)}, "user."+name); ok {
			fields = append(fields, Field{Name: field.Name, Label: field.Label, Type: field.Type, Dimension: field.Dimension})
		}
	}
	return fields, err
}

func (r *Report) suggest(ctx context.Context, request Request, typed string, names catalog.EventNames, expression func(*Query) (string, error)) ([]Suggestion, error) {
	ctx, cancel := context.WithTimeout(ctx, suggestTimeout)
	defer cancel()
	fields, dates := r.FieldsFor(request.Values), url.Values{}
	for _, param := range RangeParams {
		dates[param.Name] = request.Values[param.Name]
	}
	request.Values = dates
	q, err := (&Report{Params: RangeParams, Fields: func(url.Values) FieldSet { return fields }}).NewQuery(ctx, request)
	if err != nil {
		return nil, err
	}
	value, err := expression(q)
	if err != nil || fields.Source == "" {
		return nil, err
	}
	named := []string{""}
	for event, name := range names {
		if containsFolded(name.Label, typed) {
			named = append(named, event)
		}
	}
	table, err := q.Select(ctx, []Column{{Type: Text}, {Type: Integer}}, q.SQL(`
		SELECT suggestion, count() AS seen FROM (
			SELECT $value AS suggestion FROM $source
			WHERE $range AND suggestion != '' AND (positionCaseInsensitiveUTF8(suggestion, $typed) > 0 OR $named) LIMIT $rows
		) GROUP BY suggestion ORDER BY seen DESC, suggestion LIMIT $most`,
		Parts{"named": q.OneOf("suggestion", named), "value": value, "source": fields.Source, "typed": q.Bind(typed), "rows": fmt.Sprint(suggestionRows), "most": fmt.Sprint(maxSuggestions)}))
	suggestions := make([]Suggestion, len(table.Rows))
	for i, row := range table.Rows {
		suggestions[i] = Suggestion{Value: row[0].(string), Label: names[row[0].(string)].Label, Count: row[1].(int64)}
	}
	return suggestions, err
}
