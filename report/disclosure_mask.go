package report

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
)

// maskSeed is secret, so that a guess cannot be tested against a mask.
var maskSeed = maphash.MakeSeed()

// mask hides some ids in a text, and what looks personal. Different values get different masks, so that their rows
// stay apart.
func mask(personal *regexp.Regexp, text string, ids []stretch) string {
	hidden := slices.Clone(ids)
	for _, at := range personal.FindAllStringIndex(text, -1) {
		if found := text[at[0]:at[1]]; found[0] == '/' {
			at[0] += strings.LastIndexByte(found, '/') + 1
		}
		hidden = append(hidden, stretch(at))
	}
	slices.SortFunc(hidden, func(a, b stretch) int { return a[0] - b[0] })
	masked, done := "", 0
	for len(hidden) > 0 {
		next := hidden[0]
		for hidden = hidden[1:]; len(hidden) > 0 && hidden[0][0] < next[1]; hidden = hidden[1:] {
			next[1] = max(next[1], hidden[0][1])
		}
		masked += fmt.Sprintf("%s(hidden %06x)", text[done:next[0]], maphash.String(maskSeed, next.of(text))>>40)
		done = next[1]
	}
	return masked + text[done:]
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
	for i, column := range t.Columns {
		if column.Type != Text || holdsVersions(column.Name) {
			continue
		}
		if !strings.Contains(column.Name, ".") && query.IsPersonal(column.Name) {
			return ErrPersonal
		}
		if err := t.maskColumn(ctx, p, personal, i); err != nil {
			return err
		}
	}
	return nil
}

func (t *Table) maskColumn(ctx context.Context, p *plan.Plan, personal *regexp.Regexp, column int) error {
	masked := map[string]string{}
	for _, row := range t.Rows {
		if text, _ := row[column].(string); text != "" {
			masked[text] = text
		}
	}
	fields := append(strings.Split(t.Columns[column].Shows, ","), strings.TrimPrefix(t.Columns[column].Name, "by_"))
	ids, err := idsIn(ctx, p, slices.Collect(maps.Keys(masked)), fields...)
	if err != nil {
		return err
	}
	delete(ids, Other)
	for text := range masked {
		masked[text] = mask(personal, text, ids[text])
	}
	for _, row := range t.Rows {
		if text, _ := row[column].(string); text != "" {
			row[column] = masked[text]
		}
	}
	return nil
}

// hideFilters takes out of the columns' labels whom a filter names, as one behind a dashboard's link may.
func (t *Table) hideFilters(q *Query) {
	if !q.Plan.Project.TotalsOnly() {
		return
	}
	t.Columns = slices.Clone(t.Columns)
	texts := slices.Concat(slices.Collect(maps.Values(q.values))...)
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) }) // one may begin with another
	for _, text := range texts {
		field, operator, _, isFilter := query.SplitFilter(text)
		if isFilter && HidesValuesOf(query.Unescape(field), q.Plan.Project.Units, q.Plan.Unit.Name) {
			for i, column := range t.Columns {
				t.Columns[i].Label = strings.ReplaceAll(column.Label, text, field+":"+operator+":(hidden)")
			}
		}
	}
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
func offersFor(ctx context.Context, p *plan.Plan, offers []plan.Offer) ([]plan.Offer, error) {
	if !p.Project.TotalsOnly() {
		return offers, nil
	}
	offers = slices.DeleteFunc(offers, func(offer plan.Offer) bool { return query.IsPersonal(offer.Name) })
	var events []string
	for _, offer := range offers {
		events = append(events, offer.Events...)
	}
	ids, err := idsIn(ctx, p, slices.Compact(slices.Sorted(slices.Values(events))), query.EventField.Name)
	isMasked := func(event string) bool { return ids[event] != nil || query.PersonalText.MatchString(event) }
	for i := range offers {
		offers[i].Example, offers[i].Events = "", slices.DeleteFunc(slices.Clone(offers[i].Events), isMasked)
	}
	return offers, err
}

// checkSuggesting refuses strangers the values of a field by which they may not break down.
func checkSuggesting(ctx context.Context, p *plan.Plan, field query.Field) error {
	if !p.Project.TotalsOnly() {
		return nil
	}
	d, err := newDisclosure(ctx, p)
	if err != nil {
		return err
	}
	return d.checkField(ctx, field, true)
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
	var values []string
	for _, s := range all {
		values = append(values, s.Value)
	}
	ids, err := idsIn(ctx, p, values, field)
	if err != nil {
		return nil, err
	}
	isMasked := func(s plan.Suggestion) bool { return ids[s.Value] != nil || personal.MatchString(s.Value) }
	return slices.DeleteFunc(all, isMasked), nil
}
