package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"footfall/etl"
	"footfall/etl/enrich"
	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store"
	"footfall/store/schema"
)

// The limits of an SDK's event, beside those of any event.
const (
	maxField = 8 << 10
	maxAgent = 1 << 10
)

// intake turns spooled requests into one batch.
type intake struct {
	block  *store.Block
	latest arrivals
	json   jsontree.Parser
	// lines reads JSON lines in the project's time zone, and items reads those of SDKs, whose times are in UTC.
	lines, items *format.Parser

	rejected     []etl.Reject
	rejectedSize int

	request *request
	source  uint64
}

func newIntake(project *store.Project) (*intake, error) {
	places, err := enrich.OpenPlaces(project.Store.Config.GeoIP)
	surroundings := format.Surroundings{Location: project.Location, Places: places, PageParameters: project.PageParameters}
	lines, linesErr := newParser(surroundings)
	surroundings.Location = time.UTC
	items, itemsErr := newParser(surroundings)
	return &intake{
		block: project.NewBlock(), json: jsontree.Parser{MaxDepth: format.MaxSDKDepth}, lines: lines, items: items,
	}, errors.Join(err, linesErr, itemsErr)
}

func (in *intake) size() int { return in.block.Size() + in.rejectedSize }

// read never fails, since one unreadable request would hold up all that were accepted after it.
func (in *intake) read(r *request) {
	in.request, in.source = r, schema.Key(r.sourceName())
	defer func() {
		if cause := recover(); cause != nil {
			in.reject(1, borrow(r.body), fmt.Errorf("a fault in Footfall: %v", cause))
		}
	}()
	if r.protocol == Lines.name {
		in.readLines()
	} else if err := in.readItems(); err != nil {
		in.reject(1, borrow(r.body), err)
	}
}

func (in *intake) readItems() error {
	protocol := protocolNamed(in.request.protocol)
	if protocol == nil {
		return fmt.Errorf("the protocol %q is unknown", in.request.protocol)
	}
	document, err := in.json.ParseAny(borrow(in.request.body))
	if err != nil {
		return err
	}
	_, kind, _ := strings.Cut(protocol.name, "/")
	live := &format.Live{Envelope: document, Kind: kind, IP: in.request.ip, Agent: in.request.agent}
	for i, item := range protocol.items(document) {
		err := in.readItem(protocol, live, item, i)
		if skip, skipped := errors.AsType[format.Skip](err); skip == format.Bots {
			in.latest.add(Arrival{Received: in.request.received, Problem: "the user agent is that of a bot"})
		} else if err != nil && !skipped {
			in.reject(i+1, item.Text(), err)
		}
	}
	return nil
}

func (in *intake) readItem(protocol *Protocol, live *format.Live, item jsontree.Tree, place int) error {
	events, err := in.items.ReadLive(protocol.vendor, item, live)
	if err != nil {
		return err
	}
	for i := range events {
		e := &events[i]
		if protocol.clock != nil {
			e.Time = protocol.clock(in.request, live.Envelope, item, e.Time)
		}
		e.Time, e.Seq = cmp.Or(e.Time, in.request.received), in.request.seq(place)
		if err := cmp.Or(checkFields(e), e.Check(in.request.received)); err != nil {
			return err
		}
	}
	for i := range events {
		in.add(&events[i])
	}
	return nil
}

// sourceName stands where the events of a file have its name.
func (r *request) sourceName() string {
	family, _, _ := strings.Cut(r.protocol, "/")
	return format.LiveSource + family
}

// seq orders events with equal times as they arrived.
func (r *request) seq(item int) uint64 { return uint64(r.received.UnixMicro())<<12 + uint64(item) }

func (in *intake) add(e *format.Event) {
	e.Source = in.source
	e.AddTo(in.block)
	arrival := Arrival{
		Received: in.request.received, User: cmp.Or(e.User, e.Anonymous), Page: e.Page, account: schema.Key(e.Account),
	}
	if !e.OnlyIdentifies {
		arrival.Event = e.Name
	}
	in.latest.add(arrival)
}

func (in *intake) reject(number int, sent string, cause error) {
	reject := etl.NewReject(in.request.sourceName(), int64(number), sent, cause)
	in.rejected = append(in.rejected, reject)
	in.rejectedSize += len(reject.Text) + 500
	in.latest.add(Arrival{Received: in.request.received, Problem: cause.Error()})
}

func checkFields(e *format.Event) error {
	for _, field := range schema.Fields {
		if !fitsField(*field.Of(&e.Event)) {
			return fmt.Errorf("the %s is not UTF-8 text of at most %d KiB", field.Name, maxField>>10)
		}
	}
	if !fitsField(e.Anonymous) {
		return fmt.Errorf("the anonymous id is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	if slices.ContainsFunc(e.GroupTraits, func(t schema.GroupTrait) bool { return !fitsField(t.Type + t.Key) }) {
		return fmt.Errorf("the group is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	if slices.ContainsFunc(e.Traits, func(removed schema.Prop) bool { return !fitsField(removed.Name) }) {
		return fmt.Errorf("a property's name is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	return nil
}

func fitsField(text string) bool { return len(text) <= maxField && utf8.ValidString(text) }
