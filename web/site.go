// Package web turns reports into pages. Templates, styles, scripts and translations are found by
// glob, and views and menu entries register themselves, so each area lives in its own files.
package web

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed templates static locales
var files embed.FS

// Site holds the templates of one server, which lives under a base path.
type Site struct {
	base      string
	assets    *assets
	templates map[*Locale]*template.Template
}

type assets struct {
	version string
	content map[string][]byte
	scripts []string
}

// readAssets joins the style sheets into app.css. One version covers all files, so that
// the scripts' relative imports change address along with them.
var readAssets = sync.OnceValues(func() (*assets, error) {
	all, hash := &assets{content: map[string][]byte{}}, sha256.New()
	err := fs.WalkDir(files, "static", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := files.ReadFile(path)
		hash.Write(content)
		name := strings.TrimPrefix(path, "static/")
		if strings.HasPrefix(name, "css/") {
			name = "app.css"
		} else if strings.HasPrefix(name, "js/") {
			all.scripts = append(all.scripts, name)
		}
		all.content[name] = append(all.content[name], content...)
		return err
	})
	if err == nil && all.content["vendor/echarts.min.js"] == nil {
		err = errors.New("this program was built without its chart library: run make setup and build again")
	}
	all.version = hex.EncodeToString(hash.Sum(nil)[:6])
	return all, err
})

// NewSite parses the templates for a base path such as "/footfall", or "".
func NewSite(base string) (*Site, error) {
	static, err := readAssets()
	if err != nil {
		return nil, err
	}
	site := &Site{base: base, assets: static, templates: map[*Locale]*template.Template{}}
	for _, locale := range Locales {
		site.templates[locale], err = template.New("").Funcs(site.functions(locale)).ParseFS(files, "templates/*.html")
		if err != nil {
			return nil, err
		}
	}
	return site, nil
}

// URL puts the base path before a path of this site. Every link goes through it.
func (s *Site) URL(parts ...string) string { return s.base + strings.Join(parts, "") }

// Version changes whenever a static file does.
func (s *Site) Version() string { return s.assets.version }

// Static returns a static file.
func (s *Site) Static(name string) ([]byte, bool) {
	content, found := s.assets.content[name]
	return content, found
}

// Block is a template with its data, for a page to place.
type Block struct {
	Template string
	Data     any
}

// Funcs holds further template functions. Add to it from init.
var Funcs = template.FuncMap{}

func (s *Site) functions(locale *Locale) template.FuncMap {
	functions := template.FuncMap{
		"t": locale.T, "url": s.URL, "count": locale.Count, "day": locale.Day, "moment": locale.Moment,
		"asset":   func(name string) string { return s.URL("/static/", s.Version(), "/", name) },
		"scripts": func() []string { return s.assets.scripts },
		"locales": func() []*Locale { return Locales },
		"icon":    icon,
		"join":    strings.Join,
		"json": func(value any) (string, error) {
			text, err := json.Marshal(value)
			return string(text), err
		},
		"render": func(block *Block) (template.HTML, error) {
			if block == nil {
				return "", nil
			}
			return s.render(locale, block.Template, block.Data)
		},
		"slot": func(name string, data any) (template.HTML, error) { return s.renderSlot(locale, name, data) },
	}
	maps.Copy(functions, Funcs)
	return functions
}

func (s *Site) render(locale *Locale, name string, data any) (template.HTML, error) {
	var html strings.Builder
	err := s.templates[locale].ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err
}

// renderSlot renders every template called "SLOT/anything", in the order of their names.
func (s *Site) renderSlot(locale *Locale, slot string, data any) (html template.HTML, err error) {
	var names []string
	for _, candidate := range s.templates[locale].Templates() {
		if strings.HasPrefix(candidate.Name(), slot+"/") {
			names = append(names, candidate.Name())
		}
	}
	slices.Sort(names)
	for _, name := range names {
		part, failure := s.render(locale, name, data)
		html, err = html+part, cmp.Or(err, failure)
	}
	return html, err
}
