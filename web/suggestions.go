package web

import (
	"cmp"
	"slices"

	"footfall/query"
	"footfall/query/plan"
)

// FieldEntry is a field as the API and the pickers list it.
type FieldEntry struct {
	Value     string     `json:"value"`
	Label     string     `json:"label"`
	Type      query.Type `json:"type"`
	Dimension bool       `json:"dimension"`
	Group     string     `json:"group"`
	// The rest describes a property.
	TypeLabel   string   `json:"type_label,omitempty"`
	Example     string   `json:"example,omitempty"`
	Description string   `json:"description,omitempty"`
	Events      []string `json:"events,omitempty"`
}

// fieldGroups are the headings in a picker of fields, in order.
var fieldGroups = []Option{
	{Label: "Standard fields"}, {Label: "Computed properties"}, {Label: "Event properties"},
	{Label: "User properties"}, {Label: "Lookup properties"},
}

func groupOf(field query.Field) int {
	if !field.IsProperty() {
		return 0
	}
	origins := []query.Origin{query.Computed, query.Property, query.UserProperty}
	return cmp.Or(slices.Index(origins, field.Origin)+1, len(fieldGroups)-1)
}

// FieldEntries puts fields into their groups, in each of which the dimensions come first.
func (p *Page) FieldEntries(offers []plan.Offer) []FieldEntry {
	rank := func(offer plan.Offer) int {
		if offer.Dimension {
			return 2 * groupOf(offer.Field)
		}
		return 2*groupOf(offer.Field) + 1
	}
	slices.SortStableFunc(offers, func(a, b plan.Offer) int { return rank(a) - rank(b) })
	entries := make([]FieldEntry, len(offers))
	for i, offer := range offers {
		entries[i] = FieldEntry{
			Value: offer.Name, Label: p.FieldLabel(offer.Name, offer.Label), Type: offer.Type,
			Dimension: offer.Dimension, Group: p.T(fieldGroups[groupOf(offer.Field)].Label),
			Example: offer.Example, Description: offer.Description, Events: offer.Events,
		}
		if offer.IsProperty() {
			entries[i].TypeLabel = p.typeLabel(offer.Type)
		}
	}
	return entries
}

// ValueEntry is a value as the API and the pickers list it.
type ValueEntry struct {
	plan.Suggestion
	Group string `json:"group,omitempty"`
}

// ValueEntries sets custom events apart from the others, and before them, since a team has made them to be used.
func (p *Page) ValueEntries(suggestions []plan.Suggestion) []ValueEntry {
	custom, others := []ValueEntry{}, []ValueEntry{}
	for _, suggestion := range suggestions {
		if suggestion.Custom {
			custom = append(custom, ValueEntry{suggestion, p.T("Custom events")})
		} else {
			others = append(others, ValueEntry{Suggestion: suggestion})
		}
	}
	for i := 0; len(custom) > 0 && i < len(others); i++ {
		others[i].Group = p.T("Events")
	}
	return append(custom, others...)
}
