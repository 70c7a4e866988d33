package server

import (
	"net/http"
	"strings"

	"footfall/query"
	"footfall/usage"
	"footfall/web"
)

func movedTo(path string) func(*Call) error {
	return func(c *Call) error { return c.SeeOther("/p/" + c.Project.Name + path) }
}

func showEntries(c *Call, kind usage.Kind, list func(web.Dictionary) ([]web.Entry, error)) error {
	d, err := c.Page().ReadDictionary(c.Ctx())
	if err != nil {
		return err
	}
	entries, err := list(d)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Data dictionary", "dictionary", d.List(kind, entries))
}

func listEvents(c *Call) error {
	return showEntries(c, usage.Event, func(d web.Dictionary) ([]web.Entry, error) { return d.Events(c.Ctx()) })
}

func listProperties(c *Call) error {
	return showEntries(c, usage.Property, func(d web.Dictionary) ([]web.Entry, error) {
		return d.Properties(c.Ctx(), d.Search())
	})
}

func showEntry(c *Call, describe func(web.Dictionary) (web.EntryPage, error)) error {
	d, err := c.Page().ReadDictionary(c.Ctx())
	if err != nil {
		return err
	}
	page, err := describe(d)
	if err != nil {
		return err
	}
	c.Page().Title = page.Entry.Title
	return c.Show(http.StatusOK, "Data dictionary", "dictionary-entry", page)
}

func showEvent(c *Call) error {
	return showEntry(c, func(d web.Dictionary) (web.EntryPage, error) { return d.EventPage(c.Ctx(), c.Query("name")) })
}

func showProperty(c *Call) error {
	if table, _, _ := strings.Cut(c.Query("name"), "."); query.IsLookupName(c.Query("name")) {
		return movedTo(web.LookupPath(table))(c)
	}
	return showEntry(c, func(d web.Dictionary) (web.EntryPage, error) { return d.PropertyPage(c.Ctx(), c.Query("name")) })
}
