package plan

import (
	"context"
	"fmt"

	"footfall/query"
	"footfall/store/clickhouse"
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
	// sampledRows keeps typing quick in a large project. Suggestions are no figures, so a sample will do.
	sampledRows = 30_000
)

// Suggest returns the most common values of a field that contain some text or are among some others.
func (p *Plan) Suggest(ctx context.Context, field query.Field, typed string, others []string) ([]Suggestion, error) {
	p = p.GroupedBy(field)
	parts := Parts{"source": p.Rows(p.source), "most": fmt.Sprint(sampledRows)}
	parts["fits"] = "suggestion != '' AND (" + p.contains("suggestion", typed) + " OR " +
		p.oneOf("suggestion", append(others, "")) + ")"
	if all := (&query.Metric{}); p.source == Events && p.sumsFor(*all) != "" {
		parts["rows"] = p.fromDailySums(all).rows
		return p.mostCommon(ctx, parts)
	}
	parts["rows"] = p.SQL(`
		SELECT 1 AS events $by_values FROM $source WHERE $range LIMIT $most
		SETTINGS max_threads = 1, max_block_size = $most`, parts)
	if found, err := p.mostCommon(ctx, parts); len(found) > 0 || err != nil {
		return found, err
	}
	// What is rare may lie beyond the sample.
	parts["rows"] = p.SQL(`
		WITH toString(by0) AS suggestion SELECT 1 AS events $by_values FROM $source
		WHERE $range AND $fits LIMIT $most`, parts)
	return p.mostCommon(ctx, parts)
}

func (p *Plan) mostCommon(ctx context.Context, parts Parts) (suggestions []Suggestion, err error) {
	sql := p.SQL(`
		SELECT CAST(`+TextSQL(Alias(0))+` AS String) AS suggestion, toInt64(total) AS seen
		FROM (SELECT by0, sum(events) AS total FROM ($rows) GROUP BY by0) WHERE $fits ORDER BY seen DESC, suggestion`, parts)
	err = p.Each(ctx, fmt.Sprint(sql, " LIMIT ", maxSuggestions), func(row clickhouse.Row) error {
		var found Suggestion
		err := row.Scan(&found.Value, &found.Count)
		suggestions = append(suggestions, found)
		return err
	})
	return suggestions, err
}

// Offer is a field that a picker lists.
type Offer struct {
	query.Field
	// Example and Events, which are those that carry the field, are known for properties of events.
	Example string
	Events  []string
}

// Offers lists the fields of a set, and after them the properties that its users and events have.
func (p *Plan) Offers(ctx context.Context, set FieldSet) (offers []Offer, err error) {
	segments, err := p.Segments(ctx)
	if err != nil {
		return nil, err
	}
	if len(segments) > 0 && set.Segments {
		offers = append(offers, Offer{Field: query.SegmentField})
	}
	for _, field := range set.Listed {
		offers = append(offers, Offer{Field: field})
	}
	if set.UserProperties {
		if offers, err = p.offerUserProperties(ctx, set, offers); err != nil {
			return nil, err
		}
	}
	if !set.Properties {
		return offers, nil
	}
	properties, err := p.catalog.All(ctx)
	for _, found := range properties {
		offer := Offer{Field: propertyField(found.Name, found.Type), Events: found.Events}
		if len(found.Examples) > 0 {
			offer.Example = found.Examples[0]
		}
		offers = append(offers, offer)
	}
	return offers, err
}

func (p *Plan) offerUserProperties(ctx context.Context, set FieldSet, offers []Offer) ([]Offer, error) {
	var names []string
	err := p.Scan(ctx, fmt.Sprintf(`
		SELECT groupArray(toString(name)) FROM (SELECT name FROM traits GROUP BY name ORDER BY count() DESC, name LIMIT %d)`,
		maxSuggestions), &names)
	for _, name := range names {
		field, err := p.Field(ctx, set, query.UserPropertyPrefix+name)
		if err != nil {
			return nil, err
		}
		offers = append(offers, Offer{Field: field})
	}
	return offers, err
}
