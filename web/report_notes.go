package web

import (
	"cmp"
	"fmt"

	"footfall/report"
	"footfall/report/commerce"
)

// translateNotes gives the sentences that a reader of a table's numbers should see.
func (p *Page) translateNotes(meta report.Meta) (notes []string) {
	// No fixed message can match the notes that name a shop's table or an event.
	translated := map[string]string{}
	missing, _ := meta.Extra["missing"].([]string)
	for _, name := range missing {
		translated[fmt.Sprintf(commerce.MissingNote, name)] = p.T(commerce.MissingNote, name)
	}
	orphans, _ := meta.Extra["orphans"].(map[string]uint64)
	for name, count := range orphans {
		translated[fmt.Sprintf(commerce.OrphanNote, name, count)] = p.T(
			"Rows of %s that belong to no known order: %s.", name, p.Count(count))
	}
	for key, note := range report.UnknownNotes {
		unknown, _ := meta.Extra[key].([]string)
		for _, name := range unknown {
			translated[fmt.Sprintf(note, name)] = p.T(note, name)
		}
	}
	for _, note := range meta.Notes {
		notes = append(notes, cmp.Or(translated[note], p.T(note)))
	}
	if asOf := meta.AsOf.In(p.Project.Location); !asOf.IsZero() {
		notes = append(notes, p.T("These figures are as of %s. Later events are still being added.", p.Moment(asOf)))
	}
	return notes
}

// NamesUnknown reports whether the result was asked about a name that means nothing, or two things.
func (r *Result) NamesUnknown() bool {
	for key := range report.UnknownNotes {
		if r.Table != nil && r.Table.Meta.Extra[key] != nil {
			return true
		}
	}
	return false
}
