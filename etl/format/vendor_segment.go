package format

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Segment reads messages, as its SDKs and Footfall's own script send them and as its storage destinations keep them,
// or the rows of its warehouse tables, in which properties and context are columns.
var Segment = &Vendor{
	Name: "segment", normalise: normaliseSegment, prepare: findEventTables,
	owns: func(item jsontree.Tree) bool {
		return isWarehouseRow(item) || hasKey(item, "userId", "anonymousId") && hasKey(item, "type") &&
			(hasKey(item, "messageId") || slices.Contains(SegmentKinds, item.Text("type")))
	},
}

// segmentGroup is the type of Segment's groups, which have none.
const segmentGroup = "company"

// SegmentKinds are the types of message.
var SegmentKinds = []string{"track", "identify", "page", "screen", "group", "alias"}

func isWarehouseRow(item jsontree.Tree) bool {
	return hasKey(item, "received_at") && hasKey(item, "user_id", "anonymous_id") &&
		hasKey(item, "uuid_ts", "original_timestamp", "event_text", "context_library_name")
}

// warehouseColumns are those that hold no property.
var warehouseColumns = strings.Fields(`id type user_id anonymous_id previous_id group_id event event_text timestamp
	original_timestamp sent_at received_at loaded_at uuid_ts uuid`)

func isWarehouseColumn(name string) bool {
	return slices.Contains(warehouseColumns, name) || strings.HasPrefix(name, "context_")
}

// segmentVocabularies are for the properties of a track call and of a page, and for traits.
type segmentVocabularies struct{ track, page, traits *vocabulary }

func newSegmentVocabularies(internal func(string) bool) *segmentVocabularies {
	return &segmentVocabularies{
		propertyVocabulary(nil, internal), propertyVocabulary(map[string]string{"url": "url", "path": "page"}, internal),
		traitVocabulary(trait, internal),
	}
}

var messageWords, warehouseWords = newSegmentVocabularies(nil), newSegmentVocabularies(isWarehouseColumn)

// segmentMessage is what both shapes hold.
type segmentMessage struct {
	kind, event, previous, group string
	properties, traits           jsontree.Tree
	words                        *segmentVocabularies
}

func readMessage(c *call, item jsontree.Tree) segmentMessage {
	c.setTime(cmp.Or(item.Text("timestamp"), item.Text("originalTimestamp"), item.Text("receivedAt")))
	c.User, c.Anonymous, c.ID = item.Text("userId"), item.Text("anonymousId"), item.Text("messageId")
	return segmentMessage{
		cmp.Or(item.Text("type"), c.live.Kind), item.Text("event"), item.Text("previousId"), item.Text("groupId"),
		item.Get("properties"), item.Get("traits"), messageWords,
	}
}

// readWarehouseRow tells from a row's columns which table it is of.
func readWarehouseRow(c *call, row jsontree.Tree) segmentMessage {
	c.setTime(cmp.Or(row.Text("timestamp"), row.Text("received_at")))
	c.User, c.Anonymous, c.ID = row.Text("user_id"), row.Text("anonymous_id"), row.Text("id")
	m := segmentMessage{
		"identify", cmp.Or(row.Text("event_text"), row.Text("event")), row.Text("previous_id"),
		row.Text("group_id"), row, row, warehouseWords,
	}
	switch {
	case m.event != "":
		m.kind = "track"
	case slices.Contains(SegmentKinds, row.Text("type")):
		m.kind = row.Text("type")
	case m.previous != "":
		m.kind = "alias"
	case row.Text("path") != "" || row.Text("url") != "" && row.Text("email") == "":
		m.kind = "page"
	case m.group != "":
		m.kind = "group"
	case row.Text("name") != "" && row.Text("email") == "" && isMobile(row.Text("context_os_name")):
		m.kind = "screen"
	}
	return m
}

func normaliseSegment(c *call, item jsontree.Tree) error {
	read := readMessage
	if c.live.Kind == "" && !hasKey(item, "userId", "anonymousId") && hasKey(item, "user_id", "anonymous_id") {
		if c.parser.hasOwnTable != nil && c.parser.hasOwnTable(item.Text("event")) {
			return Skip("in its event's own table")
		}
		read = readWarehouseRow
	}
	m, context := read(c, item), c.open(item.Get("context"))
	switch m.kind {
	case "identify":
		c.read(m.words.traits, m.traits, context.Get("traits"))
		return c.identify()
	case "alias":
		c.Anonymous = m.previous
		return c.identify()
	case "group":
		c.read(m.words.traits, m.traits)
		err := c.describeGroup(segmentGroup, m.group)
		c.Traits = append(c.Traits, schema.Prop{Name: schema.GroupPrefix + segmentGroup, Value: m.group})
		return err
	case "track":
		if c.Name = m.event; c.Name == "Application Installed" {
			c.Name = schema.Install
		}
		c.read(m.words.track, m.properties)
	case "page", "screen":
		c.Name = schema.PageView
		c.read(m.words.page, m.properties)
	default:
		return fmt.Errorf("the type %.40q is not track, page, screen, identify, alias or group", m.kind)
	}
	if m.words == warehouseWords {
		readSegmentContext(c, item, true)
	}
	readSegmentContext(c, context, false)
	readSegmentContext(c, c.live.Envelope.Get("context"), false)
	// Footfall's script cannot know whether a new query makes a new page.
	if previous := item.Text("previousUrl"); previous != "" && c.parser.isSamePage(previous, c.URL) {
		return Skip("the same page with another query")
	}
	if c.Name == schema.PageView && c.URL == "" {
		fill(&c.Page, item.Text("name"))
	}
	return c.track()
}
