package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"os"

	"footfall/etl/lookupfile"
	"footfall/etl/value"
	"footfall/lookups"
	"footfall/query"
	"footfall/store/catalog"
	"footfall/web"
)

func showLookupPage(c *Call, name, template string) error {
	d, err := c.Page().ReadDictionary(c.Ctx())
	if err != nil {
		return err
	}
	tables, err := d.Lookups(c.Ctx(), name)
	if err != nil {
		return err
	} else if name != "" && tables == nil {
		return catalog.ErrNotFound
	}
	c.Page().Title = name
	return c.Show(http.StatusOK, "Lookup tables", template, tables)
}

func listLookups(c *Call) error { return showLookupPage(c, "", "lookups") }

func showLookup(c *Call) error {
	if c.Query("name") == "" {
		return catalog.ErrNotFound
	}
	return showLookupPage(c, c.Query("name"), "lookup")
}

func deleteLookup(c *Call) (string, error) {
	return "/lookups", explainLookup(c, lookups.Delete(c.Ctx(), c.Project, c.PostForm("name")))
}

// explainLookup makes the faults of a file, and the refusals of a change, fit to show.
func explainLookup(c *Call, err error) error {
	if used, ok := errors.AsType[lookups.InUse](err); ok {
		return Refuse(http.StatusConflict, "%v", used.Problem)
	}
	if _, ofFile := errors.AsType[lookups.FileError](err); !ofFile {
		return err
	}
	if problem, ok := errors.AsType[query.Problem](err); ok {
		return Refuse(http.StatusBadRequest, "This file cannot be loaded: %s.", c.Page().T(problem.Format, problem.Args...))
	}
	return Refuse(http.StatusBadRequest, "%v", web.ExplainUpload(c.Page(), err))
}

func lookupRequest(name string, values url.Values) lookups.Request {
	return lookups.Request{Name: name, On: values.Get("on"), Options: lookupfile.Options{
		Key: values.Get("key"), Encoding: values.Get("encoding"), Sheet: values.Get("sheet"),
		Decimal: value.DecimalMark(values.Get("decimal")), DateOrder: value.DateOrder(values.Get("date_order")),
	}}
}

// receiveLookup keeps the request's body, and answers with the address of its preview.
func (h uploadHandlers) receiveLookup(c *Call) error {
	id, err := h.keep(c)
	if err != nil {
		return err
	}
	values := url.Values{"name": {c.Query("name")}, "table": {cmp.Or(c.Param("lookup"), web.LookupName(c.Query("name")))}}
	c.JSON(http.StatusCreated, object{"url": web.WithQuery(c.Page().ProjectURL("/lookups/uploads/"+id), values)})
	return nil
}

func (h uploadHandlers) previewLookup(c *Call) error {
	path, err := h.find(c)
	if err != nil {
		return err
	}
	offers, err := lookups.Joinable(c.Ctx(), c.Project, c.Now())
	if err != nil {
		return err
	}
	draft, err := lookups.Open(c.Ctx(), c.Project, path, lookupRequest(c.Query("table"), c.Request.URL.Query()))
	if err == nil {
		defer draft.Close()
		draft.On = cmp.Or(draft.On, web.LikelyJoin(offers, draft.File.Header[0], draft.Name))
		err = draft.Check(c.Ctx())
	}
	preview := c.Page().LookupPreview(draft, offers, err == nil)
	if err != nil {
		fault := explain(explainLookup(c, err))
		if fault.Status >= statusClientLeft {
			return err
		}
		preview.Problem = query.Capitalised(c.Page().T(fault.Message, fault.Args...))
	}
	return c.Show(http.StatusOK, "Check the file", "lookup-preview", preview)
}

// loadLookup answers like the load of events, with a line of JSON that has the result as HTML.
func (h uploadHandlers) loadLookup(c *Call) error {
	path, err := h.find(c)
	if err != nil {
		return err
	}
	loaded, err := lookups.Load(c.Ctx(), c.Project, path, lookupRequest(c.Query("table"), c.Request.URL.Query()))
	if err != nil {
		return explainLookup(c, err)
	}
	os.Remove(path)
	described, err := lookups.Describe(c.Ctx(), c.Project, c.Now(), loaded.Table)
	if err != nil {
		return err
	}
	html, err := c.Page().Render("lookup-result", web.LookupResult{Lookup: c.Page().LookupOf(described), Load: loaded})
	if err == nil {
		startJSONLines(c)("html", html)
	}
	return err
}
