package format

import (
	"cmp"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Umami reads the rows of its tables website_event, event_data and session_data. What it calls a session is a visitor,
// and what it calls a visit is a session.
var Umami = &Vendor{
	Name: "umami", normalise: normaliseUmami, prepare: readEventData,
	owns: func(item jsontree.Tree) bool {
		return hasKey(item, "created_at") && (hasKey(item, "website_id") && hasKey(item, "data_key") ||
			hasKey(item, "session_id") && hasKey(item, "url_path") && hasKey(item, "website_id", "visit_id"))
	},
}

// umamiProperties are the columns that stay properties.
var umamiProperties = strings.Fields(`hostname page_title device screen language tag
	utm_source utm_medium utm_campaign utm_term utm_content gclid fbclid msclkid ttclid li_fat_id twclid`)

// umamiNames has what user agents are taken for here, for Umami's names of browsers and systems.
var umamiNames = map[string]string{
	"chrome": "Chrome", "crios": "Chrome Mobile iOS", "chromium-webview": "Chrome Mobile WebView", "safari": "Safari",
	"ios": "Mobile Safari", "ios-webview": "Mobile Safari UI/WKWebView", "firefox": "Firefox", "fxios": "Firefox iOS",
	"edge": "Edge", "edge-chromium": "Edge", "opera": "Opera", "samsung": "Samsung Internet",
	"Mac OS": "mac os x", "Android OS": "android",
}

func normaliseUmami(c *call, item jsontree.Tree) error {
	c.setTime(item.Text("created_at"))
	c.User, c.Anonymous = item.Text("distinct_id"), item.Text("session_id")
	if key := item.Text("data_key"); key != "" {
		if item.Text("event_id") != "" || item.Text("website_event_id") != "" {
			return Skip("event data, which is read with website_event.csv")
		}
		c.Traits = append(c.Traits, schema.Prop{Name: key, Value: umamiValue(item.Text("string_value"), item.Text("number_value"))})
		return c.identify()
	}
	c.ID, c.Session, c.Name = item.Text("event_id"), item.Text("visit_id"), item.Text("event_name")
	switch item.Text("event_type") {
	case "", "1":
		fill(&c.Name, schema.PageView)
	case "3":
		fill(&c.Name, "link_click")
	case "4":
		fill(&c.Name, "pixel_view")
	case "5":
		return Skip("performance measurements")
	}
	c.read(selfDescribed, c.open(item.Get("event_data")), jsontree.Tree{{Text: c.parser.eventData[c.ID]}})
	for _, name := range umamiProperties {
		c.fillProp(name, item.Text(name))
	}
	path, fragment, _ := strings.Cut(cmp.Or(item.Text("url_path"), "/"), "#")
	c.URL = "https://" + item.Text("hostname") + path + "?" + item.Text("url_query") + "#" + fragment
	if from := item.Text("referrer_domain"); from != "" {
		c.Referrer = "https://" + from + item.Text("referrer_path")
	}
	browser, system := item.Text("browser"), item.Text("os")
	c.Browser, c.OS = cmp.Or(umamiNames[browser], browser), cmp.Or(umamiNames[system], system)
	if version, found := strings.CutPrefix(system, "Windows "); found {
		c.OS, c.OSVersion = "windows", version
	}
	c.Country, c.City = item.Text("country"), item.Text("city")
	c.Region = cmp.Or(item.Text("region"), item.Text("subdivision1"))
	return c.track()
}

// umamiValue is the value of a row of event_data or session_data. A number has four decimals there.
func umamiValue(text, number string) string {
	if strings.Contains(number, ".") {
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return cmp.Or(text, number)
}
