package format

import (
	"cmp"
	"slices"
	"strings"

	"footfall/etl/jsontree"
)

// entity is something that a tracker attached to an event. Its name is that of its column in a warehouse,
// without the version.
type entity struct {
	name string
	data jsontree.Tree
}

func snowplowEntities(c *call, item jsontree.Tree) (all []entity) {
	for described := range c.open(item.Get("contexts")).Get("data").All() {
		all = append(all, entity{columnOfSchema(described.Text("schema")), described.Get("data")})
	}
	for column := range item.All() {
		if name, found := strings.CutPrefix(column[0].Key, "contexts_"); found {
			for data := range c.open(column).All() {
				all = append(all, entity{strings.TrimRight(name, "_0123456789"), data})
			}
		}
	}
	return all
}

func columnOfSchema(address string) string {
	vendor, name := schemaNames(address)
	column := make([]byte, 0, 80)
	for i, b := range []byte(vendor + "_" + name) {
		switch {
		case b == '.' || b == '-':
			b = '_'
		case b-'A' < 26 && i > 0 && column[len(column)-1] != '_':
			column = append(column, '_')
		}
		column = append(column, b)
	}
	return strings.TrimRight(strings.ToLower(string(column)), "_0123456789")
}

const snowplowVendor = "com_snowplowanalytics_"

// technicalEntities begin the names of those that trackers and enrichments add by themselves.
var technicalEntities = []string{snowplowVendor, "org_w3_", "org_ietf_", "nl_basjes_", "com_iab_", "com_google_analytics_"}

func readSnowplowEntities(c *call, item jsontree.Tree) {
	for all := snowplowEntities(c, item); len(all) > 0; {
		name, data := all[0].name, all[0].data
		var list []string
		all = slices.DeleteFunc(all, func(e entity) bool {
			if e.name == name {
				list = append(list, e.data.Text())
			}
			return e.name == name
		})
		switch {
		case name == snowplowVendor+"snowplow_ecommerce_product":
			if c.fillProp("products", "["+strings.Join(list, ",")+"]"); len(list) == 1 {
				fill(&c.Item, data.Text("id"))
			}
		case hasPrefix(name, technicalEntities...):
			readOwnEntity(c, strings.TrimPrefix(name, snowplowVendor), data)
		case len(list) > 1:
			c.prop(name, "["+strings.Join(list, ",")+"]")
		default:
			for member := range data.All() {
				if key := member[0].Key; key != "_schema_version" {
					c.prop(name+"."+key, member.Text())
				}
			}
			if strings.HasSuffix(name, "_user") {
				c.RepeatsTraits = true
				c.read(traits, data)
			}
		}
	}
}

// readOwnEntity reads those of Snowplow's entities that have fields. Some warehouses respell their keys.
func readOwnEntity(c *call, name string, data jsontree.Tree) {
	either := func(key, respelled string) string { return cmp.Or(data.Text(key), data.Text(respelled)) }
	switch name {
	case "snowplow_client_session":
		fill(&c.Anonymous, either("userId", "user_id"))
		fill(&c.Session, either("sessionId", "session_id"))
		c.NotNew = c.NotNew || isAfterFirst(either("sessionIndex", "session_index"))
	case "snowplow_mobile_context":
		c.OS, c.OSVersion = either("osType", "os_type"), either("osVersion", "os_version")
		c.DeviceBrand, c.DeviceModel = either("deviceManufacturer", "device_manufacturer"), either("deviceModel", "device_model")
	case "mobile_application", "snowplow_application":
		c.Version = data.Text("version")
	case "mobile_screen":
		fill(&c.Page, data.Text("name"))
	case "snowplow_ecommerce_transaction", "snowplow_ecommerce_refund":
		for member := range data.All() {
			if key := member[0].Key; key != "_schema_version" {
				c.fillProp(key, member.Text())
			}
		}
		c.setNumber(either("revenue", "refund_amount"))
	}
}
