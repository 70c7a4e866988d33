package web

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"footfall/etl/sheet"
	"footfall/lookups"
	"footfall/query/plan"
	"footfall/store/lookup"
)

// LookupPreview is the data of the page that checks a file before it becomes a lookup table.
type LookupPreview struct {
	*lookups.Draft
	Form            url.Values
	Columns, Sheets []string
	// Joinable has the fields in the groups of a picker.
	Joinable [][]FieldEntry
	Sample   *Grid
	Problem  string
}

// LookupResult is how the load of a lookup table ended.
type LookupResult struct {
	Lookup
	Load lookups.Loaded
}

// LookupPreview lays out a draft, and its first rows if it has passed its check.
func (p *Page) LookupPreview(draft *lookups.Draft, offers []plan.Offer, checked bool) LookupPreview {
	preview := LookupPreview{Draft: draft, Form: p.Query}
	entries := p.FieldEntries(offers)
	if draft.On != "" && !slices.ContainsFunc(entries, func(e FieldEntry) bool { return e.Value == draft.On }) {
		entries = append(entries, FieldEntry{Value: draft.On, Label: draft.On, Group: p.T("Other")})
	}
	for i, entry := range entries {
		if i == 0 || entry.Group != entries[i-1].Group {
			preview.Joinable = append(preview.Joinable, nil)
		}
		last := &preview.Joinable[len(preview.Joinable)-1]
		*last = append(*last, entry)
	}
	if draft.File != nil {
		preview.Columns, preview.Sheets = draft.File.Header, draft.File.Sheets
	}
	if checked {
		preview.Sample = p.lookupGrid(preview.Columns)
		for row, err := range draft.File.Rows() {
			if err != nil || len(preview.Sample.Rows) == shownLookupRows {
				break
			}
			preview.Sample.addTexts(row.Cells)
		}
	}
	return preview
}

var firstWord = regexp.MustCompile(`\pL{1,40}`)

// LookupName suggests a table's name from that of its file.
func LookupName(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	if name := strings.ToLower(firstWord.FindString(stem)); lookup.CheckName(name) == nil {
		return name
	}
	return "table"
}

// LikelyJoin finds the field that is named like the first of some names, with or without "id" at the end.
func LikelyJoin(offers []plan.Offer, names ...string) string {
	stem := func(name string) string {
		return strings.TrimSuffix(sheet.Key(name[strings.LastIndex(name, ".")+1:]), "id")
	}
	for _, name := range names {
		for _, offer := range offers {
			if stem(name) != "" && stem(offer.Name) == stem(name) && offer.On == nil {
				return offer.Name
			}
		}
	}
	return ""
}
