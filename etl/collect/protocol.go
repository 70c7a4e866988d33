package collect

import (
	"fmt"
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
	// name is kept in the spool.
	name string
	// unwrap replaces the body by the JSON that a form carries.
	unwrap func(*http.Request, *request, *allowance) error
	key    func(r *http.Request, document jsontree.Tree, items []jsontree.Tree) string
	answer func(items []jsontree.Tree) []byte
	// read adds one item to the intake, or says why it is rejected.
	read func(in *intake, document, item jsontree.Tree) error
}

// protocols lists those whose names can stand in the spool, apart from Lines.
var protocols = append([]*Protocol{PostHog, Sensors}, segmentProtocols...)

func protocolNamed(name string) *Protocol {
	if i := slices.IndexFunc(protocols, func(p *Protocol) bool { return p.name == name }); i >= 0 {
		return protocols[i]
	}
	return nil
}

// batchItems understands an array, an object with a batch, and a single item.
func batchItems(document jsontree.Tree) []jsontree.Tree {
	for _, list := range []jsontree.Tree{document, document.Get("batch")} {
		if list.Is(jsontree.Array) {
			return slices.Collect(list.All())
		}
	}
	return []jsontree.Tree{document}
}

// envelopeSize measures what stands beside a batch, which is read again for each of its items.
func envelopeSize(document jsontree.Tree) int {
	if batch := document.Get("batch"); batch != nil {
		return len(document.Text()) - len(batch.Text())
	}
	return 0
}

func always(answer string) func([]jsontree.Tree) []byte {
	return func([]jsontree.Tree) []byte { return []byte(answer) }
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

// clientTime reads a time from the client's clock, and corrects it by what that clock showed on sending.
func (in *intake) clientTime(stamp, sentAt string) (time.Time, error) {
	if stamp == "" {
		return in.request.received, nil
	}
	at, err := in.parser.Times.Parse(stamp)
	if err != nil {
		return at, format.Fault{Reason: value.ErrTime, Value: fmt.Sprintf("%.40q", stamp)}
	}
	if sent, err := in.parser.Times.Parse(sentAt); err == nil && in.request.received.Sub(sent).Abs() > transit {
		at = at.Add(in.request.received.Sub(sent))
	}
	return at, nil
}
