// Package attribution holds the report that credits conversions to the campaigns, or other values, that came before.
package attribution

import (
	"context"
	"net/url"
	"slices"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// Models lists the ways to share out a conversion, and AllModels sets them side by side.
var Models = []string{"first", "last", "linear"}

// AllModels is the choice of model that gives each measure a column for every model.
const AllModels = "all"

// The places in Models.
const (
	first = iota
	last
	linear
	modelCount
)

// Report credits conversions and their value.
var Report = report.Report{
	Name: "attribution", Title: "Attribution",
	Summary: "Which campaigns, or other values, users met before they converted, and what that was worth.",
	Params: slices.Concat(report.RangeParams, []report.Param{
		report.FilterBy,
		{Name: "event", Label: "Goal", Kind: report.EventParam,
			Help: "The event that is a conversion. By default orders, or else the event that most often has a value."},
		{Name: "orders", Label: "Orders", Kind: report.ChoiceParam, Default: "all", Choices: []string{"all", "kept"},
			Help: "kept leaves out the orders that are now cancelled or refunded. It has no bearing on an event."},
		{Name: "by", Label: "Credit to", Kind: report.FieldsParam, Max: 1,
			Help: "The field whose values are the touches. By default the campaign, or else the channel."},
		{
			Name: "model", Label: "Model", Kind: report.ChoiceParam, Default: "last",
			Choices: append([]string{AllModels}, Models...),
			Help:    "Credit goes to the first touch, to the last, or to each in equal parts. all sets these side by side.",
		},
		{Name: "lookback", Label: "Lookback", Kind: report.DurationParam, Default: "30d",
			Help: "How long before a conversion a touch still counts."},
		{Name: "cost", Label: "Cost", Kind: report.FieldParam,
			Help: "A lookup column with each value's cost, or none. By default one that is called cost or spend."},
		{Name: "currency", Label: "Currency", Kind: report.TextParam, Help: "Keep only the conversions in this currency."},
	}),
	Choose: choose, Run: run,
	People: report.People{
		Counts: map[string]string{
			"conversions": "Converted", "conversions_first": "Converted, by first touch",
			"conversions_last": "Converted, by last touch", "conversions_linear": "Converted, by any touch",
		},
		Find: people,
	},
}

// campaignProperties are what tools call a campaign, the most usual first.
var campaignProperties = []string{"utm_campaign", "campaign", "utm_source"}

// recentDays is how far back the usual conversion is looked for.
const recentDays = 90

// choose fills in the conversion, the field and the cost that a request leaves open.
func choose(ctx context.Context, p *plan.Plan, values url.Values) error {
	if !values.Has("event") && !p.Extent.HasOrders {
		if event, err := p.Days(max(p.Horizon-recentDays, 0), p.Horizon).CommonestValuedEvent(ctx); err != nil {
			return err
		} else if event != "" {
			values.Set("event", query.Escape(event))
		}
	}
	if !values.Has("by") {
		field, err := usualField(ctx, p)
		if err != nil {
			return err
		}
		values.Set("by", field)
	}
	if values.Has("cost") || p.Project.TotalsOnly() { // strangers see costs only where a member has named them
		return nil
	}
	cost, err := usualCost(ctx, p, query.Unescape(values.Get("by")))
	if cost != "" {
		values.Set("cost", query.Escape(cost))
	}
	return err
}

func usualField(ctx context.Context, p *plan.Plan) (string, error) {
	for _, name := range campaignProperties {
		if has, err := p.HasProperty(ctx, name); has || err != nil {
			return query.PropertyPrefix + name, err
		}
	}
	return "channel", nil
}

func run(ctx context.Context, q *report.Query) (*report.Table, error) {
	j, err := readJourneys(ctx, q)
	if err != nil {
		return nil, err
	}
	costs, err := readCosts(ctx, q)
	if err != nil {
		return nil, err
	}
	rows, err := j.credit(ctx)
	if err != nil {
		return nil, err
	}
	return tableOf(q, j, rows, costs), nil
}
