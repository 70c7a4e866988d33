package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// GA4 reads the rows of its BigQuery export, nested or with parameters as columns. They have no id, and equal ones are
// real: the events of one batch share a time.
var GA4 = &Vendor{
	Name: "ga4", normalise: normaliseGA4,
	owns: func(item jsontree.Tree) bool {
		return hasKey(item, "event_timestamp") && hasKey(item, "event_name") && hasKey(item, "event_params", "user_pseudo_id")
	},
}

// isGA4Column knows the export's own columns. Any other is a parameter that a query has unnested.
func isGA4Column(name string) bool {
	switch name {
	case "event_date", "event_timestamp", "event_name", "event_params", "event_previous_timestamp", "event_value_in_usd",
		"event_bundle_sequence_id", "event_server_timestamp_offset", "event_original_occurrence_timestamp",
		"event_dimensions", "user_id", "user_pseudo_id", "user_properties", "user_first_touch_timestamp", "user_ltv",
		"privacy_info", "device", "geo", "app_info", "traffic_source", "collected_traffic_source", "stream_id",
		"session_traffic_source_last_click", "platform", "ecommerce", "items", "is_active_user", "publisher",
		"batch_event_index", "batch_page_id", "batch_ordering_id":
		return true
	}
	return false
}

// ga4Row reads the records of a row.
type ga4Row struct {
	*call
	item jsontree.Tree
}

// record also takes off the object in which BigQuery's console wraps a cell of CSV.
func (r ga4Row) record(name string) jsontree.Tree {
	record := r.open(r.item.Get(name))
	if inner := record.Get(name); len(inner) > 0 {
		return inner
	}
	return record
}

// ga4Text is empty for the words in brackets, such as (not set), that stand for no value.
func ga4Text(record jsontree.Tree, path ...string) string {
	if text := record.Text(path...); !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") {
		return text
	}
	return ""
}

// ga4Pair reads a parameter or a user's property, whose value lies in the member for its type.
func ga4Pair(pair jsontree.Tree) (key, text string) {
	for typed := range pair.Get("value").All() {
		if text = typed.Text(); text != "" && typed[0].Key != "set_timestamp_micros" {
			return pair.Text("key"), text
		}
	}
	return pair.Text("key"), ""
}

func normaliseGA4(c *call, item jsontree.Tree) error {
	r := ga4Row{c, item}
	c.setTime(item.Text("event_timestamp"))
	// The export is in no order, so a millisecond for each place in the batch keeps that of a funnel.
	if place, err := strconv.ParseUint(cmp.Or(item.Text("batch_event_index"), "0"), 10, 8); err == nil && !c.Time.IsZero() {
		c.Time = c.Time.Add(time.Duration(place) * time.Millisecond)
	}
	c.Name, c.User, c.Anonymous = item.Text("event_name"), ga4Text(item, "user_id"), item.Text("user_pseudo_id")
	if c.User == "" && c.Anonymous == "" && r.record("privacy_info").Text("analytics_storage") == "No" {
		return Skip("without consent")
	}
	for pair := range r.record("event_params").All() {
		r.parameter(ga4Pair(pair))
	}
	for column := range item.All() {
		if !isGA4Column(column[0].Key) {
			r.parameter(column[0].Key, column.Text())
		}
	}
	c.RepeatsTraits = true
	for pair := range r.record("user_properties").All() {
		if key, text := ga4Pair(pair); text != "" && !hasPrefix(key, "_", "ga_session_", "first_open_time", "user_id") {
			c.Traits = append(c.Traits, schema.Prop{Name: key, Value: text})
		}
	}
	switch c.Name {
	case "screen_view":
		c.Name = schema.PageView
	case "first_open":
		c.Name = schema.Install
	}
	if c.URL == "" {
		c.Page = cmp.Or(c.propText("firebase_screen"), c.propText("screen_name"), c.propText("firebase_screen_class"))
	}
	r.readRevenue()
	r.readSurroundings()
	r.readSource()
	return c.track()
}

