package web

import (
	"context"
	"slices"
	"strings"
	"time"

	"footfall/etl/shop"
	"footfall/report"
	"footfall/store"
)

// OrderSource says what a project's orders are made from.
type OrderSource struct {
	*Page
	Shop store.Shop
}

// NewOrderSource describes the page's project.
func (p *Page) NewOrderSource(state store.Shop) OrderSource { return OrderSource{p, state} }

// OrderEvents names the events that are orders.
func (s OrderSource) OrderEvents() string { return strings.Join(shop.OrderEvents(s.Shop), ", ") }

// Currency is that of all amounts, or "" if it is unknown or they have several.
func (s OrderSource) Currency() string {
	switch len(s.Shop.Currencies) {
	case 0:
		return s.Shop.Currency
	case 1:
		return s.Shop.Currencies[0]
	}
	return ""
}

// OrderSettings is the form that chooses the order events and the currency.
type OrderSettings struct {
	OrderSource
	Events []OrderEvent
}

// OrderEvent is an event that can be chosen as an order.
type OrderEvent struct {
	Entry
	Chosen bool
}

const mostOrderEvents = 1000

// orderWords mark the events that are listed first.
var orderWords = []string{"purchas", "order", "checkout", "buy", "bought", "book", "sale", "subscri", "paid", "pay"}

// NewOrderSettings lists the events only for those who may choose among them.
func (p *Page) NewOrderSettings(ctx context.Context, state store.Shop) (OrderSettings, error) {
	settings := OrderSettings{OrderSource: p.NewOrderSource(state)}
	if !p.CanEdit || !state.FromEvents() {
		return settings, nil
	}
	d, err := p.ReadDictionary(ctx)
	if err != nil {
		return settings, err
	}
	stored, err := report.StoredEvents(ctx, d.request())
	var events []Entry
	for _, event := range stored[:min(len(stored), mostOrderEvents)] {
		events = append(events, d.eventEntry(event))
	}
	for _, name := range state.OrderEvents { // a chosen event stays chosen while it has no data
		if !slices.ContainsFunc(events, func(e Entry) bool { return strings.EqualFold(e.Name, name) }) {
			events = append(events, Entry{Name: name, Title: name})
		}
	}
	var others []OrderEvent
	for _, e := range events {
		name := strings.ToLower(e.Name)
		chosen := slices.ContainsFunc(shop.OrderEvents(state), func(o string) bool {
			return strings.EqualFold(o,
				name)
		})
		if chosen || slices.ContainsFunc(orderWords, func(word string) bool { return strings.Contains(name, word) }) {
			settings.Events = append(settings.Events, OrderEvent{e, chosen})
		} else {
			others = append(others, OrderEvent{Entry: e})
		}
	}
	settings.Events = append(settings.Events, others...)
	return settings, err
}

// ShopStatus is the part of the Data page about orders.
type ShopStatus struct {
	OrderSource
	Loads    []shop.LoadInfo
	Failures map[string]store.ShopFailure
	// Older is the number from which earlier loads are listed, and 0 if there are none.
	Older uint64
}

const shopLoadsPerPage = 20

// NewShopStatus lists the loads with a lower number than before.
func (p *Page) NewShopStatus(ctx context.Context, before uint64, now time.Time) (ShopStatus, error) {
	state, err := p.Project.Shop(ctx)
	if err != nil {
		return ShopStatus{}, err
	}
	status := ShopStatus{OrderSource: p.NewOrderSource(state), Failures: state.Failing(now)}
	status.Loads, err = shop.Loads(ctx, p.Project, before, shopLoadsPerPage+1)
	if len(status.Loads) > shopLoadsPerPage {
		status.Loads, status.Older = status.Loads[:shopLoadsPerPage], status.Loads[shopLoadsPerPage-1].Number
	}
	return status, err
}

// ShopUpload is a dropped file that is named after a business table, or a zip of such files.
type ShopUpload struct {
	Name, Problem string
	Tables        []string
	Options       shop.Options
	// SetsEventsAside warns that orders would no longer come from events.
	SetsEventsAside bool
	// Summary is set once a load has been tried.
	Summary *shop.Summary
	// Address is that of the upload, without a query.
	Address string
}
