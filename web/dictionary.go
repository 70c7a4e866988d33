package web

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"footfall/report"
	"footfall/store/catalog"
	"footfall/store/dictionary"
	"footfall/usage"
)

const entriesPerPage = 100

// Dictionary is what the pages of the data dictionary share.
type Dictionary struct {
	*Page
	Defined    *dictionary.Dictionary
	EventNames catalog.EventNames
	// Uses is empty for strangers.
	Uses usage.Index
}

// ReadDictionary reads what editors have said and defined.
func (p *Page) ReadDictionary(ctx context.Context) (d Dictionary, err error) {
	d.Page = p
	if d.Defined, err = dictionary.Read(ctx, p.Project); err != nil {
		return d, err
	}
	if d.EventNames, err = p.Project.EventNames().All(ctx); err == nil && !p.Project.TotalsOnly() {
		d.Uses, err = usage.Read(ctx, p.Project, d.Defined)
	}
	return d, err
}

func (d Dictionary) request() report.Request { return report.Request{Project: d.Project, Now: d.Now} }

// DictionarySection is the list of one kind of thing.
type DictionarySection struct {
	Kind                 usage.Kind
	Path, Title, Summary string
}

// DictionarySections are the parts of the dictionary.
var DictionarySections = []DictionarySection{
	{
		Kind: usage.Event, Path: "/dictionary", Title: "Events",
		Summary: "Every event with its properties, its volume and where it is used.",
	},
	{
		Kind: usage.Property, Path: "/dictionary/properties", Title: "Properties",
		Summary: "What events and users carry. A type decides how values compare and group, and never changes them.",
	},
	{
		Kind: usage.CustomEvent, Path: "/dictionary/custom-events", Title: "Custom events",
		Summary: "A custom event is several events with filters under one name. It applies to all history.",
	},
	{
		Kind: usage.SavedMetric, Path: "/dictionary/metrics", Title: "Saved metrics",
		Summary: "A saved metric is a named metric or formula, for trends, segments and alerts. Build one in Trends.",
	},
	{
		Kind: usage.ComputedProperty, Path: "/dictionary/computed-properties", Title: "Computed properties",
		Summary: "A computed property groups values, such as channels into paid and organic. It applies to all history.",
	},
}

// SectionOf returns the section that lists a kind.
func SectionOf(kind usage.Kind) DictionarySection {
	return DictionarySections[slices.IndexFunc(DictionarySections, func(s DictionarySection) bool { return s.Kind == kind })]
}

// Sections links to each section. Strangers have only the first.
func (d Dictionary) Sections(current usage.Kind) (options []Option) {
	for _, section := range DictionarySections {
		if !d.Project.TotalsOnly() {
			options = append(options, Option{
				Label: d.T(section.Title), URL: d.ProjectURL(section.Path), Current: section.Kind == current,
			})
		}
	}
	return options
}

// ThingPath is the page of an event, a property or a definition, within the project.
func ThingPath(kind usage.Kind, name string) string {
	return WithQuery(SectionOf(kind).Path+"/entry", url.Values{"name": {name}})
}

// UsesOf links to what uses a thing.
func (d Dictionary) UsesOf(kind usage.Kind, name string) (options []Option) {
	for _, use := range d.Uses[usage.Thing{Kind: kind, Name: name}] {
		path := map[usage.Kind]string{
			usage.SavedReport: "/saved/" + use.ID, usage.Dashboard: "/dashboards/" + use.ID,
			usage.Alert: "/alerts", usage.Segment: "/segments/" + use.ID,
			usage.LookupTable: LookupPath(use.Name), usage.Unit: "/settings/project",
		}[use.Kind]
		if path == "" {
			path = ThingPath(use.Kind, use.Name)
		}
		label := d.T("%[1]s (%[2]s)", d.NameOf(use.Named), d.T(string(use.Kind)))
		options = append(options, Option{Label: label, URL: d.ProjectURL(path)})
	}
	return options
}

// Entry is an event, a property or a definition, as lists and its own page show it.
type Entry struct {
	// Name is what questions call it, and Title what pages do. URL is empty for strangers.
	Name, Title, URL, Description string
	// Warning, Type and Share are translated. Words say what a definition means.
	Warning, Type, Share, Words string
	Hidden                      bool
	MergedInto                  string
	Count, Recent               int64
	First, Last                 string
	// Related names an event's properties, or the events that carry a property.
	Related, Examples []string
	Uses              []Option
}

// relatedShown is how many related names stand in a line.
const relatedShown = 3

// SomeRelated gives the first related names.
func (e Entry) SomeRelated() []string { return e.Related[:min(len(e.Related), relatedShown)] }

// OtherRelated counts the related names that SomeRelated leaves out.
func (e Entry) OtherRelated() int { return len(e.Related) - len(e.SomeRelated()) }

func (e Entry) contains(text string) bool {
	return slices.ContainsFunc(append([]string{e.Name, e.Title, e.Description, e.Words}, e.Related...),
		func(own string) bool { return strings.Contains(strings.ToLower(own), strings.ToLower(text)) })
}

// EntryList is the data of a section's page.
type EntryList struct {
	Dictionary
	Section DictionarySection
	Entries []Entry
	// IsEmpty says that there is nothing to search, and Warnings counts the entries that have one.
	IsEmpty  bool
	Warnings int
	// Range, Earlier and Later are for the "pager" template.
	Range, Earlier, Later string
}

// Search is the text that the entries must contain.
func (d Dictionary) Search() string { return strings.TrimSpace(d.Query.Get("q")) }

// OnlyWarnings reports whether the list keeps only the entries that need attention.
func (d Dictionary) OnlyWarnings() bool { return d.Query.Get("only") == "warnings" }

// List keeps the page of entries that the address asks for.
func (d Dictionary) List(kind usage.Kind, entries []Entry) EntryList {
	list := EntryList{Dictionary: d, Section: SectionOf(kind), IsEmpty: len(entries) == 0}
	search, onlyWarnings := d.Search(), d.OnlyWarnings()
	for _, entry := range entries {
		if entry.Warning != "" {
			list.Warnings++
		}
		if entry.contains(search) && (entry.Warning != "" || !onlyWarnings) {
			list.Entries = append(list.Entries, entry)
		}
	}
	total := len(list.Entries)
	from, _ := strconv.Atoi(d.Query.Get("offset"))
	from = max(0, min(from, total-1))
	to := min(from+entriesPerPage, total)
	link := func(offset int) string {
		return WithQuery(d.ProjectURL(list.Section.Path), Changed(d.Query, "offset", strconv.Itoa(offset)))
	}
	if list.Entries = list.Entries[from:to]; to-from < total {
		list.Range = d.T("Rows %s–%s of %s", d.Count(from+1), d.Count(to), d.Count(total))
	}
	if from > 0 {
		list.Earlier = link(max(0, from-entriesPerPage))
	}
	if to < total {
		list.Later = link(to)
	}
	return list
}

// EntryPage is the data of the page of an event or a property.
type EntryPage struct {
	Dictionary
	Entry   Entry
	Section DictionarySection
	// Label is an event's readable name, and Target the name of what the entry is merged into.
	Label, Target string
	Figures       []Figure
	// Joined has an event's properties or a property's events, and Merged what is merged into the entry.
	Joined []Entry
	Merged []Option
	// Targets are the names into which it can be merged.
	Targets  []string
	Types    []TypeChoice
	TrendURL string
}
