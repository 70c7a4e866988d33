package collect

import (
	"cmp"
	"fmt"
	"net/http"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store/schema"
)

// Segment returns the protocol of Segment's SDKs and of Footfall's own script. kind is the type of an
// item that names none, as the route gives it.
func Segment(kind string) *Protocol { return protocolNamed("segment/" + kind) }

// SegmentKinds are the types of call. Each has its own route.
var SegmentKinds = []string{"batch", "track", "identify", "page", "screen", "group", "alias"}

var segmentProtocols = func() (all []*Protocol) {
	for _, kind := range SegmentKinds {
		all = append(all, &Protocol{
			name: "segment/" + kind, key: segmentKey, answer: always(`{"success":true}`),
			read: func(in *intake, document, item jsontree.Tree) error {
				return readSegment(in, cmp.Or(item.Text("type"), kind), document, item)
			},
		})
	}
	return all
}()

func segmentKey(r *http.Request, document jsontree.Tree, _ []jsontree.Tree) string {
	user, _, _ := r.BasicAuth()
	return cmp.Or(user, document.Text("writeKey"))
}

var (
	segmentProperties     = format.Properties(nil, nil)
	segmentPageProperties = format.Properties(map[string]string{"url": "url", "path": "page"}, nil)
)

// readContext fills the fields that are still empty.
func readContext(e *format.Event, context jsontree.Tree) {
	fill := func(field *string, path ...string) { *field = cmp.Or(*field, context.Text(path...)) }
	fill(&e.URL, "page", "url")
	fill(&e.Page, "page", "path")
	fill(&e.Referrer, "page", "referrer")
	fill(&e.Channel, "campaign", "source")
	fill(&e.OS, "os", "name")
	fill(&e.OSVersion, "os", "version")
	fill(&e.Version, "app", "version")
	fill(&e.DeviceBrand, "device", "manufacturer")
	fill(&e.DeviceModel, "device", "model")
	fill(&e.Country, "location", "country")
	fill(&e.Region, "location", "region")
	fill(&e.City, "location", "city")
	fill(&e.Session, "sessionId")
	fill(&e.IP, "ip")
	fill(&e.UserAgent, "userAgent")
}

func readSegment(in *intake, kind string, document, item jsontree.Tree) (err error) {
	e, vocabulary := in.event, segmentProperties
	sentAt := cmp.Or(document.Text("sentAt"), item.Text("sentAt"))
	if e.Time, err = in.clientTime(cmp.Or(item.Text("timestamp"), item.Text("originalTimestamp")), sentAt); err != nil {
		return err
	}
	e.User, e.Anonymous, e.ID = item.Text("userId"), item.Text("anonymousId"), item.Text("messageId")
	switch kind {
	case "identify":
		in.readObjects(format.Traits, item.Get("traits"), item.Get("context", "traits"))
		return in.identify()
	case "alias":
		e.Anonymous = item.Text("previousId")
		return in.identify()
	case "group":
		return in.identify()
	case "track":
		e.Name = item.Text("event")
	case "page", "screen":
		e.Name, vocabulary = schema.PageView, segmentPageProperties
	default:
		return fmt.Errorf("the type %.40q is not track, page, screen, identify, alias or group", kind)
	}
	in.readProperties(vocabulary, item.Get("properties"))
	readContext(e, item.Get("context"))
	readContext(e, document.Get("context"))
	if e.Name == schema.PageView && e.URL == "" {
		e.Page = cmp.Or(e.Page, item.Text("name"))
	}
	return in.track()
}
