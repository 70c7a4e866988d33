// Package views gives each report what its page has beyond the plain one: figures, charts and tables of its own.
package views

import (
	"footfall/web"
)

// All is the one list of views, by the name of their report.
func All() web.Views {
	return web.Views{
		"active":     active(),
		"retention":  retention(),
		"cube":       cube(),
		"lifecycle":  lifecycle(),
		"why":        why(),
		"stickiness": stickiness(),
		"people":     people(),
		"timeline":   timeline(),
		"users":      users(),

		"trends":      trends(),
		"funnel":      funnel(),
		"paths":       paths(),
		"visits":      visits(),
		"pages":       pages(),
		"hourly":      hourly(),
		"upgrades":    upgrades(),
		"favorites":   favorites(),
		"errors":      eventCounts("This report counts events called error."),
		"impressions": eventCounts("This report counts events called impression."),
		"rows":        rowLists(),

		"orders":      orders(),
		"order-flow":  orderFlow(),
		"products":    products(),
		"repurchase":  repurchase(),
		"shop-funnel": shopFunnel(),
		"customers":   customers(),
		"revenue":     revenue(),
		"coupons":     coupons(),
		"activities":  activities(),
		"summary":     summary(),
	}
}
