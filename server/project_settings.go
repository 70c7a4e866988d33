package server

import (
	"context"
	"net/http"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/rebuild"
	"footfall/web"
)

// detachedContext lets a long change go on when the caller, or a proxy, stops waiting.
func detachedContext(c *Call) context.Context { return context.WithoutCancel(c.Ctx()) }

func showProjectSettings(c *Call, form *web.AccessForm) error {
	return showAccessForm(c, form, "Project", "project-settings")
}

func saveCalendar(c *Call, form *web.AccessForm) error {
	weekStart, known := map[string]time.Weekday{"monday": time.Monday, "sunday": time.Sunday}[form.Get("week_start")]
	if !known {
		return Refuse(http.StatusBadRequest, "Weeks begin on Monday or on Sunday.")
	}
	zone := strings.TrimSpace(form.Get("timezone"))
	if store.CheckTimezone(zone) != nil {
		return Refuse(http.StatusBadRequest, "%s is not a time zone. Use a name such as UTC or Asia/Shanghai.", zone)
	}
	if err := c.Project.SetWeekStart(c.Ctx(), weekStart); err != nil {
		return err
	}
	if err := rebuild.InTimezone(detachedContext(c), c.Project, zone); err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/project?done=saved")
}

func savePageParameters(c *Call, form *web.AccessForm) error {
	names, err := store.ParsePageParameters(form.Get("page_parameters"))
	if err != nil {
		return Refuse(http.StatusBadRequest, "Name up to 20 query parameters, without ?, &, = or #.")
	}
	if err := c.Project.SetPageParameters(c.Ctx(), names); err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/project?done=saved")
}

func deleteProject(keys *readKeys) formHandler {
	return func(c *Call, form *web.AccessForm) error {
		if strings.TrimSpace(form.Get("name")) != c.Project.Name {
			return Refuse(http.StatusBadRequest, "Type the project's name, %s, to delete it.", c.Project.Name)
		}
		if err := c.Project.Delete(detachedContext(c)); err != nil {
			return err
		}
		keys.forget()
		return c.SeeOther("/")
	}
}
