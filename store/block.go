package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/schema"
)

// Block collects events column by column, in the form in which they are sent. Parsers fill one each,
// in parallel. It copies what it is given, so an event and its text may be reused at once.
type Block struct {
	clock calendar.Clock
	// batch is set for events that have been stored before, and keep their batch.
	batch uint64

	days       proto.ColDate
	hours      proto.ColUInt8
	times      proto.ColInt64
	seqs       proto.ColUInt64
	sources    proto.ColUInt64
	users      proto.ColUInt64
	sessions   proto.ColUInt64
	eventKeys  proto.ColUInt64
	values     optionalColumn[int64]
	durations  optionalColumn[uint32]
	entries    proto.ColBool
	notNew     proto.ColBool
	passive    proto.ColBool
	texts      []textColumn // one for each of textFields
	props      blockProperties
	textLength int

	links   map[linkEnds]link
	traits  []trait
	lookups []lookupValue
	// traitSets has the index in traits at which a user's set of traits begins, by its hash.
	traitSets map[uint64]int
	lookupAt  map[schema.GroupTrait]int
}

var textFields = append(slices.Clone(schema.Fields),
	schema.Field{Column: "anonymous_id", Of: func(e *schema.Event) *string { return &e.Anonymous }})

var (
	userField      = textField("user_id")
	anonymousField = textField("anonymous_id")
	accountField   = textField("account")
	ipField        = textField("ip")
)

func textField(column string) int {
	return slices.IndexFunc(textFields, func(f schema.Field) bool { return f.Column == column })
}

// NewBlock returns an empty block for the project's time zone.
func (p *Project) NewBlock() *Block {
	return &Block{clock: calendar.NewClock(p.Location), texts: make([]textColumn, len(textFields))}
}

// Len is the number of events in the block.
func (b *Block) Len() int { return len(b.times) }

// Empty reports whether the block holds no event, link or trait.
func (b *Block) Empty() bool { return b.Len()+len(b.links)+len(b.traits)+len(b.lookups) == 0 }

// Size is about the number of bytes that the block holds.
func (b *Block) Size() int { return b.Len()*80 + b.textLength }

// Append adds an event, with its OS in lower case. An event with both a User and another Anonymous id
// belongs to the user and links the two. Its name decides whether it is passive.
func (b *Block) Append(e *schema.Event) {
	sentUser, sentVisitor := e.User, e.Anonymous
	e.User, e.Anonymous = b.readIDs(e)
	b.append(e, schema.IsPassive(e.Name))
	e.User, e.Anonymous = sentUser, sentVisitor
}

func (b *Block) append(e *schema.Event, passive bool) {
	row := b.Len()
	day, hour := b.clock.Read(e.Time)
	b.days = append(b.days, proto.Date(day))
	b.hours = append(b.hours, hour)
	b.times = append(b.times, e.Time.UnixMilli())
	b.seqs = append(b.seqs, e.Seq)
	b.sources = append(b.sources, e.Source)
	b.users = append(b.users, schema.Key(e.User))
	b.sessions = append(b.sessions, schema.Key(e.Session))
	b.eventKeys = append(b.eventKeys, schema.Key(e.ID))
	b.values.append(e.Value, e.HasValue)
	b.durations.append(e.DurationMS, e.HasDuration)
	b.entries = append(b.entries, e.Entry)
	b.notNew = append(b.notNew, e.NotNew)
	b.passive = append(b.passive, passive)
	e.OS = strings.ToLower(e.OS)
	for i := range textFields {
		if text := *textFields[i].Of(e); text != "" {
			b.texts[i].padTo(row)
			b.texts[i].append(text)
			b.textLength += len(text)
		}
	}
	b.textLength += b.props.append(e.Props)
}

// input lists the block's columns for an insert: none for properties, and of the texts those marked in used.
func (b *Block) input(batch uint64, used []bool) proto.Input {
	input := proto.Input{
		{Name: "time", Data: proto.Alias(&b.times, "DateTime64(3, 'UTC')")},
		{Name: "seq", Data: &b.seqs},
		{Name: "source", Data: &b.sources},
		{Name: "user", Data: &b.users},
		{Name: "session", Data: &b.sessions},
		{Name: "event_key", Data: &b.eventKeys},
		{Name: "value", Data: b.values.encoded("Nullable(Decimal(18, 6))", proto.ColInt64(b.values.values))},
		{Name: "duration_ms", Data: b.durations.encoded("Nullable(UInt32)", proto.ColUInt32(b.durations.values))},
		{Name: "entry", Data: &b.entries},
		{Name: "not_new", Data: &b.notNew},
		{Name: "passive", Data: &b.passive},
		{Name: "batch", Data: proto.ColUInt64(slices.Repeat([]uint64{cmp.Or(b.batch, batch)}, b.Len()))},
	}
	for i, field := range textFields {
		if used[i] {
			b.texts[i].padTo(b.Len())
			input = append(input, proto.InputColumn{Name: field.Column, Data: &b.texts[i]})
		}
	}
	return input
}

// without returns a copy that lacks the marked rows.
func (b *Block) without(drop []bool) *Block {
	kept := &Block{
		batch: b.batch, days: dropRows(b.days, drop), hours: dropRows(b.hours, drop), times: dropRows(b.times, drop),
		seqs: dropRows(b.seqs, drop), sources: dropRows(b.sources, drop), users: dropRows(b.users, drop),
		sessions: dropRows(b.sessions, drop), eventKeys: dropRows(b.eventKeys, drop),
		entries: dropRows(b.entries, drop), notNew: dropRows(b.notNew, drop), passive: dropRows(b.passive, drop),
		values: b.values.without(drop), durations: b.durations.without(drop), props: b.props.without(drop),
	}
	for _, column := range b.texts {
		kept.texts = append(kept.texts, column.without(drop))
	}
	return kept
}
