package server

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/web"
)

func showNewProject(c *Call, form *web.AccessForm) error {
	return showAccessForm(c, form, "New project", "new-project")
}

func createProject(c *Call, form *web.AccessForm) error {
	info := store.ProjectInfo{
		Name:     strings.ToLower(strings.Join(strings.Fields(form.Get("name")), "-")),
		Timezone: strings.TrimSpace(form.Get("timezone")), WeekStart: time.Monday,
	}
	if form.Get("week_start") == "sunday" {
		info.WeekStart = time.Sunday
	}
	_, err := c.Store.CreateProject(c.Ctx(), info)
	switch {
	case errors.Is(err, store.ErrProjectName):
		return Refuse(http.StatusBadRequest,
			"A project's name has up to 63 letters a to z, digits, - and _, and begins with a letter or digit.")
	case errors.Is(err, store.ErrTimezone):
		return Refuse(http.StatusBadRequest, "%s is not a time zone. Use a name such as UTC or Asia/Shanghai.",
			info.Timezone)
	case errors.Is(err, catalog.ErrExists):
		return explain(err)
	case err != nil:
		return err
	}
	return c.SeeOther("/p/" + info.Name)
}
