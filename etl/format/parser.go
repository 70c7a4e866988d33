package format

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"footfall/etl/input"
	"footfall/etl/jsontree"
	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store/schema"
)

// A line may hold maxEvents events. Each repeats its header, and together they may be maxGrowth times its size.
const (
	maxEvents = 50_000
	maxGrowth = 50
)

var errManyEvents = fmt.Errorf("the line has over %d events, or they would be over %d times its size",
	maxEvents, maxGrowth)

// Skip is the reason why a well-formed line makes no event.
type Skip string

func (s Skip) Error() string { return string(s) }

// Blank is the Skip of an empty line or a repeated header.
const Blank Skip = "blank"

// Bots is the Skip of what a crawler or a monitor did.
const Bots Skip = "bots"

// Fault is a reason for rejecting a line, with the value that it is about.
type Fault struct {
	Reason error
	Value  string
}

func (f Fault) Error() string { return fmt.Sprintf("%v (%s)", f.Reason, f.Value) }
func (f Fault) Unwrap() error { return f.Reason }

func fault(reason error, name, text string) error {
	return Fault{reason, fmt.Sprintf("%s: %.80q", name, text)}
}

// missing is the reason for rejecting a line that lacks what it names.
type missing string

func (m missing) Error() string { return string(m) + " is missing" }

// Parser reads records. It reuses its memory, so each goroutine needs its own.
type Parser struct {
	*Plan
	Times   value.Times
	Numbers value.Numbers
	// DefaultTime, if set, is the time of a row that has none.
	DefaultTime time.Time

	latest  time.Time
	events  []Event
	cells   []string
	json    jsontree.Parser
	keys    keyCache
	row     row
	request request
	scratch []byte

	// The rest is for the items of vendors.
	call              call
	itemJSON, sdkJSON jsontree.Parser
	embedded          []*jsontree.Parser
	sdkKeys           map[*vocabulary]*keyCache
}

// NewParser returns a parser for the plan's file.
func (plan *Plan) NewParser() *Parser {
	epoch := plan.surroundings.Epoch
	if epoch.IsZero() && plan.Columns != nil { // a sheet that was saved as text may still count days
		epoch = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	}
	return &Parser{
		Plan:     plan,
		Times:    value.Times{Location: plan.surroundings.Location, Order: plan.Options.DateOrder, Epoch: epoch},
		Numbers:  value.Numbers{Mark: plan.Options.Decimal},
		keys:     keyCache{bind: plan.bindKey},
		sdkJSON:  jsontree.Parser{MaxDepth: MaxSDKDepth},
		itemJSON: jsontree.Parser{MaxDepth: MaxSDKDepth},
		sdkKeys:  map[*vocabulary]*keyCache{},
	}
}

// Parse returns a record's events, which are valid until the next call and share the record's memory.
// The error is a Skip, or else the reason for rejecting the whole record.
func (p *Parser) Parse(record string) ([]Event, error) {
	if len(record) > input.MaxLine {
		return nil, input.ErrTooLong
	}
	if !utf8.ValidString(record) {
		return nil, sheet.ErrEncoding
	}
	// Files that were joined keep their byte-order marks, and a crash can leave zeros.
	if record != "" && (record[0] == 0 || record[0] == 0xef) {
		record = strings.TrimLeft(record, "\x00\ufeff")
	}
	if strings.TrimSpace(record) == "" {
		return nil, Blank
	}
	p.events, p.scratch = p.events[:0], p.scratch[:0]
	if err := p.parse(p, record); err != nil {
		return nil, err
	}
	if len(p.events) > maxEvents || len(p.events) > 8 && len(p.events)*p.events[len(p.events)-1].size() > maxGrowth*len(record) {
		return nil, errManyEvents
	}
	for i := range p.events {
		if err := p.finish(&p.events[i]); err != nil {
			return nil, err
		}
	}
	return p.events, nil
}

func (e *Event) size() int {
	size := 80
	for _, field := range schema.Fields {
		size += len(*field.Of(&e.Event))
	}
	return size
}

func (p *Parser) finish(e *Event) error {
	for _, c := range p.constants {
		if c.field == property {
			e.prop(c.name, c.text)
		} else if !c.isTyped() {
			*schema.Fields[c.field].Of(&e.Event) = c.text
		}
	}
	p.surroundings.Places.Locate(&e.Event)
	return e.checkSize()
}

// add starts an event from the fields that it shares with others. It is valid until the next add.
func (p *Parser) add(shared *schema.Event) *Event {
	if len(p.events) == cap(p.events) {
		p.events = append(p.events, Event{})
	} else {
		p.events = p.events[:len(p.events)+1]
	}
	e := &p.events[len(p.events)-1]
	props := e.Props[:0]
	e.Event = *shared
	e.Props, e.Traits, e.TraitsOnce = props, e.Traits[:0], e.TraitsOnce[:0]
	e.OnlyIdentifies, e.URL, e.UserAgent = false, "", ""
	return e
}

var nothingShared schema.Event
