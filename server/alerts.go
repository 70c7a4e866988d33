package server

import (
	"net/http"

	"footfall/alert"
	"footfall/web"
)

func init() {
	Register(
		Route{Method: http.MethodGet, Path: "/p/:project/alerts", Access: Member, Handle: listAlerts},
		formRoute("/alerts/:alert/pause", Editor, func(c *Call) (string, error) {
			return "/alerts", alert.Pause(c.Ctx(), c.Project, c.Param("alert"), c.PostForm("paused") == "true")
		}),
		formRoute("/alerts/:alert/delete", Editor, func(c *Call) (string, error) {
			return "/alerts", alert.Delete(c.Ctx(), c.Project, c.Param("alert"))
		}),
		formRoute("/webhook", ProjectAdmin, func(c *Call) (string, error) {
			return "/alerts", alert.SetWebhook(c.Ctx(), c.Project, c.PostForm("address"))
		}),
		formRoute("/webhook/test", ProjectAdmin, testWebhook),
	)
}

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
	page := web.Alerts{Page: c.Page(), Board: board, EventNames: names, HasWebhook: host != ""}
	if c.Caller.IsAdmin {
		page.WebhookHost = host
	}
	return c.Show(http.StatusOK, "Alerts", "alerts", page)
}

// testWebhook leaves the outcome in the history, which the page then shows.
func testWebhook(c *Call) (string, error) {
	return "/alerts", alert.Watcher{Describe: web.English.AlertMessage}.SendTest(c.Ctx(), c.Project, c.Server.Now())
}
