package format

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Mixpanel reads events and profiles, or changes to a profile. The raw export holds events as they were sent. Data
// Pipelines lift some properties to the top, and a table has them all there.
var Mixpanel = &Vendor{
	Name: "mixpanel", normalise: normaliseMixpanel,
	owns: func(item jsontree.Tree) bool {
		properties := item.Get("properties")
		return hasKey(item, "event") && hasKey(properties, "time") &&
			hasKey(properties, "distinct_id", "$insert_id", "mp_lib") ||
			hasKey(item, "distinct_id") && hasKey(item, "event", "event_name") &&
				(hasKey(item, "$insert_id", "mp_lib") || hasKey(item, "insert_id") && hasKey(item, "properties")) ||
			hasKey(item, "Event Name") && hasKey(item, "Distinct ID") && hasKey(item, "Time") ||
			isMixpanelProfile(item)
	},
	column: func(name string) string { return cmp.Or(mixpanelColumns[name], name) },
}

// mixpanelColumns has the properties that the Events and Users pages export under their labels.
var mixpanelColumns = map[string]string{
	"Event Name": "event", "Time": "time", "Distinct ID": "distinct_id", "Insert ID": "$insert_id",
	"Device ID": "$device_id", "User ID": "$user_id", "Current URL": "$current_url", "Operating System": "$os",
	"Browser": "$browser", "Referrer": "$referrer", "City": "$city", "Region": "$region", "Country": "mp_country_code",
}

var mixpanelProperties = propertyVocabulary(map[string]string{
	"$os": "os", "$os_version": "os_version", "$browser": "browser", "$app_version_string": "version",
	"$manufacturer": "device_brand", "$model": "device_model", "$current_url": "url",
	"$referrer": "referrer", "$ip": "ip", "$user_agent": "user_agent", "$raw_user_agent": "user_agent",
	"mp_country_code": "country", "$region": "region", "$city": "city", "$session_id": "session",
	"$ae_iap_name": "item", "$amount": "value",
}, func(name string) bool {
	return slices.Contains([]string{"event", "event_name", "time", "token", "distinct_id", "ip"}, name) ||
		hasPrefix(name, mixpanelInternals...)
})

var mixpanelInternals = []string{
	"$insert_id", "$device_id", "$user_id", "$distinct_id", "$had_persisted_", "$is_reshuffled", "$import", "$mp_api_",
	"$mp_replay_", "$lib_version", "$time", "$duration", "mp_processing_", "mp_sent_by_", "mp_loader", "$geo_source",
}

// mixpanelID drops the mark that Mixpanel puts before a device's id where that stands for a user.
func mixpanelID(id string) string { return strings.TrimPrefix(id, "$device:") }

func normaliseMixpanel(c *call, item jsontree.Tree) error {
	name := cmp.Or(item.Text("event"), item.Text("event_name"))
	if name == "" && (isMixpanelProfile(item) || hasKey(item, "$group_key")) {
		return mixpanelProfiles(c, item)
	}
	properties := c.open(item.Get("properties"))
	if properties == nil {
		properties = item
	}
	get := func(key string) string {
		return cmp.Or(properties.Text(key), item.Text(strings.TrimPrefix(key, "$")))
	}
	c.setTime(get("time"))
	id, user, device := mixpanelID(get("distinct_id")), get("$user_id"), get("$device_id")
	switch name {
	case "$identify":
		c.User = cmp.Or(properties.Text("$identified_id"), id)
		c.Anonymous = mixpanelID(cmp.Or(properties.Text("$anon_id"), properties.Text("$anon_distinct_id"), device))
		return c.identify()
	case "$create_alias":
		return c.alias(id, mixpanelID(properties.Text("alias")), device)
	case "$merge":
		ids := append(slices.Collect(c.open(properties.Get("$distinct_ids")).All()), nil, nil)
		return c.alias(mixpanelID(ids[1].Text()), mixpanelID(ids[0].Text()), device)
	case "$mp_session_record":
		return recordings
	case "$mp_web_page_view":
		c.Name = schema.PageView
	case "$ae_first_open":
		c.Name = schema.Install
	default:
		c.Name = name
	}
	// An export gives a merged person's events one distinct_id, which may be any of their ids.
	sentID := mixpanelID(properties.Text("$distinct_id_before_identity"))
	if user == "" && sentID == "" && device != "" && id != device && !looksGenerated(id) {
		user = id
	}
	if c.User, c.Anonymous = user, device; user == "" || device == "" {
		c.User, c.Anonymous = cmp.Or(user, id, device), cmp.Or(user, id, device)
	}
	if insertID := get("$insert_id"); insertID != "" { // an export may have no more than seconds
		c.setID(insertID, name, strconv.FormatInt(c.Time.Unix(), 10), cmp.Or(get("$user_id"), device, sentID, id))
	}
	c.read(mixpanelProperties, properties)
	fill(&c.Version, properties.Text("$app_version")) // which on iOS is the build's number
	fill(&c.IP, properties.Text("ip"))
	if c.URL == "" {
		fill(&c.Page, properties.Text("current_url_path"))
	}
	if name == "$ae_iap" {
		c.setRevenue("", properties.Text("$ae_iap_price"), properties.Text("$ae_iap_quantity"))
	}
	if seconds := properties.Text("$duration"); seconds != "" {
		c.problem = cmp.Or(c.problem, c.parser.setDuration(c.Event, "$duration", seconds, 3))
	}
	if err := c.track(); err != nil || user == "" || sentID == "" || id == user || id == device {
		return err
	}
	c.next()
	c.User, c.Anonymous = user, id
	return c.identify()
}
