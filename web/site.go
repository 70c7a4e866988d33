// Package web is what pages are made of: templates, the state of a report's page, and its controls, tables and
// figures. Package views uses these to give each report its own page.
package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"html/template"
	"io/fs"
	"strings"
	"sync"

	"footfall/web/i18n"
)

//go:embed templates static
var files embed.FS

// Site holds the templates of one server, which lives under a base path.
type Site struct {
	base      string
	views     Views
	assets    *assets
	templates map[string]*template.Template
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
func NewSite(base string, views Views) (*Site, error) {
	static, err := readAssets()
	if err != nil {
		return nil, err
	}
	site := &Site{base: base, views: views, assets: static, templates: map[string]*template.Template{}}
	for _, locale := range i18n.Locales {
		empty := template.New("").Funcs(site.functions(locale))
		site.templates[locale.Tag], err = empty.ParseFS(files, "templates/*.html")
		if err != nil {
			return nil, err
		}
	}
	return site, nil
}

// URL puts the base path before a path of this site. Every link goes through it.
func (s *Site) URL(parts ...string) string { return s.base + strings.Join(parts, "") }

// Asset is the address of a static file.
func (s *Site) Asset(name string) string { return s.URL("/static/", s.Version(), "/", name) }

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

// NewBlock pairs a template with its data.
func NewBlock(template string, data any) *Block { return &Block{template, data} }

// deletion is the data of the "delete-item" template.
type deletion struct{ Address, Question string }

func (s *Site) functions(locale *i18n.Locale) template.FuncMap {
	return template.FuncMap{
		"t": locale.T, "url": s.URL, "count": locale.Count, "day": locale.Day, "moment": locale.Moment,
		"asset":   s.Asset,
		"scripts": func() []string { return s.assets.scripts },
		"locales": func() []*i18n.Locale { return i18n.Locales },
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
		"encodings": func() []string { return encodings },
		"initial":   func(name string) string { return string([]rune(name + " ")[0]) },
		"deletion":  func(address, question string) any { return deletion{address, question} },
	}
}

func (s *Site) render(locale *i18n.Locale, name string, data any) (template.HTML, error) {
	var html strings.Builder
	err := s.templates[locale.Tag].ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err
}
