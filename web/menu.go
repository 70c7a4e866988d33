package web

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/report/reports"
	"footfall/store"
)

// MenuPlace is a place as one reader sees it on one page.
type MenuPlace struct {
	Title, Icon, URL     string
	BeginsGroup, Current bool
	Tabs                 []MenuTab
}

// MenuTab is a page that the reader may open.
type MenuTab struct {
	Tab
	// URL carries over the dates and filters of the open page.
	URL string
	// Summary is in English, and only reports have one.
	Summary string
	Current bool
}

// ReadMenu fills in the page's menu.
func (p *Page) ReadMenu(ctx context.Context) error {
	if p.Project == nil || p.Menu != nil {
		return nil
	}
	shop, err := p.Project.Shop(ctx)
	if err != nil {
		return err
	}
	current := p.currentTab()
	for _, place := range Places {
		shown := MenuPlace{Title: place.Title, Icon: place.Icon, BeginsGroup: place.BeginsGroup}
		for _, tab := range place.Tabs {
			if entry, offered := p.menuTab(tab, shop); offered {
				entry.Current = tab == current
				shown.Tabs, shown.Current = append(shown.Tabs, entry), shown.Current || entry.Current
			}
		}
		if len(shown.Tabs) > 0 {
			shown.URL = shown.Tabs[0].URL
			p.Menu = append(p.Menu, shown)
		}
	}
	return nil
}

func (p *Page) menuTab(tab Tab, shop store.Shop) (entry MenuTab, offered bool) {
	entry, offered = MenuTab{Tab: tab}, p.MayOpen(tab.Path)
	// The overview has the controls of the active report.
	r := reports.Find(cmp.Or(strings.TrimPrefix(tab.Path, "/"), "active"))
	if r != nil && tab.Path != "" {
		hasData := p.Site.views[r.Name].HasData
		entry.Title, entry.Summary = cmp.Or(tab.Title, r.Title), r.Summary
		offered = offered && (hasData == nil || hasData(shop)) && r.OpenTo(p.Project, nil)
	}
	entry.URL = WithQuery(p.ProjectURL(tab.Path), p.withDefaultUnit(Carried(p.Query, r), r))
	return entry, offered
}

// currentTab is the one with the longest path that begins the page's own.
func (p *Page) currentTab() (current Tab) {
	here := strings.TrimPrefix(p.Path, "/p/"+p.Project.Name)
	here = cmp.Or(p.Site.views[strings.TrimPrefix(here, "/")].Under, here)
	for _, place := range Places {
		for _, tab := range place.Tabs {
			if here == tab.Path || len(tab.Path) > len(current.Path) && strings.HasPrefix(here, tab.Path+"/") {
				current = tab
			}
		}
	}
	return current
}

// CurrentPlace is the open page's place with the tabs to show, or nil if there is no other tab to choose.
func (p *Page) CurrentPlace() *MenuPlace {
	for _, place := range p.Menu {
		place.Tabs = slices.DeleteFunc(slices.Clone(place.Tabs), func(t MenuTab) bool { return t.Unlisted && !t.Current })
		if place.Current && len(place.Tabs) > 1 {
			return &place
		}
	}
	return nil
}

// InMenu reports whether the menu, once read, offers a report.
func (p *Page) InMenu(name string) bool {
	return slices.ContainsFunc(p.Menu, func(place MenuPlace) bool {
		return slices.ContainsFunc(place.Tabs, func(tab MenuTab) bool { return tab.Path == "/"+name })
	})
}
