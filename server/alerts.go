package server

import (
	"net/http"

	"footfall/alert"
	"footfall/store/dictionary"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
)

func listAlerts(c *Call) error {
	board, err := alert.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	host, err := alert.WebhookHost(c.Ctx(), c.Project)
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
	page := web.Alerts{Page: c.Page(), Board: board, EventNames: names, Metrics: defined.Metrics, HasWebhook: host != ""}
	if c.Caller.IsAdmin {
		page.WebhookHost = host
	}
	return c.Show(http.StatusOK, "Alerts", "alerts", page)
}

// testWebhook leaves the outcome in the history, which the page then shows.
func testWebhook(c *Call) (string, error) {
	return "/alerts", alert.Watcher{Describe: web.NewAlertWords(i18n.English, views.All()).Message}.SendTest(c.Ctx(),
		c.Project, c.Now())
}

func pauseAlert(c *Call) (string, error) {
	return "/alerts", alert.Pause(c.Ctx(), c.Project, c.Param("alert"), c.PostForm("paused") == "true")
}

func deleteAlert(c *Call) (string, error) {
	return "/alerts", alert.Delete(c.Ctx(), c.Project, c.Param("alert"))
}

func setWebhook(c *Call) (string, error) {
	return "/alerts", alert.SetWebhook(c.Ctx(), c.Project, c.PostForm("address"), c.Now())
}
