package web

import (
	"cmp"
	"fmt"

	"footfall/report"
	"footfall/report/commerce"
)

// translateNotes gives the sentences that a reader of a table's numbers should see.
func (p *Page) translateNotes(meta report.Meta) (notes []string) {
	// No fixed message can match the notes that name a shop's table.
	aboutTables := map[string]string{}
	missing, _ := meta.Extra["missing"].([]string)
	for _, name := range missing {
		aboutTables[fmt.Sprintf(commerce.MissingNote, name)] = p.T(commerce.MissingNote, name)
	}
	orphans, _ := meta.Extra["orphans"].(map[string]uint64)
	for name, count := range orphans {
		aboutTables[fmt.Sprintf(commerce.OrphanNote, name, count)] = p.T(
			"Rows of %s that belong to no known order: %s.", name, p.Count(count))
	}
	for _, note := range meta.Notes {
		notes = append(notes, cmp.Or(aboutTables[note], p.T(note)))
	}
	if asOf := meta.AsOf.In(p.Project.Location); !asOf.IsZero() {
		notes = append(notes, p.T("These figures are as of %s. Later events are still being added.", p.Moment(asOf)))
	}
	return notes
}
