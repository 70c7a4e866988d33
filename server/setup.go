package server

import (
	"net/http"

	"footfall/store/catalog"
	"footfall/web"
)

func showSetup(c *Call) error {
	_, key := takeRevealed(c)
	return c.Show(http.StatusOK, "Live events", "setup", web.NewSetup(c.Page(), key))
}

func createWriteKey(c *Call) error {
	key, err := c.Project.Keys().Create(c.Ctx(), catalog.WriteScope, "set-up page")
	if err != nil {
		return err
	}
	return reveal(c, "/p/"+c.Project.Name+"/setup", "", key)
}

func (h *collectHandlers) showArrivals(c *Call) error {
	arrivals, err := h.collector.Arrivals(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	return c.Fragment("arrivals", web.Arrivals{Page: c.Page(), List: arrivals})
}
