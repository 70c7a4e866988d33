package server

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/gin-gonic/gin"

	"footfall/report"
	"footfall/store"
	"footfall/web"
)

// Call is one request: who sent it, about which project, and the ways to answer it.
type Call struct {
	*gin.Context
	Store *store.Store
	Route Route
	// Project is the one in the route's path, or nil.
	Project *store.Project
	Caller  web.Caller

	site *site
	page *web.Page
	who  identity
}

// Now is the clock of every report.
func (c *Call) Now() time.Time { return c.site.now() }

// Ctx ends when the caller leaves. Pass it to every query.
func (c *Call) Ctx() context.Context { return c.Request.Context() }

// Ask makes a question to a report about the call's project.
func (c *Call) Ask(values url.Values) report.Request {
	return report.Request{Project: c.Project, Values: values, Now: c.Now()}
}

// Values returns the query string. Unlike gin, it refuses a malformed pair, which might have been a filter.
func (c *Call) Values() (url.Values, error) {
	values, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil {
		return nil, Refuse(http.StatusBadRequest, "The query string is malformed: %v.", err)
	}
	return values, nil
}

// Page returns what the templates know about this request.
func (c *Call) Page() *web.Page {
	if c.page == nil {
		c.page = c.site.newPage(c)
	}
	c.page.Project, c.page.Caller = c.Project, c.Caller
	return c.page
}

// Show answers with a whole page. The title is in English, and the template finds data at .Data.
func (c *Call) Show(status int, title, name string, data any) (err error) {
	page := c.Page()
	if page.Title == "" { // a handler sets it where it is a user's own text
		page.Title = page.T(title)
	}
	page.Data = data
	if page.Projects, err = visibleProjects(c); err != nil {
		return err
	}
	if err := page.ReadMenu(c.Ctx()); err != nil {
		return err
	}
	return c.sendHTML(status, "layout", page.Around(name))
}

// Fragment answers with one template and no layout around it.
func (c *Call) Fragment(name string, data any) error { return c.sendHTML(http.StatusOK, name, data) }

func (c *Call) sendHTML(status int, name string, data any) error {
	html, err := c.Page().Render(name, data)
	if err == nil {
		c.Data(status, "text/html; charset=utf-8", []byte(html))
	}
	return err
}

// SeeOther sends the browser to a path of this site, such as "/p/shop/active".
func (c *Call) SeeOther(path string) error {
	c.Redirect(http.StatusSeeOther, c.site.URL(path))
	return nil
}
