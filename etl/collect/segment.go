package collect

import (
	"cmp"
	"net/http"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
)

// Segment returns the protocol of Segment's SDKs and of Footfall's own script. kind is the type of an
// item that names none, as the route gives it.
func Segment(kind string) *Protocol { return protocolNamed("segment/" + kind) }

// SegmentKinds are the types of call. Each has its own route.
var SegmentKinds = append([]string{"batch"}, format.SegmentKinds...)

var segmentProtocols = func() (all []*Protocol) {
	for _, kind := range SegmentKinds {
		all = append(all, &Protocol{
			name: "segment/" + kind, vendor: format.Segment, key: segmentKey, clock: segmentClock,
			answer: always(`{"success":true}`),
		})
	}
	return all
}()

func segmentKey(r *http.Request, document jsontree.Tree, _ []jsontree.Tree) string {
	user, _, _ := r.BasicAuth()
	return cmp.Or(user, document.Text("writeKey"))
}

func segmentClock(r *request, document, item jsontree.Tree, stamp time.Time) time.Time {
	if item.Text("receivedAt") != "" { // an export is being sent on, and Segment has corrected it already
		return stamp
	}
	return r.correct(stamp, cmp.Or(document.Text("sentAt"), item.Text("sentAt")))
}
