package server

import (
	"net/http"

	"footfall/alert"
	"footfall/channel"
	"footfall/store/dictionary"
	"footfall/web"
)

func listAlerts(c *Call) error {
	board, err := alert.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	channels, err := channel.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	names, err := c.Project.EventNames().All(c.Ctx())
	if err != nil {
		return err
	}
	defined, err := dictionary.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	page := web.Alerts{Page: c.Page(), Board: board, EventNames: names, Metrics: defined.Metrics, Channels: channels}
	return c.Show(http.StatusOK, "Alerts", "alerts", page)
}

func pauseAlert(c *Call) (string, error) {
	return "/alerts", alert.Pause(c.Ctx(), c.Project, c.Param("alert"), c.PostForm("paused") == "true")
}

func deleteAlert(c *Call) (string, error) {
	return "/alerts", alert.Delete(c.Ctx(), c.Project, c.Param("alert"))
}
