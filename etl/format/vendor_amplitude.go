package format

import (
	"cmp"
	"slices"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Amplitude reads events, among which are changes to users and groups. Their event_id only counts up on each
// device, and so is no id.
var Amplitude = &Vendor{
	Name: "amplitude", normalise: normaliseAmplitude, column: amplitudeColumn,
	owns: func(item jsontree.Tree) bool {
		return hasKey(item, "event_type") && hasKey(item, "user_id", "device_id", "amplitude_id") &&
			hasKey(item, "event_time", "client_event_time", "time") &&
			hasKey(item, "amplitude_id", "$insert_id", "event_properties", "user_properties", "server_upload_time")
	},
}

var amplitudeProperties = propertyVocabulary(map[string]string{
	"[Amplitude] Page Location": "url", "[Amplitude] Screen Name": "page", "$productId": "item",
}, func(name string) bool {
	return hasPrefix(name, "$receipt", "$quantity", "$currency", "[Amplitude] Session Replay ID",
		"[Amplitude] Page View ID", "[Amplitude] Element Hierarchy")
})

func normaliseAmplitude(c *call, item jsontree.Tree) error {
	c.setTime(cmp.Or(item.Text("event_time"), item.Text("time"), item.Text("client_event_time")))
	c.User, c.Anonymous, c.Name = item.Text("user_id"), item.Text("device_id"), item.Text("event_type")
	if c.User == "" {
		fill(&c.Anonymous, item.Text("amplitude_id"))
	}
	groups := c.open(item.Get("groups"))
	if c.Name == "$groupidentify" || c.live.Kind == "groupidentify" {
		amplitudeTraits(c, item.Get("group_properties"))
		for group := range groups.All() {
			return c.describeGroup(group[0].Key, firstOf(group))
		}
		return c.describeGroup(item.Text("group_type"), item.Text("group_value"))
	}
	// An export has the traits of the event's groups, under each type and key.
	for kind := range c.open(item.Get("group_properties")).All() {
		for group := range kind.All() {
			if group.Is(jsontree.Object) {
				c.read(traits, group)
				c.problem = cmp.Or(c.problem, c.MoveTraitsToGroup(kind[0].Key, group[0].Key))
			}
		}
	}
	c.RepeatsTraits = true
	applied := amplitudeTraits(c, item.Get("user_properties"))
	if c.Name == "$identify" || c.live.Kind == "identify" {
		if !applied {
			return errOperation
		}
		return c.identify()
	}
	properties := c.open(item.Get("event_properties"))
	if len(properties) < 2 {
		properties = item.Get(otherColumns)
	} else {
		c.read(amplitudeProperties, item.Get(otherColumns))
	}
	c.read(amplitudeProperties, properties)
	switch c.Name {
	case "[Amplitude] Page Viewed", "[Amplitude] Screen Viewed":
		c.Name = schema.PageView
	case "[Amplitude] Application Installed":
		c.Name = schema.Install
	}
	if fill(&c.URL, properties.Text("[Amplitude] Page URL")); c.URL == "" {
		fill(&c.Page, properties.Text("[Amplitude] Page Path"))
	}
	// Amplitude makes up a device for an event that has only a user, so only that is the same in an export.
	if insertID := cmp.Or(item.Text("$insert_id"), item.Text("insert_id")); insertID != "" {
		c.setID(insertID, cmp.Or(c.User, c.Anonymous))
	}
	fill(&c.ID, item.Text("uuid"))
	if session := item.Text("session_id"); !strings.HasPrefix(session, "-") && session != "0" {
		fill(&c.Session, strings.TrimSuffix(session, ".0"))
	}
	for group := range groups.All() {
		c.joinGroup(group[0].Key, firstOf(group))
	}
	amplitudeRevenue(c, item, properties)
	amplitudeDevice(c, item)
	return c.track()
}

// amplitudeTraits reads plain values or operations, and reports whether there was not only what cannot be applied.
func amplitudeTraits(c *call, changes jsontree.Tree) bool {
	c.read(traits, changes)
	if !strings.Contains(changes.Text(), `"$`) {
		return true
	}
	changes = c.open(changes)
	c.read(traits, changes.Get("$set"))
	c.read(traitsOnce, changes.Get("$setOnce"))
	c.unset(changes.Get("$unset"))
	return len(c.Traits)+len(c.TraitsOnce) > 0
}

// amplitudeRevenue reads the SDKs' properties, or the fields that the HTTP API has for them.
func amplitudeRevenue(c *call, item, properties jsontree.Tree) {
	get := func(key string) string { return cmp.Or(properties.Text(key), item.Text(key[1:])) }
	revenue, price := get("$revenue"), get("$price")
	if revenue == "" && price == "" {
		return
	}
	if c.setRevenue(revenue, price, get("$quantity")); c.Value > 0 && strings.EqualFold(get("$revenueType"), "refund") {
		c.Value = -c.Value
	}
	if c.HasValue && properties.Text("$revenue")+properties.Text("$price") == "" { // which make an order of any event
		c.prop("$revenue", decimalText(c.Value))
	}
	fill(&c.Item, item.Text("productId"))
	c.fillProp("currency", get("$currency"))
}

// amplitudeSystems has the systems that Amplitude names as a browser's device, and what user agents call them.
var amplitudeSystems = map[string]string{
	"mac": "mac os x", "mac os x": "mac os x", "mac os": "mac os x", "macos": "mac os x", "windows": "windows",
	"linux": "linux", "ubuntu": "ubuntu", "android": "android", "chromium os": "chrome os", "chrome os": "chrome os",
	"ios": "ios", "apple iphone": "ios", "apple ipad": "ios",
}

func amplitudeDevice(c *call, item jsontree.Tree) {
	set := func(field *string, keys ...string) {
		for _, key := range slices.Backward(keys) {
			*field = cmp.Or(item.Text(key), *field)
		}
	}
	c.Platform = cmp.Or(strings.ToLower(item.Text("platform")), c.Platform)
	if os := item.Text("os_name"); c.Platform == "web" && amplitudeSystems[strings.ToLower(os)] == "" {
		set(&c.Browser, "os_name") // which on the web is the browser's
		fill(&c.OS, amplitudeSystems[strings.ToLower(item.Text("device_family"))])
	} else {
		set(&c.OS, "os_name")
		set(&c.OSVersion, "os_version")
		set(&c.DeviceBrand, "device_manufacturer", "device_brand")
		set(&c.DeviceModel, "device_model")
	}
	set(&c.Version, "app_version", "version_name")
	set(&c.Country, "country")
	set(&c.Region, "region")
	set(&c.City, "city")
	set(&c.UserAgent, "user_agent")
	if set(&c.IP, "ip", "ip_address"); c.IP == "$remote" {
		c.IP = c.live.IP
	}
	c.live.IP = "" // an SDK that does not ask for it is set to keep the address private
	c.fillProp("language", item.Text("language"))
}
