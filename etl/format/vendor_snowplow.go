package format

import (
	"cmp"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store"
	"footfall/store/schema"
)

// Snowplow reads enriched events: as its pipeline writes them, or as JSON and warehouses have them, where each kind of
// entity has a column.
var Snowplow = &Vendor{
	Name: "snowplow", normalise: normaliseSnowplow, bare: snowplowColumns,
	owns: func(item jsontree.Tree) bool {
		return hasKey(item, "collector_tstamp", "derived_tstamp") && hasKey(item, "event", "event_name") &&
			hasKey(item, "event_id", "domain_userid")
	},
}

// snowplowColumns has a dash for each column that is not read.
var snowplowColumns = strings.Fields(`app_id platform - collector_tstamp - event event_id - - - - -
	user_id user_ipaddress - domain_userid domain_sessionidx network_userid
	geo_country - geo_city - - - geo_region_name - - - -
	page_url page_title page_referrer - - - page_urlpath - - - - - - - - - - -
	mkt_medium mkt_source mkt_term mkt_content mkt_campaign
	contexts se_category se_action se_label se_property se_value unstruct_event
	tr_orderid tr_affiliation tr_total tr_tax tr_shipping - - - ti_orderid ti_sku ti_name ti_category ti_price ti_quantity
	- - - - useragent - br_family - - - br_lang - - - - - - - - - - - - - - os_family - - - - - - - - -
	tr_currency - - - ti_currency - - - - - - - - -
	- domain_sessionid derived_tstamp - event_name - - event_fingerprint -`)

// snowplowProperties pairs columns with the properties that they become.
var snowplowProperties = map[string]string{
	"app_id": "app_id", "page_title": "page_title", "br_lang": "language",
	"se_category": "se_category", "se_label": "se_label", "se_property": "se_property",
	"tr_orderid": "order_id", "tr_affiliation": "affiliation", "tr_tax": "tax", "tr_shipping": "shipping",
	"tr_currency": "currency", "ti_orderid": "order_id", "ti_name": "product_name", "ti_category": "category",
	"ti_currency": "currency",
}

var selfDescribed = propertyVocabulary(nil, nil)

func normaliseSnowplow(c *call, item jsontree.Tree) error {
	c.setTime(cmp.Or(item.Text("derived_tstamp"), item.Text("collector_tstamp")))
	c.User, c.Anonymous, c.Session = item.Text("user_id"), item.Text("domain_userid"), item.Text("domain_sessionid")
	c.NotNew = isAfterFirst(item.Text("domain_sessionidx"))
	readSnowplowEvent(c, item)
	for column := range item.All() {
		if name, found := snowplowProperties[column[0].Key]; found {
			c.fillProp(name, column.Text())
		}
	}
	readSnowplowEntities(c, item)
	if cookie := item.Text("network_userid"); !store.IsPlaceholder(cookie) {
		fill(&c.Anonymous, cookie)
	} else if cookie != "" && c.User == "" && c.Anonymous == "" { // anonymous tracking
		c.Anonymous = cmp.Or(c.Session, c.parser.visitor(item.Text("user_ipaddress"), item.Text("useragent")))
	}
	// Trackers, those of crawlers above all, can give one id to events that differ.
	if id := item.Text("event_id"); id != "" {
		c.setID(id, item.Text("event_fingerprint"), c.Anonymous, c.Name)
	}
	c.URL, c.IP, c.UserAgent = item.Text("page_url"), item.Text("user_ipaddress"), item.Text("useragent")
	if c.Referrer = item.Text("page_referrer"); c.URL == "" {
		fill(&c.Page, item.Text("page_urlpath"))
	}
	if c.UserAgent == "" {
		fill(&c.OS, item.Text("os_family"))
		fill(&c.Browser, item.Text("br_family"))
	}
	if platform := item.Text("platform"); platform != "mob" || !isMobile(c.OS) {
		c.Platform = platform
	} else {
		c.Platform = strings.ToLower(c.OS)
	}
	fill(&c.Country, item.Text("geo_country"))
	fill(&c.Region, item.Text("geo_region_name"))
	fill(&c.City, item.Text("geo_city"))
	c.setCampaign(item.Text("mkt_source"), item.Text("mkt_medium"), item.Text("mkt_campaign"), item.Text("mkt_term"),
		item.Text("mkt_content"))
	return c.track()
}

// readSnowplowEvent reads what happened, which each kind of event says in columns of its own.
func readSnowplowEvent(c *call, item jsontree.Tree) {
	described := c.open(item.Get("unstruct_event")).Get("data")
	_, name := schemaNames(described.Text("schema"))
	data := described.Get("data")
	for column := range item.All() {
		if len(data) == 0 && strings.HasPrefix(column[0].Key, "unstruct_event_") && column.Text() != "" {
			data = c.open(column)
		}
	}
	switch c.Name = cmp.Or(item.Text("event_name"), name, item.Text("event")); c.Name {
	case "event", "struct":
		c.Name = cmp.Or(item.Text("se_action"), item.Text("se_category"), c.Name)
		c.setNumber(item.Text("se_value"))
	case "screen_view":
		c.Name, c.Page = schema.PageView, data.Text("name")
	case "application_install":
		c.Name = schema.Install
	case "snowplow_ecommerce_action":
		c.Name = cmp.Or(data.Text("type"), c.Name)
	case "transaction_item":
		c.Item = item.Text("ti_sku")
		c.setRevenue("", item.Text("ti_price"), item.Text("ti_quantity"))
	default:
		c.read(selfDescribed, data)
	}
	if c.Name == "transaction" {
		c.Name = "purchase"
		c.setNumber(item.Text("tr_total"))
	}
}

// schemaNames takes apart an address such as iglu:com.acme/button_click/jsonschema/1-0-0.
func schemaNames(address string) (vendor, name string) {
	vendor, rest, _ := strings.Cut(strings.TrimPrefix(address, "iglu:"), "/")
	name, _, _ = strings.Cut(rest, "/")
	return vendor, name
}
