package server

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"

	"footfall/etl/shop"
	"footfall/store"
	"footfall/web"
)

func readShopStatus(c *Call) (web.ShopStatus, error) {
	before, _ := strconv.ParseUint(c.Query("shop_before"), 10, 64)
	return c.Page().NewShopStatus(c.Ctx(), cmp.Or(before, math.MaxUint64), c.Now())
}

func undoShopLoad(c *Call) (string, error) {
	number, _ := strconv.ParseUint(c.Param("number"), 10, 64)
	found, err := shop.Unload(c.Ctx(), c.Project, number)
	if err == nil && !found {
		err = Refuse(http.StatusNotFound, "There is no such load. It may have been undone already.")
	}
	return "/data", err
}

func showOrderSettings(c *Call) error {
	state, err := c.Project.Shop(c.Ctx())
	if err != nil {
		return err
	}
	settings, err := c.Page().NewOrderSettings(c.Ctx(), state)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Order settings", "order-settings", settings)
}

var currencyCode = regexp.MustCompile(`^([A-Z]{3})?$`)

func saveOrderSettings(c *Call) (string, error) {
	currency := strings.ToUpper(strings.TrimSpace(c.PostForm("currency")))
	if !currencyCode.MatchString(currency) {
		return "", Refuse(http.StatusBadRequest, "A currency is a code of three letters, such as USD.")
	}
	return "/orders", shop.Change(c.Ctx(), c.Project, func(state *store.Shop) {
		if state.Currency = currency; state.FromEvents() { // the form lists no events beside order tables
			state.OrderEvents = c.PostFormArray("event")
		}
	})
}

// isShopUpload reports whether a dropped file was found to hold business tables, and not then said to hold events.
func isShopUpload(c *Call) bool { return c.Query("as") == "shop" }

// newShopUpload reads the options that a table shares with a file of events.
func newShopUpload(c *Call, path string) web.ShopUpload {
	read := uploadOptions(c.Request.Form)
	return web.ShopUpload{
		Name: read.Name, Tables: shop.TablesIn(path, read.Name),
		Address: c.Page().ProjectURL("/data/uploads/" + c.Param("upload")),
		Options: shop.Options{
			Name: read.Name, Encoding: read.Input.Encoding, DateOrder: read.Format.DateOrder,
			Decimal: read.Format.Decimal,
		},
	}
}

func previewShopUpload(c *Call, path string) error {
	if err := c.Request.ParseForm(); err != nil {
		return Refuse(http.StatusBadRequest, "The form is malformed: %v.", err)
	}
	upload := newShopUpload(c, path)
	return showShopUpload(c, upload, shop.CheckFile(path, upload.Options))
}

func showShopUpload(c *Call, upload web.ShopUpload, problem error) error {
	if problem != nil {
		upload.Problem = web.ExplainUpload(c.Page(), problem)
	}
	state, err := c.Project.Shop(c.Ctx())
	if err != nil {
		return err
	}
	bringsOrders := !store.Shop{Loaded: upload.Tables}.FromEvents()
	upload.SetsEventsAside = bringsOrders && state.BuyerIDs() == store.ByAccountOrUser
	return c.Show(http.StatusOK, "Check the file", "shop-upload", upload)
}

func (h uploadHandlers) loadShop(c *Call) error {
	path, err := h.find(c)
	if err != nil {
		return err
	}
	if err := c.Request.ParseForm(); err != nil {
		return Refuse(http.StatusBadRequest, "The form is malformed: %v.", err)
	}
	upload := newShopUpload(c, path)
	if upload.Tables == nil {
		return Refuse(http.StatusBadRequest, "The file is not named after a shop's table.")
	}
	// Closing the page must not leave half a file in the reports.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Ctx()), uploadLife)
	defer cancel()
	summary, err := shop.Load(ctx, c.Project, path, upload.Options)
	if err = cmp.Or(err, summary.Failure()); err == nil {
		os.Remove(path)
	}
	upload.Summary = &summary
	return showShopUpload(c, upload, err)
}
