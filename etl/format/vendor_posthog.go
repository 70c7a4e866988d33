package format

import (
	"cmp"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// PostHog reads captured events. Its batch exports, its API and its tables hold the same.
var PostHog = &Vendor{
	Name: "posthog", normalise: normalisePostHog,
	owns: func(item jsontree.Tree) bool {
		return hasKey(item, "event") && hasKey(item, "distinct_id") && hasKey(item, "timestamp") &&
			hasKey(item, "properties") &&
			(hasKey(item, "uuid", "elements_chain", "person_id", "team_id") || item.Text("properties", "$lib") != "" ||
				strings.HasPrefix(item.Text("event"), "$"))
	},
}

var postHogProperties = propertyVocabulary(map[string]string{
	"$session_id": "session", "$os": "os", "$os_name": "os", "$os_version": "os_version", "$browser": "browser",
	"$app_version": "version", "$device_manufacturer": "device_brand", "$device_model": "device_model",
	"$screen_name": "page", "$current_url": "url", "$referrer": "referrer", "$ip": "ip", "$raw_user_agent": "user_agent",
	"$geoip_country_code": "country", "$geoip_subdivision_1_name": "region", "$geoip_city_name": "city",
}, func(name string) bool {
	return name == "token" || name == "distinct_id" || hasPrefix(name, postHogInternals...)
})

// postHogInternals begin the names of properties that describe the SDK's own state, dozens to an event.
var postHogInternals = []string{
	"$set", "$unset", "$sdk_", "$session_", "$window_id", "$insert_id", "$time", "$device_id", "$user_id", "$anon_",
	"$is_", "$initial_", "$process_", "$geoip_", "$config_", "$configured_", "$lib_", "$recording_", "$replay_",
	"$autocapture_", "$web_vitals_allowed", "$web_vitals_enabled", "$exception_capture_", "$dead_clicks_",
	"$feature_flag_payloads", "$feature_flag_request", "$pageview_id", "$sent_at", "$plugins_", "$transformations_",
	"$cookieless_", "$group",
}

// postHogCookieless stands for an id that the server is to work out.
const postHogCookieless = "$posthog_cookieless"

func normalisePostHog(c *call, item jsontree.Tree) error {
	properties := c.open(item.Get("properties"))
	resolve := func(id string) string {
		if id != postHogCookieless {
			return id
		}
		return c.parser.visitor(cmp.Or(properties.Text("$ip"), c.live.IP),
			cmp.Or(properties.Text("$raw_user_agent"), c.live.Agent))
	}
	c.setTime(item.Text("timestamp"))
	c.User = resolve(cmp.Or(item.Text("distinct_id"), item.Text("$distinct_id"), properties.Text("distinct_id")))
	c.Anonymous, c.RepeatsTraits = c.User, true // even a known user may yet be merged with another
	if item.Text("event") == "$groupidentify" {
		c.read(traits, properties.Get("$group_set"))
		return c.describeGroup(properties.Text("$group_type"), properties.Text("$group_key"))
	}
	c.read(traits, item.Get("person_properties"), properties.Get("$set"), item.Get("$set"), item.Get("set"))
	c.read(traitsOnce, properties.Get("$set_once"), item.Get("$set_once"), item.Get("set_once"))
	c.unset(c.open(properties.Get("$unset")))
	switch c.Name = item.Text("event"); c.Name {
	case "$identify":
		c.Anonymous = resolve(properties.Text("$anon_distinct_id"))
		return c.identify()
	case "$create_alias":
		return c.alias(c.User, resolve(properties.Text("alias")), properties.Text("$device_id"))
	case "$merge_dangerously":
		c.Anonymous, c.Link = properties.Text("alias"), schema.Merge
		return c.identify()
	case "$set", "$set_once":
		if properties.True("$is_identified") {
			c.Anonymous = ""
		}
		return c.identify()
	case "$snapshot", "$$heatmap":
		return recordings
	case "$pageview", "$screen":
		c.Name = schema.PageView
	case "Application Installed":
		c.Name = schema.Install
	}
	c.read(postHogProperties, properties)
	for group := range c.open(properties.Get("$groups")).All() {
		c.joinGroup(group[0].Key, group.Text())
	}
	c.ID = cmp.Or(item.Text("uuid"), properties.Text("$insert_id"), item.Text("id"))
	c.Session = cmp.Or(item.Text("session_id"), c.Session)
	fill(&c.IP, item.Text("ip"))
	if c.URL == "" {
		fill(&c.Page, properties.Text("$pathname"))
	}
	if properties.True("$is_server") {
		c.OS, c.OSVersion = "", ""
	}
	return c.track()
}
