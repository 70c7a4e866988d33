package collect

import (
	"fmt"
	"net/http"
	"strings"
	"time"
	"unsafe"

	"github.com/valyala/fastjson"

	"footfall/etl/format"
	"footfall/etl/value"
)

// Protocol is the wire format of one family of SDKs.
type Protocol struct {
	// name is kept in the spool.
	name string
	// unwrap replaces the body by the JSON that a form carries.
	unwrap func(*http.Request, *request, *allowance) error
	items  func(document *fastjson.Value) []*fastjson.Value
	key    func(r *http.Request, document *fastjson.Value, items []*fastjson.Value) string
	answer func(items []*fastjson.Value) []byte
	// read adds one item to the intake, or says why it is rejected.
	read func(in *intake, document, item *fastjson.Value) error
}

var protocols = map[string]*Protocol{}

func register(p *Protocol) *Protocol {
	protocols[p.name] = p
	return p
}

// batchItems understands an array, an object with a batch, and a single item.
func batchItems(document *fastjson.Value) []*fastjson.Value {
	for _, list := range []*fastjson.Value{document, document.Get("batch")} {
		if list != nil && list.Type() == fastjson.TypeArray {
			return list.GetArray()
		}
	}
	return []*fastjson.Value{document}
}

// envelopeSize measures what stands beside a batch, which is read again for each of its items.
func envelopeSize(document *fastjson.Value) (size int) {
	if batch := document.Get("batch"); batch != nil {
		document.GetObject().Visit(func(key []byte, value *fastjson.Value) {
			if value != batch {
				size += len(key) + len(value.MarshalTo(nil))
			}
		})
	}
	return size
}

func always(answer string) func([]*fastjson.Value) []byte {
	return func([]*fastjson.Value) []byte { return []byte(answer) }
}

func bearerKey(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}

// text is the value at a path, trimmed, and empty if it is missing or null. Numbers keep every digit.
// It is valid only until the parser's next use.
func text(value *fastjson.Value, path ...string) string {
	switch value = value.Get(path...); {
	case value == nil || value.Type() == fastjson.TypeNull:
		return ""
	case value.Type() == fastjson.TypeString:
		return strings.TrimSpace(borrow(value.GetStringBytes()))
	default:
		return value.String()
	}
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
	at, err := in.times.Parse(stamp)
	if err != nil {
		return at, format.Fault{Reason: value.ErrTime, Value: fmt.Sprintf("%.40q", stamp)}
	}
	if sent, err := in.times.Parse(sentAt); err == nil && in.request.received.Sub(sent).Abs() > transit {
		at = at.Add(in.request.received.Sub(sent))
	}
	return at, nil
}
