package server

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"footfall/etl"
	"footfall/store/catalog"
	"footfall/web"
)

func showData(c *Call) error {
	status, err := etl.ReadStatus(c.Ctx(), c.Project, c.Now().In(c.Project.Location))
	if err != nil {
		return err
	}
	var watched []string
	for _, source := range c.Store.Config.Sources {
		if etl.ProjectOf(source) == c.Project.Name {
			watched = append(watched, source.Path)
		}
	}
	page := web.NewDataPage(c.Page(), status, watched)
	if page.Shop, err = readShopStatus(c); err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Data", "data", page)
}

// listedAtOnce is how many loads or rejected lines a page shows.
const listedAtOnce = 100

func listLoads(c *Call) error {
	before, err := strconv.ParseUint(c.Query("before"), 10, 64)
	if err != nil {
		before = math.MaxUint64
	}
	loads, err := etl.LoadsBefore(c.Ctx(), c.Project, before, listedAtOnce+1)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Loads", "data-loads", web.NewLoadsPage(c.Page(), loads, listedAtOnce))
}

func undoLoad(c *Call) error {
	number, _ := strconv.ParseUint(c.Param("number"), 10, 64)
	if _, err := etl.Unload(c.Ctx(), c.Project, number); errors.Is(err, catalog.ErrNotFound) {
		return Refuse(http.StatusNotFound, "There is no such load. It may have been undone already.")
	} else if err != nil {
		return err
	}
	return c.SeeOther("/p/" + c.Project.Name + "/data")
}
