package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/report"
)

// Section is a part of the menu.
type Section int

// The sections, in order. The three in the middle hold the reports of each report.Group.
const (
	TopSection Section = iota
	UsersSection
	BehaviourSection
	CommerceSection
	ProjectSection
)

// MenuEntry is a link to a page of a project.
type MenuEntry struct {
	Section  Section
	Position int
	// Title is in English, and Path lies within the project, such as "/data".
	Title, Path, Icon string
	// Report, if set, lets the dates and filters of the open page carry over.
	Report *report.Report

	URL     string
	Current bool
	// Folded entries show only while their section is unfolded or their page is open.
	Folded bool
}

// MenuSection is a heading with its entries.
type MenuSection struct {
	Name, Title string
	Entries     []MenuEntry
	// Folded counts the entries that the heading unfolds.
	Folded   int
	Unfolded bool
}

// everydayPaths are always in view. The other pages are for particular questions, or need data that many projects lack.
var everydayPaths = []string{
	"/active", "/retention", "/cube", "/why", "/people", "/segments",
	"/trends", "/funnel", "/paths", "/pages",
	"/orders", "/products",
	"/data", "/alerts", "/settings",
}

// MenuFilter returns the entries that a page should show.
type MenuFilter func(context.Context, *Page, []MenuEntry) ([]MenuEntry, error)

var (
	menuEntries = []MenuEntry{
		{Section: TopSection, Title: "Overview", Icon: "overview", Report: &report.Report{Params: report.Shared()}},
		{Section: ProjectSection, Position: 90, Title: "API reference", Path: "/api", Icon: "code"},
	}
	menuFilters []MenuFilter
)

// AddToMenu adds a page that is not a report. Call it from init.
func AddToMenu(entry MenuEntry) { menuEntries = append(menuEntries, entry) }

// FilterMenu lets a filter hide or add entries on every page. Call it from init.
func FilterMenu(filter MenuFilter) { menuFilters = append(menuFilters, filter) }

// ReadMenu fills in the page's menu.
func (p *Page) ReadMenu(ctx context.Context) (err error) {
	if p.Project == nil || p.Menu != nil {
		return nil
	}
	entries := slices.Clone(menuEntries)
	for _, r := range report.All() {
		if !views[r.Name].Unlisted {
			entries = append(entries, MenuEntry{
				Section: UsersSection + Section(r.Group), Position: r.Position, Title: r.Title, Path: "/" + r.Name, Icon: r.Name, Report: r,
			})
		}
	}
	for _, filter := range menuFilters {
		if entries, err = filter(ctx, p, entries); err != nil {
			return err
		}
	}
	slices.SortStableFunc(entries, func(a, b MenuEntry) int { return cmp.Compare(a.Position, b.Position) })
	p.Menu = []MenuSection{
		{}, {Name: "users", Title: "Users"}, {Name: "behaviour", Title: "Behaviour"}, {Name: "commerce", Title: "Commerce"}, {Name: "project", Title: "Project"},
	}
	here := strings.TrimPrefix(p.Path, "/p/"+p.Project.Name)
	if here == "/timeline" {
		here = "/people"
	}
	for _, entry := range entries {
		entry.URL = withQuery(p.ProjectURL(entry.Path), carried(p.Query, entry.Report))
		entry.Current = here == entry.Path || entry.Path != "" && strings.HasPrefix(here, entry.Path+"/")
		entry.Folded = entry.Section != TopSection && !slices.Contains(everydayPaths, entry.Path)
		section := &p.Menu[entry.Section]
		section.add(entry)
		section.Unfolded = slices.Contains(p.Unfolded, section.Name)
	}
	return nil
}

// add keeps the folded entries last, so that unfolding moves none of the others.
func (s *MenuSection) add(entry MenuEntry) {
	if entry.Folded {
		s.Entries = append(s.Entries, entry)
		s.Folded++
	} else {
		s.Entries = slices.Insert(s.Entries, len(s.Entries)-s.Folded, entry)
	}
}

// carried returns the dates and filters that another report understands.
func carried(from url.Values, to *report.Report) url.Values {
	values := url.Values{}
	if to == nil {
		return values
	}
	fields := to.FieldsFor(url.Values{})
	for _, name := range []string{"from", "to", "days", "filter", "everyone"} {
		if _, takes := to.Param(name); !takes {
			continue
		}
		for _, value := range from[name] {
			field, _, _, isFilter := report.SplitFilter(value)
			isSegment := field == report.SegmentField.Name && fields.Segments != report.NoSegments
			if _, listed := findField(fields, field); !isFilter || listed || isSegment || fields.Unlisted != nil && strings.Contains(field, ".") {
				values.Add(name, value)
			}
		}
	}
	return values
}

func findField(fields report.FieldSet, name string) (report.Field, bool) {
	if i := slices.IndexFunc(fields.Listed, func(f report.Field) bool { return f.Name == name }); i >= 0 {
		return fields.Listed[i], true
	}
	return report.Field{}, false
}
