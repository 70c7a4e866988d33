package plan

import (
	"context"
	"fmt"
	"strings"

	"footfall/query"
	"footfall/store/clickhouse"
)

// Suggestion is a value or a name to offer while someone types, with how often it was seen.
type Suggestion struct {
	Value string `json:"value"`
	// Label is an event's readable name.
	Label       string `json:"label,omitempty"`
	Count       int64  `json:"count,omitempty"`
	Description string `json:"description,omitempty"`
	// Custom marks a custom event.
	Custom bool `json:"custom,omitempty"`
}

const (
	maxSuggestions = 50
	// sampledRows keeps typing quick in a large project. Suggestions are no figures, so a sample will do.
	sampledRows = 30_000
)

// Suggest returns the most common values of a field that contain some text.
func (p *Plan) Suggest(ctx context.Context, field query.Field, typed string) ([]Suggestion, error) {
	if field == query.EventField {
		return p.suggestEvents(ctx, typed)
	}
	return p.suggest(ctx, field, p.contains("suggestion", typed))
}

// suggestEvents finds events by their readable and merged names too, and lists the custom events after them. A hidden
// event shows only once its whole name is typed.
func (p *Plan) suggestEvents(ctx context.Context, typed string) ([]Suggestion, error) {
	fits := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(typed)) }
	others, hidden := []string{""}, []string{""}
	for event, name := range p.EventNames {
		if typed != "" && (fits(name.Label) || fits(event)) {
			others = append(others, p.merges.Of(event))
		}
		if name.Hidden && event != typed {
			hidden = append(hidden, event)
		}
	}
	found, err := p.suggest(ctx, query.EventField, fmt.Sprintf("(%s OR %s) AND NOT %s",
		p.contains("suggestion", typed), p.oneOf("suggestion", others), p.oneOf("suggestion", hidden)))
	for i := range found {
		name := p.EventNames[found[i].Value]
		found[i].Label, found[i].Description = name.Label, name.Description
	}
	for _, custom := range p.Dictionary.CustomEvents {
		if fits(custom.Name) {
			found = append(found, Suggestion{Value: custom.Name, Description: custom.Description, Custom: true})
		}
	}
	return found, err
}

func (p *Plan) suggest(ctx context.Context, field query.Field, fits string) ([]Suggestion, error) {
	p = p.GroupedBy(field)
	parts := Parts{"source": p.Rows(p.source), "most": fmt.Sprint(sampledRows), "fits": "suggestion != '' AND " + fits}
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
