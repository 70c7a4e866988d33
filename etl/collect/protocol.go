package collect

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
	"unsafe"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/etl/value"
)

// Protocol is the wire format of one family of SDKs.
type Protocol struct {
	// name is kept in the spool. After a slash it may have the kind of the route's items.
	name   string
	vendor *format.Vendor
	// list is the key of a body's items, if that is not "batch".
	list string
	// unwrap replaces the body by the JSON that a form carries.
	unwrap func(*http.Request, *request, *allowance) error
	key    func(r *http.Request, document jsontree.Tree, items []jsontree.Tree) string
	// answer returns nil to a sender that expects an image.
	answer func(r *http.Request, items []jsontree.Tree) []byte
	// clock, if set, corrects the time that an item's sender stamped on it, which is zero if there is none.
	clock func(r *request, document, item jsontree.Tree, stamp time.Time) time.Time
}

// protocols lists those whose names can stand in the spool, apart from Lines.
var protocols = append([]*Protocol{PostHog, Sensors, Mixpanel, Amplitude, AmplitudeIdentify, AmplitudeGroupIdentify},
	segmentProtocols...)

func protocolNamed(name string) *Protocol {
	if i := slices.IndexFunc(protocols, func(p *Protocol) bool { return p.name == name }); i >= 0 {
		return protocols[i]
	}
	return nil
}

// items understands an array, an object with a batch, and a single item.
func (p *Protocol) items(document jsontree.Tree) []jsontree.Tree {
	for _, list := range []jsontree.Tree{document, p.batch(document)} {
		if list.Is(jsontree.Array) {
			return slices.Collect(list.All())
		}
	}
	return []jsontree.Tree{document}
}

func (p *Protocol) batch(document jsontree.Tree) jsontree.Tree {
	return document.Get(cmp.Or(p.list, "batch"))
}

// envelopeSize measures what stands beside a batch, which is read again for each of its items.
func (p *Protocol) envelopeSize(document jsontree.Tree) int {
	if batch := p.batch(document); batch != nil {
		return len(document.Text()) - len(batch.Text())
	}
	return 0
}

func always(answer string) func(*http.Request, []jsontree.Tree) []byte {
	return func(*http.Request, []jsontree.Tree) []byte { return []byte(answer) }
}

func bearerKey(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}

func borrow(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// transit is the most time that a request is taken to spend on its way. A client whose clock is closer
// than that is left alone, or changing delays would reorder its events.
const transit = 2 * time.Second

func (r *request) setSentAt(text string) { r.sentAt = text[:min(len(text), len(time.RFC3339Nano))] }

// notFarAhead gives the time of receipt to an event that would be rejected as too far in the future.
func (r *request) notFarAhead(stamp time.Time) time.Time {
	if stamp.Sub(r.received) > 23*time.Hour {
		return r.received
	}
	return stamp
}

// correct moves a time from the client's clock by what that clock showed on sending.
func (r *request) correct(stamp time.Time, sentAt string) time.Time {
	sent, err := (&value.Times{Location: time.UTC}).Parse(sentAt)
	if err != nil || stamp.IsZero() || r.received.Sub(sent).Abs() <= transit {
		return stamp
	}
	return stamp.Add(r.received.Sub(sent))
}
