// Package views gives each report what its page has beyond the plain one: figures, charts and tables of its own.
package views

import (
	"footfall/web"
)

// All is the one list of views, by the name of their report.
func All() web.Views {
	return web.Views{
		"active":     activeView(),
		"retention":  retentionView(),
		"cube":       cubeView(),
		"lifecycle":  lifecycleView(),
		"why":        whyView(),
		"stickiness": stickinessView(),
		"people":     peopleView(),
		"timeline":   timelineView(),
		"unit":       unitView(),
		"users":      usersView(),

		"trends":      trendsView(),
		"experiment":  experimentView(),
		"funnel":      funnelView(),
		"paths":       pathsView(),
		"visits":      visitsView(),
		"pages":       pagesView(),
		"hourly":      hourlyView(),
		"upgrades":    upgradesView(),
		"favorites":   favoritesView(),
		"errors":      eventCountsView("This report counts events called error."),
		"impressions": eventCountsView("This report counts events called impression."),
		"rows":        rowsView(),

		"drivers":     driversView(),
		"drop-off":    dropOffView(),
		"attribution": attributionView(),

		"orders":      ordersView(),
		"order-flow":  orderFlowView(),
		"products":    productsView(),
		"repurchase":  repurchaseView(),
		"shop-funnel": shopFunnelView(),
		"customers":   customersView(),
		"revenue":     revenueView(),
		"coupons":     couponsView(),
		"activities":  activitiesView(),
		"summary":     summaryView(),
	}
}
