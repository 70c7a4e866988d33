package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/rebuild"
	"footfall/web"
)

func init() {
	const path = "/p/:project/settings/project"
	web.AddSettingsTab(web.SettingsTab{Title: "Project", Path: "/settings/project", Position: 90})
	Register(
		Route{Method: http.MethodGet, Path: path, Access: ProjectAdmin, Handle: blank(showProjectSettings)},
		Route{Method: http.MethodPost, Path: path, Access: ProjectAdmin, Handle: submitted(saveCalendar, showProjectSettings)},
		Route{Method: http.MethodPost, Path: path + "/delete", Access: ProjectAdmin, Handle: submitted(deleteProject, showProjectSettings)},
	)
}

// lasting lets a long change go on when the caller, or a proxy, stops waiting.
func (c *Call) lasting() context.Context { return context.WithoutCancel(c.Ctx()) }

func showProjectSettings(c *Call, form *web.AccessForm) error {
	return c.showAccessForm(form, "Project", "project-settings")
}

func saveCalendar(c *Call, form *web.AccessForm) error {
	weekStart, known := map[string]time.Weekday{"monday": time.Monday, "sunday": time.Sunday}[form.Get("week_start")]
	if !known {
		return Refuse(http.StatusBadRequest, "Weeks begin on Monday or on Sunday.")
	}
	if err := c.Project.SetWeekStart(c.Ctx(), weekStart); err != nil {
		return err
	}
	zone := strings.TrimSpace(form.Get("timezone"))
	if err := rebuild.InTimezone(c.lasting(), c.Project, zone); errors.Is(err, store.ErrTimezone) {
		return Refuse(http.StatusBadRequest, "%s is not a time zone. Use a name such as UTC or Asia/Shanghai.", zone)
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/settings/project?done=saved")
}

func deleteProject(c *Call, form *web.AccessForm) error {
	if strings.TrimSpace(form.Get("name")) != c.Project.Name {
		return Refuse(http.StatusBadRequest, "Type the project's name, %s, to delete it.", c.Project.Name)
	}
	if err := c.Project.Delete(c.lasting()); err != nil {
		return err
	}
	c.Server.forgetKeys()
	return c.SeeOther("/")
}
