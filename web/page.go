package web

import (
	"html/template"
	"net/url"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/web/i18n"
)

// Page is what templates know about a request.
type Page struct {
	*i18n.Locale
	Caller
	Site *Site
	// Address is the site's full address, for links that leave the browser.
	Address string
	// Path lacks the base path, as routes do.
	Path  string
	Query url.Values
	Theme string
	Now   time.Time

	// Project is nil on a page that belongs to none.
	Project  *store.Project
	Projects []store.ProjectInfo
	Menu     []MenuPlace
	// MayOpen says whether the caller may follow a link to a path within the project.
	MayOpen func(path string) bool

	Title string
	Data  any
	// IsShared says that the page is seen through a dashboard's link.
	IsShared bool
}

// NewPage starts a page in the first of the languages that the site has.
func (s *Site) NewPage(address *url.URL, languages ...string) *Page {
	return &Page{Locale: i18n.Match(languages...), Site: s, Path: address.Path, Query: address.Query()}
}

// Today is the current day in the project's time zone.
func (p *Page) Today() calendar.Day { return calendar.DayOf(p.Now.In(p.Project.Location)) }

// Render executes one template.
func (p *Page) Render(name string, data any) (template.HTML, error) {
	return p.Site.render(p.Locale, name, data)
}

// Layout is the data of the layout template.
type Layout struct {
	*Page
	Content *Block
}

// Around puts the layout around a template, whose dot is the page.
func (p *Page) Around(name string) Layout { return Layout{p, &Block{name, p}} }

// ProjectURL links to a path within the project, such as "/data".
func (p *Page) ProjectURL(path string) string { return p.Site.URL("/p/", p.Project.Name, path) }
