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
}

// MenuSection is a heading with its entries.
type MenuSection struct {
	Title   string
	Entries []MenuEntry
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
	p.Menu = []MenuSection{{}, {Title: p.T("Users")}, {Title: p.T("Behaviour")}, {Title: p.T("Commerce")}, {Title: p.T("Project")}}
	here := strings.TrimPrefix(p.Path, "/p/"+p.Project.Name)
	for _, entry := range entries {
		entry.URL = withQuery(p.ProjectURL(entry.Path), carried(p.Query, entry.Report))
		entry.Current = here == entry.Path || entry.Path != "" && strings.HasPrefix(here, entry.Path+"/")
		p.Menu[entry.Section].Entries = append(p.Menu[entry.Section].Entries, entry)
	}
	return nil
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
