package server

import (
	"net/http"

	"footfall/store/catalog"
	"footfall/web"
)

func showSetup(c *Call) error { return showSetupWithKey(c, "") }

func showSetupWithKey(c *Call, key string) error {
	return c.Show(http.StatusOK, "Live events", "setup", web.NewSetup(c.Page(), key))
}

func createWriteKey(c *Call) error {
	key, err := c.Project.Keys().Create(c.Ctx(), catalog.WriteScope, "set-up page")
	if err != nil {
		return err
	}
	return showSetupWithKey(c, key)
}

func (h *collectHandlers) showArrivals(c *Call) error {
	arrivals := h.collector.Arrivals(c.Project.Name)
	for i := range arrivals {
		arrivals[i].Received = arrivals[i].Received.In(c.Project.Location)
	}
	return c.Fragment("arrivals", arrivals)
}
