package web

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/property"
	"footfall/usage"
)

// Events describes the stored events, and after them any others of which editors have said something.
func (d Dictionary) Events(ctx context.Context) (entries []Entry, _ error) {
	events, err := report.StoredEvents(ctx, d.request())
	if err != nil {
		return nil, err
	}
	carried, err := d.propertiesByEvent(ctx)
	unseen := maps.Clone(d.EventNames)
	for _, event := range events {
		delete(unseen, event.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(unseen)) {
		if !d.Project.TotalsOnly() {
			events = append(events, property.Event{Name: name})
		}
	}
	for _, event := range withMerged(events, d.EventNames.Merges()) {
		entry := d.eventEntry(event)
		entry.Related = carried[event.Name]
		entries = append(entries, entry)
	}
	return entries, err
}

// withMerged adds each merged event to the one as which it counts. That has stopped only if the latest of them has.
func withMerged(events []property.Event, merges catalog.Merges) []property.Event {
	for _, merged := range events {
		if merges[merged.Name] == "" || merged.Count == 0 {
			continue
		}
		if at := slices.IndexFunc(events, func(e property.Event) bool { return e.Name == merges[merged.Name] }); at >= 0 {
			target := &events[at]
			if merged.Last > target.Last {
				target.Last, target.Stopped = merged.Last, merged.Stopped
			}
			target.First = min(cmp.Or(target.First, merged.First), merged.First)
			target.Count, target.Recent = target.Count+merged.Count, target.Recent+merged.Recent
		}
	}
	slices.SortStableFunc(events, func(a, b property.Event) int { return cmp.Compare(b.Count, a.Count) })
	return events
}

// propertiesByEvent names the properties that pickers offer for each event, and none to strangers.
func (d Dictionary) propertiesByEvent(ctx context.Context) (map[string][]string, error) {
	carried := map[string][]string{}
	if d.Project.TotalsOnly() {
		return carried, nil
	}
	catalogue, err := property.Read(ctx, d.Project)
	if err != nil {
		return nil, err
	}
	all, err := catalogue.All(ctx)
	for _, found := range all {
		for _, event := range found.Events {
			if !d.Defined.Properties[query.PropertyPrefix+found.Name].Hidden {
				carried[event] = append(carried[event], found.Name)
			}
		}
	}
	return carried, err
}

func (d Dictionary) eventEntry(event property.Event) Entry {
	said := d.EventNames[event.Name]
	entry := Entry{
		Name: event.Name, Title: cmp.Or(said.Label, event.Name), Description: said.Description, Hidden: said.Hidden,
		Count: event.Count, Recent: event.Recent, Uses: d.UsesOf(usage.Event, event.Name),
	}
	if event.Count > 0 {
		entry.First, entry.Last = d.Day(event.First), d.Day(event.Last)
	}
	if !d.Project.TotalsOnly() {
		entry.URL = d.ProjectURL(ThingPath(usage.Event, event.Name))
	}
	switch {
	case said.MergedInto != "":
		entry.MergedInto = d.EventNames.Of(event.Name)
	case d.Defined.CustomEvents.Find(event.Name) != nil:
		entry.Warning = d.T("A custom event has or had this name, so reports count that one instead.")
	case event.Stopped && !said.Hidden:
		entry.Warning = d.T("Stopped: it came regularly until %s.", entry.Last)
	}
	return entry
}

// EventPage describes one event with its properties.
func (d Dictionary) EventPage(ctx context.Context, name string) (page EntryPage, _ error) {
	events, err := d.Events(ctx)
	if err != nil {
		return page, err
	}
	merges := d.EventNames.Merges()
	page = EntryPage{
		Dictionary: d, Section: SectionOf(usage.Event), Label: d.EventNames[name].Label, Target: merges[name],
		TrendURL: WithQuery(d.ProjectURL("/trends"), url.Values{"event": {query.Escape(name)}}),
	}
	if err := page.choose(name, events, merges); err != nil {
		return page, err
	}
	page.Figures = []Figure{
		{Label: d.T("Last %d days", property.RecentDays), Value: d.Count(page.Entry.Recent)},
		{Label: d.T("All time"), Value: d.Count(page.Entry.Count)},
	}
	catalogue, err := property.Read(ctx, d.Project)
	if err != nil {
		return page, err
	}
	names := []string{name}
	if page.Target == "" {
		names = merges.Group(name)
	}
	carried, err := catalogue.OfEvents(ctx, names, page.Entry.Count)
	if err != nil {
		return page, err
	}
	page.Joined, err = d.propertiesOfEvent(ctx, catalogue, carried)
	return page, err
}

// choose finds the page's entry among all of its kind, and what it is or can be merged with.
func (page *EntryPage) choose(name string, all []Entry, merges catalog.Merges) error {
	for _, entry := range all {
		switch {
		case entry.Name == name:
			page.Entry = entry
		case merges[entry.Name] == name:
			page.Merged = append(page.Merged, Option{Label: entry.Title, URL: entry.URL})
		case merges[entry.Name] == "" && len(page.Targets) < property.MaxListed:
			page.Targets = append(page.Targets, entry.Name)
		}
	}
	if page.Entry.Name == "" {
		return catalog.ErrNotFound
	}
	return nil
}

// AllFigures adds the days on which the entry was seen.
func (page EntryPage) AllFigures() []Figure {
	if page.Entry.First == "" {
		return page.Figures
	}
	return append(slices.Clip(page.Figures),
		Figure{Label: page.T("First seen"), Value: page.Entry.First},
		Figure{Label: page.T("Last seen"), Value: page.Entry.Last})
}