func (r ga4Row) parameter(key, text string) {
	switch key {
	case "ga_session_id":
		r.Session = text
	case "page_location":
		r.URL = text
	case "page_referrer":
		r.Referrer = text
	case "ga_session_number":
		r.NotNew = isAfterFirst(text)
		r.prop(key, text)
	case "", "batch_ordering_id", "batch_page_id", "firebase_event_origin", "firebase_screen_id", "firebase_previous_id":
	default:
		if text != "(not set)" {
			r.prop(key, text)
		}
	}
}

// isAfterFirst reports whether the number of a user's session says that there was one before.
func isAfterFirst(number string) bool {
	return number != "" && number != "0" && number != "1" && number != "1.0"
}

// storeEvents are those that Firebase logs for app stores, with amounts in millionths.
var storeEvents = []string{
	"in_app_purchase", "app_store_refund", "app_store_subscription_convert", "app_store_subscription_renew",
}

func (r ga4Row) readRevenue() {
	ecommerce, items, amount := r.record("ecommerce"), r.record("items"), r.propText("value")
	switch {
	case r.Name == "purchase":
		amount = cmp.Or(ecommerce.Text("purchase_revenue"), r.propText("purchase_revenue"), amount)
	case r.Name == "refund":
		amount = cmp.Or(ecommerce.Text("refund_value"), r.propText("refund_value"), amount)
	case slices.Contains(storeEvents, r.Name):
		if micros, err := strconv.ParseInt(amount, 10, 60); err == nil && max(micros, -micros) >= 10_000 {
			r.Value, r.HasValue, amount = micros, true, ""
		}
	}
	r.setNumber(amount)
	r.fillProp("transaction_id", ga4Text(ecommerce, "transaction_id"))
	r.fillProp("shipping", ecommerce.Text("shipping_value"))
	r.fillProp("tax", ecommerce.Text("tax_value"))
	r.Item = cmp.Or(r.propText("item_id"), r.propText("product_id"))
	if listed := slices.Collect(items.All()); items.Is(jsontree.Array) && len(listed) > 0 {
		if r.fillProp("items", items.Text()); len(listed) == 1 {
			fill(&r.Item, ga4Text(listed[0], "item_id"))
		}
	}
}

func (r ga4Row) readSurroundings() {
	device, geo := r.record("device"), r.record("geo")
	r.Platform, r.OS = strings.ToLower(r.item.Text("platform")), ga4Text(device, "operating_system")
	r.OSVersion = strings.TrimSpace(strings.TrimPrefix(ga4Text(device, "operating_system_version"), r.OS))
	if r.OS == "Macintosh" {
		r.OS, r.OSVersion = "mac os x", strings.TrimPrefix(r.OSVersion, "Intel ")
	}
	r.Browser = cmp.Or(ga4Text(device, "web_info", "browser"), ga4Text(device, "browser"))
	if r.Platform != "web" { // for a computer these repeat the browser
		r.DeviceBrand, r.DeviceModel = ga4Text(device, "mobile_brand_name"), ga4Text(device, "mobile_model_name")
	}
	r.Country, r.Region, r.City = ga4Text(geo, "country"), ga4Text(geo, "region"), ga4Text(geo, "city")
	r.Version = ga4Text(r.record("app_info"), "version")
	r.fillProp("device_category", ga4Text(device, "category"))
	r.fillProp("language", ga4Text(device, "language"))
}

// readSource takes the session's source where the export has it, or else the event's own, or in a first session the
// user's. GA4 also calls searches and referrals campaigns, but they are none that anybody tagged.
func (r ga4Row) readSource() {
	session, own := r.record("session_traffic_source_last_click"), r.record("collected_traffic_source")
	if medium := ga4Text(own, "manual_medium"); medium != "organic" && medium != "referral" {
		r.setCampaign(ga4Text(own, "manual_source"), medium, ga4Text(own, "manual_campaign_name"),
			ga4Text(own, "manual_term"), ga4Text(own, "manual_content"))
	}
	source := cmp.Or(ga4Text(session, "cross_channel_campaign", "source"), ga4Text(session, "manual_campaign", "source"),
		ga4Text(own, "manual_source"))
	if source == "" && !r.NotNew && !strings.Contains(r.URL, "utm_source=") {
		source = ga4Text(r.record("traffic_source"), "source")
	}
	r.Channel = strings.ToLower(source)
}
