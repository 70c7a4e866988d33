package report

import (
	"context"
	"fmt"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
)

// maskSeed is secret, so that a guess cannot be tested against a mask.
var maskSeed = maphash.MakeSeed()

// mask hides what looks personal in a text. Different values get different masks, so that their rows stay apart.
func mask(personal *regexp.Regexp, text string) string {
	return personal.ReplaceAllStringFunc(text, func(found string) string {
		hidden := fmt.Sprintf("(hidden %06x)", maphash.String(maskSeed, found)>>40)
		if folder := strings.LastIndexByte(found, '/'); found[0] == '/' {
			return found[:folder+1] + hidden
		}
		return hidden
	})
}

// maskFor hides from strangers what looks personal in the table's text, such as an e-mail address in an error.
// It refuses a table with a column of ids, in case its report was not declared as ListingPeople.
func (t *Table) maskFor(ctx context.Context, p *plan.Plan) error {
	if !p.Project.TotalsOnly() {
		return nil
	}
	personal, err := p.PersonalText(ctx)
	if err != nil {
		return err
	}
	masked := map[string]string{}
	for i, column := range t.Columns {
		if column.Type != Text || holdsVersions(column.Name) {
			continue
		}
		if !strings.Contains(column.Name, ".") && query.IsPersonal(column.Name) {
			return ErrPersonal
		}
		for _, row := range t.Rows {
			if text, isText := row[i].(string); isText && text != "" {
				if masked[text] == "" {
					masked[text] = mask(personal, text)
				}
				row[i] = masked[text]
			}
		}
	}
	return nil
}

// holdsVersions exempts 1.2.3.4 from passing for a network address.
func holdsVersions(name string) bool {
	return strings.HasSuffix(name, "version") && !strings.Contains(name, ".")
}

var wholeSegments = regexp.MustCompile(`^(([^/*]*|\*)/)*([^/*]*|\*)$`)

// isNarrowPattern is true of a pattern whose wildcard could spell out a masked value, as /unsubscribe/a* does.
func isNarrowPattern(text string) bool {
	return !wholeSegments.MatchString(text)
}

// offersFor leaves strangers the fields that their names do not rule out, without examples.
func offersFor(project *store.Project, offers []plan.Offer) []plan.Offer {
	if !project.TotalsOnly() {
		return offers
	}
	offers = slices.DeleteFunc(offers, func(offer plan.Offer) bool { return query.IsPersonal(offer.Name) })
	for i := range offers {
		offers[i].Example = ""
		offers[i].Events = slices.DeleteFunc(slices.Clone(offers[i].Events), query.PersonalText.MatchString)
	}
	return offers
}

// checkSuggesting refuses strangers the values of a field by which they may not break down.
func checkSuggesting(ctx context.Context, p *plan.Plan, field query.Field) error {
	if !p.Project.TotalsOnly() {
		return nil
	}
	return disclosure{plan: p}.checkField(ctx, field, true)
}

// suggestionsFor leaves out the values that a table would mask.
func suggestionsFor(ctx context.Context, p *plan.Plan, field string, all []plan.Suggestion) ([]plan.Suggestion, error) {
	if !p.Project.TotalsOnly() || holdsVersions(field) {
		return all, nil
	}
	personal, err := p.PersonalText(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(all, func(s plan.Suggestion) bool { return personal.MatchString(s.Value) }), nil
}
