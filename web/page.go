package web

import (
	"html/template"
	"net/url"
	"strings"
	"time"

	"footfall/store"
)

// Page is what templates know about a request.
type Page struct {
	*Locale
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
	Menu     []MenuSection
	// Unfolded names the sections of the menu that the reader keeps open.
	Unfolded []string

	Title string
	Data  any
	// Extra holds what an area's own slots and hooks need, such as who is signed in.
	Extra map[string]any
}

// NewPage starts a page in the first of the languages that the site has.
func (s *Site) NewPage(address *url.URL, languages ...string) *Page {
	return &Page{Locale: matchLocale(languages...), Site: s, Path: address.Path, Query: address.Query(), Extra: map[string]any{}}
}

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

// withQuery keeps the colons and commas of filters readable.
func withQuery(path string, values url.Values) string {
	if len(values) == 0 {
		return path
	}
	return path + "?" + readable.Replace(values.Encode())
}

var readable = strings.NewReplacer("%3A", ":", "%2C", ",", "%2F", "/")
