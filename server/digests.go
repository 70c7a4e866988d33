package server

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"footfall/calendar"
	"footfall/channel"
	"footfall/digest"
	"footfall/query"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/workspace"
)

const (
	digestsPath = "/digests"
	// previewPolicy admits the styles and pictures that a mail has inside it, and no script.
	previewPolicy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; " +
		"form-action 'none'; frame-ancestors 'self'"
)

func readDigests(c *Call) (page web.Digests, err error) {
	page = web.Digests{Page: c.Page(), Reader: c.who.account.ID}
	w, err := workspace.Read(c.Ctx(), c.Project)
	if err != nil {
		return page, err
	}
	page.Dashboards = w.Dashboards
	if page.Book, err = digest.Read(c.Ctx(), c.Project); err != nil {
		return page, err
	}
	if page.Channels, err = channel.Read(c.Ctx(), c.Project); err != nil {
		return page, err
	}
	page.Members, err = channel.Members(c.Ctx(), c.Project)
	return page, err
}

func listDigests(c *Call) error {
	page, err := readDigests(c)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Digests", "digests", page)
}

func editDigest(c *Call) error {
	page, err := readDigests(c)
	if err != nil {
		return err
	}
	if c.Param("digest") != newID {
		if page.Edited, err = workspace.Find(page.Digests, c.Param("digest")); err != nil {
			return err
		}
		return c.Show(http.StatusOK, "Edit digest", "digest-form", page)
	}
	if len(page.Dashboards) == 0 {
		return c.SeeOther("/p/" + c.Project.Name + "/dashboards")
	}
	page.Edited = &digest.Digest{
		ID: newID, Dashboard: cmp.Or(c.Query("dashboard"), page.Dashboards[0].ID), Every: query.Weekly, Hour: 9,
		Language: page.Tag, Members: []string{page.Reader},
	}
	return c.Show(http.StatusOK, "New digest", "digest-form", page)
}

func saveDigest(c *Call) (string, error) {
	page, err := readDigests(c)
	if err != nil {
		return "", err
	}
	d := &digest.Digest{
		Dashboard: c.PostForm("dashboard"), Every: query.Interval(c.PostForm("every")),
		Language: i18n.Match(c.PostForm("language")).Tag,
	}
	if _, err := workspace.Find(page.Dashboards, d.Dashboard); err != nil {
		return "", Refuse(http.StatusBadRequest, "This project has no such dashboard.")
	}
	if d.Hour, err = strconv.Atoi(c.PostForm("hour")); err != nil {
		return "", Refuse(http.StatusBadRequest, "Choose an hour from 0 to 23.")
	}
	if c.Param("digest") != newID {
		d.ID = c.Param("digest")
	}
	for _, member := range page.Members {
		if slices.Contains(c.PostFormArray("member"), member.ID) {
			d.Members = append(d.Members, member.ID)
		}
	}
	if d.Members != nil && !page.SendsMail() {
		return "", errNoMail
	}
	if d.Channels, err = postedChannels(c); err != nil {
		return "", err
	}
	return digestsPath, digest.Put(c.Ctx(), c.Project, d, c.Now())
}

func pauseDigest(c *Call) (string, error) {
	return digestsPath, digest.Pause(c.Ctx(), c.Project, c.Param("digest"), c.PostForm("paused") == "true", c.Now())
}

func deleteDigest(c *Call) (string, error) {
	return digestsPath, digest.Delete(c.Ctx(), c.Project, c.Param("digest"))
}

func sendDigest(c *Call) (string, error) {
	return digestsPath, c.site.DigestSender().SendNow(detachedContext(c), c.Project, c.Param("digest"), c.Now())
}

// subscribe changes only what the caller gets.
func subscribe(c *Call) (string, error) {
	subscribed := c.PostForm("subscribed") == "true"
	if subscribed && !c.Store.Config.Mail.IsSet() {
		return "", errNoMail
	}
	return digestsPath, digest.Subscribe(c.Ctx(), c.Project, c.Param("digest"), c.who.account.ID, subscribed)
}

// previewDigest answers with the mail itself, or with what a chat gets.
func previewDigest(c *Call) error {
	c.Header("Content-Security-Policy", previewPolicy)
	d := &digest.Digest{
		Dashboard: c.Query("dashboard"), Every: query.Interval(c.Query("every")), Language: c.Query("language"),
	}
	if !slices.Contains(digest.Intervals, d.Every) {
		return Refuse(http.StatusBadRequest, "A digest is daily, weekly or monthly.")
	}
	period, err := d.Latest(c.Ctx(), c.Project, c.Now())
	if err != nil {
		return err
	}
	brief, err := c.site.NewBrief(c.Ctx(), c.Project, d, period, c.Now())
	if err != nil {
		return err
	}
	name := "brief"
	if brief.IsPreview = true; c.Query("as") == "text" {
		name = "brief-in-chat"
	} else {
		brief.Address = c.Page().Address
	}
	html, err := brief.Render(name, brief)
	if err == nil {
		c.Data(http.StatusOK, "text/html; charset=utf-8", []byte(html))
	}
	return err
}

// openPeriod follows a digest's link to the dashboard, to one of its panels, or to why that panel's figure moved.
func openPeriod(c *Call) error {
	b, err := readBoard(c, c.Param("dashboard"))
	if err != nil {
		return err
	}
	from, badFrom := calendar.ParseDay(c.Param("from"))
	to, badTo := calendar.ParseDay(c.Param("to"))
	if cmp.Or(badFrom, badTo) != nil {
		return errNoPage
	}
	b.scope = web.PeriodScope(b.Dashboard, digest.Period{From: from, To: to})
	id := cmp.Or(c.Query("panel"), c.Query("why"))
	if !b.Shows(id) {
		return c.SeeOther(web.WithQuery("/p/"+c.Project.Name+"/dashboards/"+b.ID, b.scope))
	}
	panel, err := scopedPanel(c, b, id)
	if err != nil {
		return err
	}
	address := panel.OpenURL()
	if c.Query("why") != "" && panel.Run(c.Ctx()) == nil { // the report's own page explains a failure
		address = cmp.Or(panel.WhyURL(), address)
	}
	c.Redirect(http.StatusSeeOther, address)
	return nil
}
