package collect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	parser *format.Parser
	places *enrich.Places

	rejected     []etl.Reject
	rejectedSize int

	request *request
	source  uint64
	// event is the item that is being read, and problem the first thing that was found wrong with it.
	event   *format.Event
	problem error
}

func newIntake(project *store.Project) (*intake, error) {
	places, err := enrich.OpenPlaces(project.Store.Config.GeoIP)
	parser, parserErr := newParser(format.Surroundings{Location: project.Location, Places: places})
	return &intake{
		block: project.NewBlock(), json: jsontree.Parser{MaxDepth: format.MaxSDKDepth}, parser: parser, places: places,
	}, errors.Join(err, parserErr)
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
	for i, item := range batchItems(document) {
		in.event, in.problem = in.parser.StartCall(), nil
		in.event.Seq = in.request.seq(i)
		if err := protocol.read(in, document, item); err != nil {
			in.reject(i+1, item.Text(), err)
		}
	}
	return nil
}

func (in *intake) readObjects(vocabulary *format.Vocabulary, objects ...jsontree.Tree) {
	for _, object := range objects {
		if !utf8.ValidString(object.Text()) {
			in.problem = errors.New("a property is not UTF-8 text")
		}
		in.problem = cmp.Or(in.problem, in.parser.ReadObject(object, vocabulary))
	}
}

func (in *intake) readProperties(vocabulary *format.Vocabulary, properties jsontree.Tree) {
	in.readObjects(vocabulary, properties)
	in.problem = cmp.Or(in.problem, in.parser.FillFields())
}

// sourceName stands where the events of a file have its name.
func (r *request) sourceName() string {
	family, _, _ := strings.Cut(r.protocol, "/")
	return "live: " + family
}

// seq orders events with equal times as they arrived.
func (r *request) seq(item int) uint64 { return uint64(r.received.UnixMicro())<<12 + uint64(item) }

func (in *intake) identify() error {
	in.event.Name, in.event.OnlyIdentifies = "", true
	return in.checkAndAdd()
}

func (in *intake) track() error {
	if in.event.Name == "" {
		return errors.New("the event has no name")
	}
	in.readAddress()
	in.readDevice()
	return in.checkAndAdd()
}

func (in *intake) checkAndAdd() error {
	err := cmp.Or(checkFields(in.event), in.problem, in.event.Check(in.request.received))
	if err == nil {
		in.add(in.event)
	}
	return err
}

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
	if e.User == "" && e.Anonymous == "" {
		return errors.New("the event names no user")
	}
	for _, field := range schema.Fields {
		if !fitsField(*field.Of(&e.Event)) {
			return fmt.Errorf("the %s is not UTF-8 text of at most %d KiB", field.Name, maxField>>10)
		}
	}
	if !fitsField(e.Anonymous) {
		return fmt.Errorf("the anonymous id is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	if slices.ContainsFunc(e.Traits, func(removed schema.Prop) bool { return !fitsField(removed.Name) }) {
		return fmt.Errorf("a property's name is not UTF-8 text of at most %d KiB", maxField>>10)
	}
	return nil
}

func fitsField(text string) bool { return len(text) <= maxField && utf8.ValidString(text) }
