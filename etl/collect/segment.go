package collect

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/valyala/fastjson"

	"footfall/store"
)

// Segment returns the protocol of Segment's SDKs and of Footfall's own script. kind is the type of an
// item that names none, as the route gives it.
func Segment(kind string) *Protocol { return protocols["segment/"+kind] }

// SegmentKinds are the types of call. Each has its own route.
var SegmentKinds = []string{"batch", "track", "identify", "page", "screen", "group", "alias"}

func init() {
	for _, kind := range SegmentKinds {
		register(&Protocol{
			name: "segment/" + kind, items: batchItems, key: segmentKey, answer: always(`{"success":true}`),
			read: func(in *intake, document, item *fastjson.Value) error {
				return readSegment(in, cmp.Or(text(item, "type"), kind), document, item)
			},
		})
	}
}

func segmentKey(r *http.Request, document *fastjson.Value, _ []*fastjson.Value) string {
	user, _, _ := r.BasicAuth()
	return cmp.Or(user, text(document, "writeKey"))
}

var (
	segmentFields     = sdkFields(nil)
	segmentPageFields = sdkFields(map[string]string{"url": "url", "path": "page"})
)

// segmentContext says where an item's context holds Footfall's fields.
var segmentContext = []struct {
	set  setter
	path []string
}{
	{setters["url"], []string{"page", "url"}},
	{setters["page"], []string{"page", "path"}},
	{setters["referrer"], []string{"page", "referrer"}},
	{setters["channel"], []string{"campaign", "source"}},
	{setters["os"], []string{"os", "name"}},
	{setters["os_version"], []string{"os", "version"}},
	{setters["version"], []string{"app", "version"}},
	{setters["device_brand"], []string{"device", "manufacturer"}},
	{setters["device_model"], []string{"device", "model"}},
	{setters["country"], []string{"location", "country"}},
	{setters["region"], []string{"location", "region"}},
	{setters["city"], []string{"location", "city"}},
	{setters["session"], []string{"sessionId"}},
	{setters["ip"], []string{"ip"}},
	{setters["agent"], []string{"userAgent"}},
}

func readSegment(in *intake, kind string, document, item *fastjson.Value) (err error) {
	e, fields := &in.event, segmentFields
	sentAt := cmp.Or(text(document, "sentAt"), text(item, "sentAt"))
	if e.Time, err = in.clientTime(cmp.Or(text(item, "timestamp"), text(item, "originalTimestamp")), sentAt); err != nil {
		return err
	}
	e.User, e.Anonymous, e.ID = text(item, "userId"), text(item, "anonymousId"), text(item, "messageId")
	switch kind {
	case "identify":
		in.addTraits(&in.traits, item.Get("traits"), item.Get("context", "traits"))
		return in.identify()
	case "alias":
		e.Anonymous = text(item, "previousId")
		return in.identify()
	case "group":
		return in.identify()
	case "track":
		e.Name = text(item, "event")
	case "page", "screen":
		e.Name, fields = store.PageView, segmentPageFields
	default:
		return fmt.Errorf("the type %.40q is not track, page, screen, identify, alias or group", kind)
	}
	in.addProperties(item.Get("properties"), fields, nil)
	for _, context := range []*fastjson.Value{item.Get("context"), document.Get("context")} {
		for _, field := range segmentContext {
			field.set(in, text(context, field.path...))
		}
	}
	if e.Name == store.PageView && in.url == "" {
		e.Page = cmp.Or(e.Page, text(item, "name"))
	}
	return in.track()
}
