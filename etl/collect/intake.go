package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/valyala/fastjson"

	"footfall/etl"
	"footfall/etl/enrich"
	"footfall/etl/format"
	"footfall/etl/value"
	"footfall/store"
)

// The limits of one event.
const (
	maxField = 8 << 10
	maxAgent = 1 << 10
)

// intake turns spooled requests into one batch.
type intake struct {
	block  *store.Block
	latest arrivals
	parser fastjson.Parser
	times  value.Times
	around format.Surroundings

	rejected     []etl.Reject
	rejectedSize int

	request *request
	source  uint64
	item
}

// item is the event or identify call that is being read.
type item struct {
	event               store.Event
	url, agent          string
	traits, traitsOnce  []store.Prop
	valueRank, itemRank int
}

func newIntake(project *store.Project) (*intake, error) {
	places, err := enrich.OpenPlaces(project.Store.Config.GeoIP)
	return &intake{
		block: project.NewBlock(), times: value.Times{Location: project.Location},
		around: format.Surroundings{Location: project.Location, Places: places},
	}, err
}

func (in *intake) size() int { return in.block.Size() + in.rejectedSize }

// read never fails, since one unreadable request would hold up all that were accepted after it.
func (in *intake) read(r *request) {
	in.request, in.source = r, store.Key(r.sourceName())
	defer func() {
		if cause := recover(); cause != nil {
			in.reject(1, r.body, fmt.Errorf("a fault in Footfall: %v", cause))
		}
	}()
	read := in.readItems
	if r.protocol == Lines.name {
		read = in.readLines
	}
	if err := read(); err != nil {
		in.reject(1, r.body, err)
	}
}

func (in *intake) readItems() error {
	r := in.request
	protocol, known := protocols[r.protocol]
	if !known {
		return fmt.Errorf("the protocol %q is unknown", r.protocol)
	}
	document, err := in.parser.ParseBytes(r.body)
	if err != nil {
		return err
	}
	for i, sent := range protocol.items(document) {
		in.item = item{event: store.Event{Seq: r.seq(i), Source: in.source, Props: in.event.Props[:0]}}
		if err := protocol.read(in, document, sent); err != nil {
			in.reject(i+1, sent.MarshalTo(nil), err)
		}
	}
	return nil
}

// sourceName stands where the events of a file have its name.
func (r *request) sourceName() string {
	family, _, _ := strings.Cut(r.protocol, "/")
	return "live: " + family
}

// seq orders events with equal times as they arrived.
func (r *request) seq(item int) uint64 { return uint64(r.received.UnixMicro())<<12 + uint64(item) }

func (in *intake) identify() error {
	in.event.Name = ""
	if err := in.check(); err != nil {
		return err
	}
	in.block.Identify(&in.event, in.traits)
	in.block.SetTraitsOnce(&in.event, in.traitsOnce)
	in.noteArrival(&in.event)
	return nil
}

func (in *intake) track() error {
	if in.event.Name == "" {
		return errors.New("the event has no name")
	}
	in.readAddress()
	in.readDevice()
	if err := in.check(); err != nil {
		return err
	}
	in.block.Append(&in.event)
	in.block.SetTraits(&in.event, in.traits)
	in.block.SetTraitsOnce(&in.event, in.traitsOnce)
	in.noteArrival(&in.event)
	return nil
}

func (in *intake) noteArrival(e *store.Event) {
	in.latest.add(Arrival{Received: in.request.received, Event: e.Name, User: cmp.Or(e.User, e.Anonymous), Page: e.Page})
}

func (in *intake) reject(number int, sent []byte, cause error) {
	reject := etl.NewReject(in.request.sourceName(), int64(number), borrow(sent), cause)
	in.rejected = append(in.rejected, reject)
	in.rejectedSize += len(reject.Text) + 500
	in.latest.add(Arrival{Received: in.request.received, Problem: cause.Error()})
}

func (in *intake) check() error {
	e := &in.event
	switch {
	case e.User == "" && e.Anonymous == "":
		return errors.New("the event names no user")
	case e.Time.Year() < 1980 || e.Time.Sub(in.request.received) > 24*time.Hour:
		return errors.New("the time is before 1980 or more than a day ahead")
	case len(e.Props)+len(in.traits)+len(in.traitsOnce) > format.MaxProps:
		return fmt.Errorf("the event has more than %d properties", format.MaxProps)
	}
	for _, field := range store.Fields {
		if !fitsField(*field.Of(e)) {
			return fmt.Errorf("the %s is not UTF-8 text of at most %d KiB", field.Name, maxField>>10)
		}
	}
	if !fitsField(e.Anonymous) {
		return fmt.Errorf("the anonymous id is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	for _, props := range [][]store.Prop{e.Props, in.traits, in.traitsOnce} {
		if slices.ContainsFunc(props, func(p store.Prop) bool { return !fitsField(p.Name) || !utf8.ValidString(p.Value) }) {
			return fmt.Errorf("a property is not UTF-8 text, or its name is longer than %d KiB", maxField>>10)
		}
	}
	return nil
}

func fitsField(text string) bool { return len(text) <= maxField && utf8.ValidString(text) }
