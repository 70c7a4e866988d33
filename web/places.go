package web

// Place is an entry of the menu. It opens the first of its tabs that the reader may see.
type Place struct {
	// Title is in English.
	Title, Icon string
	// BeginsGroup sets the place apart from the one above it.
	BeginsGroup bool
	Tabs        []Tab
}

// Tab is one page of a place.
type Tab struct {
	// Path lies within the project, such as "/data". Title is in English, and a report's page needs none.
	Path, Title string
	// Unlisted pages are reached by links and the search, and show as a tab only while they are open.
	Unlisted bool
}

// Places is the menu. A report or another page joins it, and the search, with one line here.
var Places = []Place{
	{Title: "Overview", Icon: "overview", Tabs: []Tab{
		{Path: "", Title: "Overview"},
		{Path: "/active"},
		{Path: "/hourly"},
		{Path: "/cube"},
		{Path: "/upgrades"},
	}},
	{Title: "Dashboards", Icon: "dashboard", Tabs: []Tab{
		{Path: "/dashboards", Title: "Dashboards"},
		{Path: "/saved", Title: "Saved reports"},
		{Path: "/alerts", Title: "Alerts"},
		{Path: "/notes", Title: "Notes"},
	}},
	{Title: "Trends", Icon: "trends", BeginsGroup: true, Tabs: []Tab{
		{Path: "/trends"},
		{Path: "/why"},
	}},
	{Title: "Funnels and paths", Icon: "funnel", Tabs: []Tab{
		{Path: "/funnel"},
		{Path: "/paths"},
	}},
	{Title: "Retention", Icon: "retention", Tabs: []Tab{
		{Path: "/retention"},
		{Path: "/lifecycle"},
		{Path: "/stickiness"},
	}},
	{Title: "Web and app", Icon: "pages", Tabs: []Tab{
		{Path: "/visits"},
		{Path: "/pages"},
		{Path: "/errors"},
		{Path: "/impressions"},
		{Path: "/favorites"},
	}},
	{Title: "Commerce", Icon: "orders", Tabs: []Tab{
		{Path: "/orders"},
		{Path: "/products"},
		{Path: "/customers"},
		{Path: "/revenue"},
		{Path: "/repurchase"},
		{Path: "/shop-funnel"},
		{Path: "/order-flow"},
		{Path: "/coupons"},
		{Path: "/activities"},
		{Path: "/summary"},
	}},
	{Title: "People", Icon: "people", Tabs: []Tab{
		{Path: "/people"},
		{Path: "/segments", Title: "Segments"},
		{Path: "/users", Unlisted: true},
	}},
	{Title: "Live events", Icon: "live", BeginsGroup: true, Tabs: []Tab{
		{Path: "/setup", Title: "Live events"},
	}},
	{Title: "Data", Icon: "upload", Tabs: []Tab{
		{Path: "/data", Title: "Data"},
		{Path: "/event-names", Title: "Event names"},
		{Path: "/properties", Title: "Properties"},
		{Path: "/rows"},
		{Path: "/api", Title: "API reference"},
		{Path: "/order-settings", Title: "Order settings", Unlisted: true},
	}},
	{Title: "Settings", Icon: "settings", Tabs: []Tab{
		{Path: "/settings", Title: "Members"},
		{Path: "/settings/keys", Title: "API keys"},
		{Path: "/settings/privacy", Title: "Privacy"},
		{Path: "/settings/project", Title: "Project"},
	}},
}
