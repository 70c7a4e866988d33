package format

import (
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// contextEntry says what Segment has at a path in a message's context, and in a column of its warehouse.
type contextEntry struct {
	path   []string
	column string
	fill   func(c *call, text string)
}

var segmentContext = func() (all []contextEntry) {
	for _, entry := range [][2]string{
		{"page.url", "url"}, {"page.path", "page"}, {"page.referrer", "referrer"},
		{"os.name", "os"}, {"os.version", "os_version"}, {"app.version", "version"},
		{"device.manufacturer", "device_brand"}, {"device.model", "device_model"},
		{"location.country", "country"}, {"location.region", "region"}, {"location.city", "city"},
		{"sessionId", "session"}, {"ip", "ip"}, {"userAgent", "user_agent"},
		{"campaign.source", "channel"}, {"campaign.source", "utm_source"}, {"campaign.medium", "utm_medium"},
		{"campaign.name", "utm_campaign"}, {"campaign.term", "utm_term"}, {"campaign.content", "utm_content"},
		{"groupId", schema.GroupPrefix + segmentGroup},
	} {
		column := "context_" + strings.NewReplacer(".", "_", "Id", "_id", "Agent", "_agent").Replace(entry[0])
		all = append(all, contextEntry{strings.Split(entry[0], "."), column, filler(entry[1])})
	}
	return all
}()

// filler fills the field of a name, or else the property.
func filler(name string) func(c *call, text string) {
	switch f := fieldNamed(name); {
	case name == "url":
		return func(c *call, text string) { fill(&c.URL, text) }
	case f == agentField:
		return func(c *call, text string) { fill(&c.UserAgent, text) }
	case f == property:
		return func(c *call, text string) { c.fillProp(name, text) }
	default:
		return func(c *call, text string) { fill(schema.Fields[f].Of(&c.Event.Event), text) }
	}
}

// readSegmentContext fills what is still empty from a context, or from a warehouse's row.
func readSegmentContext(c *call, from jsontree.Tree, isRow bool) {
	if from == nil {
		return
	}
	for i := range segmentContext {
		entry, text := &segmentContext[i], ""
		if isRow {
			text = from.Text(entry.column)
		} else {
			text = from.Text(entry.path...)
		}
		if text != "" {
			entry.fill(c, text)
		}
	}
}
