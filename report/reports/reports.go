// Package reports lists every report.
package reports

import (
	"slices"

	"footfall/report"
	"footfall/report/attribution"
	"footfall/report/behaviour"
	"footfall/report/commerce"
	"footfall/report/drivers"
	"footfall/report/experiment"
	"footfall/report/funnel"
	"footfall/report/people"
	"footfall/report/rows"
	"footfall/report/trends"
	"footfall/report/users"
	"footfall/report/why"
)

var all = list()

// list has the reports in menu order.
func list() (all []*report.Report) {
	add := func(group report.Group, declared ...report.Report) {
		for _, r := range declared {
			all = append(all, r.Complete(group))
		}
	}
	everyone := people.Finder(func(name string) *report.Report { return find(all, name) })
	add(report.Users,
		users.Active.CountingUnits(), users.Retention.CountingUnits(), users.Cube.CountingUnits(),
		users.Lifecycle.CountingUnits(), why.Report.CountingUnits(), users.Stickiness.CountingUnits(),
		everyone.Report().CountingUnits().ListingPeople(), people.Timeline.ListingPeople(),
		people.UnitTimeline.ListingPeople(), users.List.ListingPeople())
	add(report.Behaviour,
		trends.Report.CountingUnits(), experiment.Report.CountingUnits(), funnel.Report.CountingUnits(),
		behaviour.Paths, behaviour.Visits, behaviour.Pages, behaviour.Hourly,
		behaviour.Upgrades, behaviour.Favorites.ListingPeople(), behaviour.Errors, behaviour.Impressions,
		rows.Report(append([]rows.Listing{rows.Events, rows.Sessions, behaviour.UpgradeRows},
			commerce.Listings()...)...).ListingPeople())
	add(report.Behaviour,
		drivers.Report.CountingUnits(), drivers.DropOff.CountingUnits(), attribution.Report.CountingUnits())
	add(report.Commerce,
		commerce.Orders, commerce.OrderFlow.ListingPeople(), commerce.Products, commerce.Repurchase,
		commerce.ShopFunnel, commerce.Customers.ListingPeople(), commerce.Revenue, commerce.Coupons,
		commerce.Activities, commerce.Summary.ListingPeople("user", "visitor"))
	return all
}

// All lists the reports in menu order.
func All() []*report.Report { return all }

// Find returns the report with a name, or nil.
func Find(name string) *report.Report { return find(all, name) }

func find(all []*report.Report, name string) *report.Report {
	if i := slices.IndexFunc(all, func(r *report.Report) bool { return r.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}
