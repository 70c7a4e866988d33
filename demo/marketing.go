package demo

import (
	"context"

	"footfall/query"
	"footfall/store"
	"footfall/store/lookup"
	"footfall/workspace"
)

// The shop's campaigns and its experiment draw on simulation.aside, so that they change no visit and no order.
const (
	// For the last shareTestDays, half of the users see a larger button, with which more of them share a product.
	shareTest      = "share-button"
	shareTestDays  = 28
	sharesByButton = 0.02

	campaignField = query.PropertyPrefix + "utm_campaign"
)

// firstCampaigns bring a channel's new users, and laterCampaigns bring users back.
var (
	firstCampaigns = map[string]string{
		"paid_search": "gear-search", "social_ads": "trail-stories", "referral": "refer-a-friend",
		campaignChannel.name: "trail-days-video",
	}
	laterCampaigns = []weighted[string]{{"", 60}, {"weekly-letter", 24}, {"retargeting", 16}}
)

var campaignCosts = [][]string{
	{"campaign", "medium", "cost"},
	{"gear-search", "search", "21000"}, {"trail-stories", "social", "16000"}, {"refer-a-friend", "referral", "6000"},
	{"trail-days-video", "video", "12000"}, {"weekly-letter", "email", "4500"}, {"retargeting", "display", "28000"},
}

func (v *visit) chooseCampaign(isFirst bool) {
	if v.campaign = firstCampaigns[v.user.channel.name]; !isFirst {
		v.campaign = draw(v.aside, laterCampaigns)
	}
}

// showShareButton exposes a user to the experiment, as Mixpanel's SDK reports it.
func (v *visit) showShareButton() {
	if v.day < Days-shareTestDays {
		return
	}
	if v.user.variant == "" {
		v.user.variant = []string{"control", "large"}[v.aside.IntN(2)]
		v.log(event{Event: "$experiment_started", Experiment: shareTest, Variant: v.user.variant})
	}
	if v.user.variant == "large" && v.aside.Float64() < sharesByButton {
		v.log(event{Event: "share", Item: v.product.name, Value: 3})
	}
}

var decisionTiles = []workspace.Tile{
	{
		Name: "A larger share button", Report: "experiment", Width: workspace.Full,
		Query: "experiment=" + shareTest + "&event=share&measure=users&event2=purchase&measure2=users",
	},
	{
		Name: "Orders by campaign", Report: "attribution", Width: workspace.Full,
		Query: "days=90&model=all&orders=kept",
	},
	{Name: "Who leaves the checkout", Report: "drop-off", Width: workspace.Full, Query: checkoutSteps + "&after=3"},
}

func addDecisions(ctx context.Context, project *store.Project) error {
	if _, err := lookup.ReplaceRows(ctx, project, "campaign", campaignField, campaignCosts); err != nil {
		return err
	}
	return workspace.AddDashboard(ctx, project, "What to do next", decisionTiles...)
}
