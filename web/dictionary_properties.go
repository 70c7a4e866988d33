package web

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/query"
	"footfall/report"
	"footfall/store/property"
	"footfall/usage"
)

func (p *Page) typeLabel(kind query.Type) string {
	return p.T(View{}.ChoiceLabel("type", string(kind)))
}

// Properties describes those of events, users and lookup tables, with any rare ones whose names contain some text.
func (d Dictionary) Properties(ctx context.Context, search string) ([]Entry, error) {
	catalogue, err := property.Read(ctx, d.Project)
	if err != nil {
		return nil, err
	}
	all, unlisted := catalogue.Search(ctx, search)
	changes, unchecked := catalogue.TypeChanges(ctx)
	traits, err := property.Traits(ctx, d.Project)
	var entries []Entry
	for _, found := range all {
		entries = append(entries, d.eventPropertyEntry(found, changes))
	}
	for _, found := range traits {
		entry := d.propertyEntry(query.UserPropertyPrefix+found.Name, found)
		entry.Share = d.T("%s users", d.Count(found.Count))
		entries = append(entries, entry)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Defined.Properties)) { // a note outlasts its property's values
		if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == name }) {
			entries = append(entries, d.propertyEntry(name, property.Property{Type: query.Text}))
		}
	}
	joined, unjoined := d.lookupEntries(ctx)
	return append(entries, joined...), cmp.Or(unlisted, unchecked, unjoined, err)
}

// propertiesOfEvent gives each the type that it has on all events together, since that is the one that reports use.
func (d Dictionary) propertiesOfEvent(
	ctx context.Context, catalogue *property.Catalog, carried []property.Property,
) (entries []Entry, _ error) {
	all, unlisted := catalogue.All(ctx)
	changes, err := catalogue.TypeChanges(ctx)
	for _, found := range carried {
		if at := slices.IndexFunc(all, func(p property.Property) bool { return p.Name == found.Name }); at >= 0 {
			found.Type = all[at].Type
		}
		found.Events = nil
		entries = append(entries, d.eventPropertyEntry(found, changes))
	}
	return entries, cmp.Or(unlisted, err)
}

func (d Dictionary) eventPropertyEntry(found property.Property, changes map[string]property.TypeChange) Entry {
	entry := d.propertyEntry(query.PropertyPrefix+found.Name, found)
	entry.First, entry.Last, entry.Share = d.Day(found.First), d.Day(found.Last), d.Format(report.Rate, found.Coverage)
	if found.Coverage < 0.0005 { // it would round to none at all
		entry.Share = "<0.1%"
	}
	if change, changed := changes[found.Name]; changed && !entry.Hidden {
		entry.Warning = d.T("Type changed: %[1]s until %[2]s, then %[3]s.",
			d.typeLabel(change.From), d.Day(change.Since-1), d.typeLabel(change.To))
	}
	return entry
}

func (d Dictionary) propertyEntry(name string, found property.Property) Entry {
	note := d.Defined.Properties[name]
	entry := Entry{
		Name: name, Title: strings.TrimPrefix(name, query.PropertyPrefix), Description: note.Description,
		URL: d.ProjectURL(ThingPath(usage.Property, name)), Uses: d.UsesOf(usage.Property, name),
		Hidden: note.Hidden, MergedInto: strings.TrimPrefix(note.MergedInto, query.PropertyPrefix),
		Type: d.typeLabel(found.Type), Count: found.Count, Examples: found.Examples,
	}
	seen := map[string]bool{}
	for _, event := range found.Events {
		if title := d.EventNames.Of(event); !seen[title] {
			entry.Related, seen[title] = append(entry.Related, title), true
		}
	}
	return entry
}

// PropertyPage describes one property, given its field's name, with the events that carry it.
func (d Dictionary) PropertyPage(ctx context.Context, name string) (page EntryPage, _ error) {
	prefix, key, _ := strings.Cut(name, ".")
	all, err := d.Properties(ctx, key)
	if err != nil {
		return page, err
	}
	page = EntryPage{
		Dictionary: d, Section: SectionOf(usage.Property), Target: d.Defined.Properties[name].MergedInto,
		TrendURL: WithQuery(d.ProjectURL("/trends"), url.Values{
			"by": {query.JoinValues([]string{name})}, "top": {"20"}, "filter": {name + ":set"},
		}),
	}
	alike := slices.DeleteFunc(all, func(e Entry) bool { return !strings.HasPrefix(e.Name, prefix+".") })
	if err := page.choose(name, alike, d.Defined.Merges()); err != nil {
		return page, err
	}
	page.Figures = []Figure{{Label: d.T("Type"), Value: page.Entry.Type}}
	if !strings.HasPrefix(name, query.PropertyPrefix) {
		page.Figures = append(page.Figures, Figure{Label: d.T("Users"), Value: d.Count(page.Entry.Count)})
		return page, nil
	}
	page.Figures = append(page.Figures, Figure{Label: d.T("Events"), Value: d.Count(page.Entry.Count)},
		Figure{Label: d.T("Share of events"), Value: page.Entry.Share})
	return page, page.joinCarriers(ctx, key)
}

func (page *EntryPage) joinCarriers(ctx context.Context, key string) error {
	catalogue, err := property.Read(ctx, page.Project)
	if err != nil {
		return err
	}
	found, unknown := catalogue.Lookup(ctx, key)
	events, err := page.Events(ctx)
	page.Joined = slices.DeleteFunc(events, func(e Entry) bool { return !slices.Contains(found.Events, e.Name) })
	page.Types = page.typeChoices(found)
	return cmp.Or(unknown, err)
}

// TypeChoice is an entry of a menu of types. The empty Value leaves the type to the property's values.
type TypeChoice struct {
	Value  query.Type
	Label  string
	Chosen bool
}

func (p *Page) typeChoices(found property.Property) []TypeChoice {
	choices := []TypeChoice{{Label: p.T("%s (detected)", p.typeLabel(found.Type))}}
	if found.Overridden {
		choices[0].Label = p.T("Detect from the values")
	}
	for _, kind := range query.PropertyTypes {
		choices = append(choices, TypeChoice{kind, p.typeLabel(kind), found.Overridden && kind == found.Type})
	}
	return choices
}
