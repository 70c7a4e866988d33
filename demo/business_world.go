package demo

import "strconv"

type industry struct {
	name string
	// employees is about the usual size, and pays the chance that a team with a returning member subscribes.
	employees, pays float64
}

var industries = []weighted[industry]{
	{industry{"Software", 90, 0.75}, 30}, {industry{"Agencies", 25, 0.6}, 25}, {industry{"Retail", 120, 0.4}, 18},
	{industry{"Education", 60, 0.25}, 15}, {industry{"Manufacturing", 260, 0.5}, 12},
}

var (
	firstTouches = []weighted[string]{
		{"founders-podcast", 42}, {"search-ads", 30}, {"planning-webinar", 10}, {"retargeting", 3}, {"", 15},
	}
	lastTouches  = []weighted[string]{{"trial-reminder", 55}, {"retargeting", 37}, {"search-ads", 8}}
	roles        = []weighted[string]{{"editor", 60}, {"manager", 25}, {"finance", 15}}
	inviteCounts = []weighted[int]{{0, 35}, {1, 20}, {2, 17}, {3, 14}, {4, 9}, {5, 5}}
	chores       = []weighted[string]{
		{"task_created", 38}, {"task_completed", 28}, {"comment_added", 22}, {"file_attached", 8},
		{"report_exported", 4},
	}
	labelSets = []weighted[[]string]{
		{[]string{"feature"}, 30}, {[]string{"bug"}, 25}, {[]string{"bug", "urgent"}, 15},
		{[]string{"design", "feature"}, 20}, {[]string{"research"}, 10},
	}
)

type pricePlan struct {
	name, tier, support string
	seatPrice           int
}

var pricePlans = []pricePlan{
	{"trial", "Free", "Community", 0}, {"starter", "Self-serve", "E-mail", 12},
	{"team", "Self-serve", "E-mail", 24}, {"business", "Sales-led", "Dedicated", 45},
}

func planFor(employees int) pricePlan {
	switch {
	case employees < 25:
		return pricePlans[1]
	case employees < 150:
		return pricePlans[2]
	}
	return pricePlans[3]
}

func planTable() [][]string {
	rows := [][]string{{"plan", "tier", "support", "seat_price"}}
	for _, p := range pricePlans {
		rows = append(rows, []string{p.name, p.tier, p.support, strconv.Itoa(p.seatPrice)})
	}
	return rows
}

var campaignTable = [][]string{
	{"campaign", "owner", "medium", "cost"},
	{"founders-podcast", "Brand", "audio", "9000"},
	{"search-ads", "Growth", "search", "14000"},
	{"planning-webinar", "Content", "event", "3500"},
	{"retargeting", "Growth", "display", "6000"},
	{"trial-reminder", "Lifecycle", "email", "400"},
}
