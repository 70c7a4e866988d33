package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/report"
	"footfall/report/reports"
)

// The sections of the menu, in order. The three in the middle hold the reports of each report.Group.
const (
	topSection = iota
	usersSection
	_
	_
	projectSection
)

// MenuEntry is a link to a page of a project.
type MenuEntry struct {
	// Title is in English, and Path lies within the project, such as "/data".
	Title, Path, Icon string
	// Folded entries show only while their section is unfolded or their page is open. They are for particular
	// questions, or need data that many projects lack.
	Folded  bool
	URL     string
	Current bool

	section int
	// report, if set, lets the dates and filters of the open page carry over.
	report *report.Report
}

// MenuSection is a heading with its entries.
type MenuSection struct {
	Name, Title string
	Entries     []MenuEntry
	// Folded counts the entries that the heading unfolds.
	Folded   int
	Unfolded bool
}

// pageEntries are the pages that are no report. They follow the reports of their section.
var pageEntries = []MenuEntry{
	{section: topSection, Title: "Overview", Icon: "overview", report: reports.Find("active")},
	{section: topSection, Title: "Dashboards", Path: "/dashboards", Icon: "dashboard"},
	{section: topSection, Title: "Saved reports", Path: "/saved", Icon: "bookmark"},
	{section: usersSection, Title: "Segments", Path: "/segments", Icon: "segments"},
	{section: projectSection, Title: "Data", Path: "/data", Icon: "upload"},
	{section: projectSection, Title: "Alerts", Path: "/alerts", Icon: "bell"},
	{section: projectSection, Title: "Settings", Path: "/settings", Icon: "settings"},
	{section: projectSection, Title: "Live events", Path: "/setup", Icon: "live", Folded: true},
	{section: projectSection, Title: "Event names", Path: "/event-names", Icon: "event-names", Folded: true},
	{section: projectSection, Title: "Properties", Path: "/properties", Icon: "properties", Folded: true},
	{section: projectSection, Title: "Notes", Path: "/notes", Icon: "flag", Folded: true},
	{section: projectSection, Title: "API reference", Path: "/api", Icon: "code", Folded: true},
}

// ReadMenu fills in the page's menu.
func (p *Page) ReadMenu(ctx context.Context) error {
	if p.Project == nil || p.Menu != nil {
		return nil
	}
	entries, err := p.reportEntries(ctx)
	if err != nil {
		return err
	}
	p.Menu = []MenuSection{
		{}, {Name: "users", Title: "Users"}, {Name: "behaviour", Title: "Behaviour"},
		{Name: "commerce", Title: "Commerce"}, {Name: "project", Title: "Project"},
	}
	here := strings.TrimPrefix(p.Path, "/p/"+p.Project.Name)
	here = cmp.Or(p.Site.views[strings.TrimPrefix(here, "/")].Under, here)
	for _, entry := range append(entries, pageEntries...) {
		if !p.MayOpen(entry.Path) {
			continue
		}
		entry.URL = WithQuery(p.ProjectURL(entry.Path), Carried(p.Query, entry.report))
		entry.Current = here == entry.Path || entry.Path != "" && strings.HasPrefix(here, entry.Path+"/")
		section := &p.Menu[entry.section]
		section.add(entry)
		section.Unfolded = slices.Contains(p.Unfolded, section.Name)
	}
	return nil
}

func (p *Page) reportEntries(ctx context.Context) (entries []MenuEntry, err error) {
	shop, err := p.Project.Shop(ctx)
	for _, r := range reports.All() {
		view := p.Site.views[r.Name]
		if view.Under == "" && (view.HasData == nil || view.HasData(shop)) && r.OpenTo(p.Project, nil) {
			entries = append(entries, MenuEntry{
				Title: r.Title, Path: "/" + r.Name, Icon: r.Name, Folded: !view.Everyday,
				section: usersSection + int(r.Group), report: r,
			})
		}
	}
	return entries, err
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

// InMenu reports whether the menu, once read, offers a report.
func (p *Page) InMenu(name string) bool {
	return slices.ContainsFunc(p.Menu, func(section MenuSection) bool {
		return slices.ContainsFunc(section.Entries, func(entry MenuEntry) bool { return entry.Path == "/"+name })
	})
}
