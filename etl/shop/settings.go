package shop

import (
	"context"
	"slices"
	"strings"

	"footfall/etl/format"
	"footfall/store"
)

// usualOrders names the events that are orders with no set-up, and whose properties have the usual meanings.
func usualOrders(shop store.Shop) []string {
	names := slices.Concat(purchaseEvents, []string{"revenue_amount", "$transaction", "$ae_iap"})
	for _, name := range revenueNames(shop, format.Amplitude, nil) {
		if !hasName(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// OrderEvents returns the names of the events that are orders in a project without order tables.
func OrderEvents(shop store.Shop) []string {
	if len(shop.OrderEvents) > 0 {
		return shop.OrderEvents
	}
	return usualOrders(shop)
}

// SetOrderEvents chooses the events that are orders, or without names the usual ones, and builds the facts again.
func SetOrderEvents(ctx context.Context, project *store.Project, names []string) error {
	return Change(ctx, project, func(shop *store.Shop) { shop.OrderEvents = names })
}

// Change edits the shop's settings, and brings the facts in line with them.
func Change(ctx context.Context, project *store.Project, edit func(*store.Shop)) error {
	return locked(ctx, project, func(ctx context.Context) error {
		shop, err := project.Shop(ctx)
		if err != nil {
			return err
		}
		currency := shop.Currency
		if edit(&shop); shop.Currency != currency && shop.FromEvents() {
			if err := markAllDue(ctx, project.DB); err != nil {
				return err
			}
		}
		if err := project.SaveShop(ctx, shop); err != nil {
			return err
		}
		return derive(ctx, project)
	})
}

// UnseenEvents returns those of some names that no event of the project has, in any letter case.
func UnseenEvents(ctx context.Context, project *store.Project, names []string) ([]string, error) {
	var seen []string
	err := project.DB.Scan(ctx,
		"SELECT groupUniqArray(toString(lowerUTF8(event))) FROM events WHERE "+isNamedSQL(names), nil, &seen)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(seen, strings.ToLower(name))
	}), err
}
