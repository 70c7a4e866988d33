package format

import (
	"cmp"
	"fmt"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Sensors reads the records of Sensors Analytics, which its server SDKs also write to files.
var Sensors = &Vendor{
	Name: "sensors", normalise: normaliseSensors,
	owns: func(item jsontree.Tree) bool {
		kind := item.Text("type")
		return hasKey(item, "distinct_id") && hasKey(item, "properties") && hasKey(item, "lib", "_track_id") &&
			hasPrefix(kind, "track", "profile_")
	},
}

var sensorsProperties = propertyVocabulary(map[string]string{
	"$event_session_id": "session", "$os": "os", "$os_version": "os_version", "$browser": "browser",
	"$app_version": "version", "$manufacturer": "device_brand", "$model": "device_model", "$screen_name": "page",
	"$url": "url", "$referrer": "referrer", "$utm_source": "channel", "$country": "country", "$province": "region",
	"$city": "city", "$ip": "ip", "$user_agent": "user_agent",
}, nil)

func normaliseSensors(c *call, item jsontree.Tree) error {
	properties, id := item.Get("properties"), item.Text("distinct_id")
	c.setTime(item.Text("time"))
	c.User = cmp.Or(item.Text("login_id"), item.Text("identities", "$identity_login_id"))
	c.Anonymous = item.Text("anonymous_id")
	if properties.True("$is_login_id") {
		fill(&c.User, id)
	} else if c.User == "" {
		c.User, c.Anonymous = id, id
	}
	switch kind := item.Text("type"); kind {
	case "track":
	case "track_signup":
		c.User, c.Anonymous = id, cmp.Or(item.Text("original_id"), item.Text("anonymous_id"))
		return c.identify()
	case "track_id_bind":
		return bindSensors(c, item.Get("identities"))
	case "profile_set":
		c.read(traits, properties)
		return c.identify()
	case "profile_set_once":
		c.read(traitsOnce, properties)
		return c.identify()
	case "profile_unset":
		c.unset(properties)
		return c.identify()
	case "item_set", "item_delete":
		return Skip("item catalogues")
	default:
		return fmt.Errorf("records of the type %.40q are not supported", kind)
	}
	switch c.Name = item.Text("event"); c.Name {
	case "$pageview", "$AppViewScreen", "$MPViewScreen":
		c.Name = schema.PageView
	case "$AppInstall":
		c.Name = schema.Install
	}
	if trackID := item.Text("_track_id"); trackID != "" { // too short to be an id by itself
		c.ID = trackID + "/" + item.Text("time") + "/" + id + "/" + c.Name
	}
	c.read(sensorsProperties, properties)
	for _, name := range [...]string{"$utm_source", "$utm_medium", "$utm_campaign", "$utm_term", "$utm_content"} {
		c.fillProp(name[1:], properties.Text(name))
	}
	if c.urlNamesScreen(); c.URL == "" {
		c.Page, _, _ = strings.Cut(c.Page, "?") // of a mini program
	}
	return c.track()
}

// bindSensors gives each identity of a record, such as a device's or an email address, to its user.
func bindSensors(c *call, identities jsontree.Tree) error {
	user, kind := c.User, schema.SignIn
	if c.Anonymous == user { // nobody has signed in yet
		kind = schema.Alias
	}
	for identity := range identities.All() {
		if id := identity.Text(); id != "" && id != user {
			if err := c.identify(); err != nil {
				return err
			}
			c.next()
			c.User, c.Anonymous, c.Link = user, id, kind
		}
	}
	return c.identify()
}
