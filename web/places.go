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
	// Keywords are other words for the page, which the search knows.
	Keywords string
	// Unlisted pages are reached by links and the search, and show as a tab only while they are open.
	Unlisted bool
}

// Places is the menu. A report or another page joins it, and the search, with one line here.
var Places = []Place{
	{Title: "Overview", Icon: "overview", Tabs: []Tab{
		{Path: "", Title: "Overview"},
		{Path: "/active", Keywords: "DAU WAU MAU 日活 周活 月活"},
		{Path: "/hourly"},
		{Path: "/cube", Keywords: "pivot 透视"},
		{Path: "/upgrades"},
	}},
	{Title: "Dashboards", Icon: "dashboard", Tabs: []Tab{
		{Path: "/dashboards", Title: "Dashboards"},
		{Path: "/saved", Title: "Saved reports"},
		{Path: "/alerts", Title: "Alerts"},
		{Path: "/digests", Title: "Digests", Keywords: "subscriptions scheduled reports email 日报 周报 订阅"},
		{Path: "/notes", Title: "Notes", Keywords: "annotations"},
	}},
	{Title: "Trends", Icon: "trends", BeginsGroup: true, Tabs: []Tab{
		{Path: "/trends", Keywords: "insights segmentation formula metric histogram pivot map 事件分析 公式 直方图"},
		{Path: "/why", Keywords: "root cause 归因"},
		{Path: "/experiment", Keywords: "A/B test feature flag variant lift AB 测试"},
	}},
	{Title: "Funnels and paths", Icon: "funnel", Tabs: []Tab{
		{Path: "/funnel", Keywords: "conversion 转化"},
		{Path: "/drop-off", Keywords: "conversion drivers correlation 流失原因", Unlisted: true},
		{Path: "/paths", Keywords: "flows journeys sankey"},
		{Path: "/attribution", Keywords: "campaigns UTM first last touch ROAS marketing 投放"},
	}},
	{Title: "Retention", Icon: "retention", Tabs: []Tab{
		{Path: "/retention", Keywords: "cohorts churn"},
		{Path: "/lifecycle", Keywords: "churn resurrected 流失"},
		{Path: "/stickiness"},
		{Path: "/drivers", Keywords: "aha moment activation correlation compass"},
	}},
	{Title: "Web and app", Icon: "pages", Tabs: []Tab{
		{Path: "/visits", Keywords: "sessions bounce rate traffic"},
		{Path: "/pages"},
		{Path: "/errors"},
		{Path: "/impressions"},
		{Path: "/favorites"},
	}},
	{Title: "Commerce", Icon: "orders", Tabs: []Tab{
		{Path: "/orders"},
		{Path: "/products"},
		{Path: "/customers"},
		{Path: "/revenue", Keywords: "LTV ARPU"},
		{Path: "/repurchase"},
		{Path: "/shop-funnel"},
		{Path: "/order-flow"},
		{Path: "/coupons"},
		{Path: "/activities"},
		{Path: "/summary"},
	}},
	{Title: "People", Icon: "people", Tabs: []Tab{
		{Path: "/people", Keywords: "users persons profiles"},
		{Path: "/segments", Title: "Segments", Keywords: "cohorts audiences"},
		{Path: "/users", Unlisted: true},
	}},
	{Title: "Live events", Icon: "live", BeginsGroup: true, Tabs: []Tab{
		{Path: "/setup", Title: "Live events", Keywords: "SDK script tracking realtime 埋点"},
	}},
	{Title: "Data", Icon: "upload", Tabs: []Tab{
		{Path: "/data", Title: "Data", Keywords: "import upload load 导入 上传"},
		{Path: "/dictionary", Title: "Dictionary", Keywords: "event names properties lexicon custom saved computed"},
		{Path: "/lookups", Title: "Lookup tables", Keywords: "join enrich dimension groups 维度表 字典表"},
		{Path: "/rows", Keywords: "export"},
		{Path: "/api", Title: "API reference"},
		{Path: "/order-settings", Title: "Order settings", Unlisted: true},
	}},
	{Title: "Settings", Icon: "settings", Tabs: []Tab{
		{Path: "/settings", Title: "Members", Keywords: "invite team 邀请"},
		{Path: "/settings/keys", Title: "API keys"},
		{Path: "/settings/channels", Title: "Chat and mail", Keywords: "webhook Slack Teams Discord 飞书 钉钉 企业微信"},
		{Path: "/settings/privacy", Title: "Privacy", Keywords: "GDPR erase delete"},
		{Path: "/settings/units", Title: "Count by", Keywords: "units groups companies accounts workspaces B2B"},
		{Path: "/settings/project", Title: "Project"},
	}},
}
