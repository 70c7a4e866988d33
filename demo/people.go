package demo

import (
	"context"
	"errors"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/segments"
)

var eventNames = catalog.EventNames{
	"page_view":           {Label: "Viewed a page"},
	"impression":          {Label: "Was shown a product"},
	"$experiment_started": {Label: "Joined an experiment"},
	"install":             {Label: "Installed the app"},
	"sign_up":             {Label: "Signed up"},
	"app_start":           {Label: "Opened the app"},
	"view_item":           {Label: "Viewed a product"},
	"cart_add":            {Label: "Added to cart"},
	"favor_add":           {Label: "Added to favourites"},
	"get_coupon":          {Label: "Took a coupon"},
	"share":               {Label: "Shared a product"},
	"error":               {Label: "Met an error"},
	"checkout":            {Label: "Began checkout", Description: "The checkout page opened with at least one product in the cart."},
	"purchase":            {Label: "Purchased", Description: "An order was placed. Its value is the order's total."},
}

var savedSegments = map[string]segments.Rule{
	"Repeat buyers": {Actions: []segments.Action{{Event: "purchase", Times: 2, Days: 90}}},
	"Abandoned carts": {Actions: []segments.Action{
		{Event: "cart_add", Times: 2, Days: 30}, {Not: true, Event: "purchase", Times: 1, Days: 30},
	}},
}

// describePeople names the main events and adds two segments. It is safe to repeat.
func describePeople(ctx context.Context, project *store.Project) error {
	for event, name := range eventNames {
		if err := project.EventNames().Set(ctx, event, name); err != nil {
			return err
		}
	}
	for name, rule := range savedSegments {
		if _, err := segments.Of(project).Create(ctx, name, &rule, nil); err != nil && !errors.Is(err, catalog.ErrExists) {
			return err
		}
	}
	return nil
}
