package server

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"footfall/account"
	"footfall/report"
	"footfall/store"
	"footfall/web"
)

// Call is one request, after its caller has been let in.
type Call struct {
	*gin.Context
	Server *Server
	Store  *store.Store
	Route  Route
	// Project is the one in the route's path, or nil.
	Project *store.Project
	Caller  web.Caller

	page       *web.Page
	account    *account.Account
	keyProject string
}

// Ctx ends when the caller leaves. Pass it to every query.
func (c *Call) Ctx() context.Context { return c.Request.Context() }

// Ask makes a question to a report about the call's project.
func (c *Call) Ask(values url.Values) report.Request {
	return report.Request{Project: c.Project, Values: values, Now: c.Server.Now()}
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
		language, _ := c.Cookie(languageCookie)
		c.page = c.Server.Site.NewPage(c.Request.URL, language, c.GetHeader("Accept-Language"))
		c.page.Theme, _ = c.Cookie(themeCookie)
		unfolded, _ := c.Cookie(menuCookie)
		c.page.Unfolded = strings.Split(unfolded, ".")
		c.page.Now, c.page.Address = c.Server.Now(), c.Server.public.String()
		if c.page.Address == "" && c.overHTTPS() {
			c.page.Address = "https://" + c.Request.Host
		} else if c.page.Address == "" {
			c.page.Address = "http://" + c.Request.Host
		}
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
	if page.Projects, err = c.visibleProjects(); err != nil {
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
	c.Redirect(http.StatusSeeOther, c.Server.Site.URL(path))
	return nil
}
