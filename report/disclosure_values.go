package report

import (
	"context"
	"errors"

	"footfall/query"
	"footfall/query/plan"
)

// Disclosed keeps those values of the first of some fields that the reader may see. It is for a report that picks
// fields by itself, and gives strangers nothing if they may not break down by one of them.
func Disclosed(ctx context.Context, p *plan.Plan, fields query.Fields, values []string) (shown []string, _ error) {
	for _, field := range fields {
		if err := checkSuggesting(ctx, p, field); errors.Is(err, ErrPersonal) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
	all := make([]plan.Suggestion, len(values))
	for i, value := range values {
		all[i].Value = value
	}
	all, err := suggestionsFor(ctx, p, fields[0].Name, all)
	for _, kept := range all {
		shown = append(shown, kept.Value)
	}
	return shown, err
}
