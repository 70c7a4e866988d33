package server

import (
	"net/http"

	"footfall/store/catalog"
	"footfall/web"
)

func init() {
	const path = "/p/:project/setup"
	Register(
		Route{Method: http.MethodGet, Path: path, Access: Editor, Handle: func(c *Call) error { return showSetup(c, "") }},
		Route{Method: http.MethodPost, Path: path, Access: ProjectAdmin, Handle: createWriteKey},
		Route{Method: http.MethodGet, Path: path + "/arrivals", Access: Editor, Handle: showArrivals},
	)
}

func showSetup(c *Call, key string) error {
	return c.Show(http.StatusOK, "Live events", "setup", web.NewSetup(c.Page(), key))
}

func createWriteKey(c *Call) error {
	key, err := c.Project.Keys().Create(c.Ctx(), catalog.WriteScope, "set-up page")
	if err != nil {
		return err
	}
	return showSetup(c, key)
}

func showArrivals(c *Call) error {
	arrivals := c.Server.Collector().Arrivals(c.Project.Name)
	for i := range arrivals {
		arrivals[i].Received = arrivals[i].Received.In(c.Project.Location)
	}
	return c.Fragment("arrivals", arrivals)
}
