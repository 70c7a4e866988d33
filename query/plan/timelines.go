package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/query"
	"footfall/store/stream"
)

// EventsPerRange bounds the memory in which a report follows users, at up to 32 bytes an event.
const EventsPerRange = 5_000_000

// Timelines asks for each user's events in order, of those that pass the plan's filters.
type Timelines struct {
	// Marks lists up to 31 selectors. Bit k of an event's marks says that selector k chooses it.
	// A nil selector chooses none.
	Marks []*query.EventSelector
	// Needed has the bits of the marks of which an event must have one to be of interest.
	// A passive event gets only those that name it.
	Needed uint32
	// Hold has a field whose values are to be told apart, or none.
	Hold query.Fields
	// Groups numbers the events' groups, with whole lists.
	Groups *Groups
	// Only, unless it is nil, lists the users to follow. Passive lets any mark choose passive events.
	Only    []uint64
	Passive bool
}

// Marked is what a timeline knows of an event.
type Marked struct {
	Marks, Group uint32
	// Held tells the held values apart. Without those, the events of a unit keep their seq in it.
	Held uint64
}

// inOrder marks an event that is known to come after the one before, which has the same time.
const inOrder = 1 << 31

var timelineScanner = stream.NewUserScanner[Marked](EventsPerRange)

// Walk calls visit with the timeline of each user who has events of interest in the range. Calls with one
// worker never overlap.
//
// Reading seq would cost a quarter of the time. Events of one millisecond nearly always come in their
// stored order, one right after the other, so only the users for whom they do not are read again, sorted.
func (p *Plan) Walk(ctx context.Context, t Timelines, visit func(worker int, events []stream.Event[Marked])) error {
	t.Marks = slices.Clone(t.Marks)
	for bit, mark := range t.Marks {
		if mark != nil && len(mark.Names) == 0 && t.Needed>>bit&1 != 0 && !t.Passive {
			t.Marks[bit] = new(p.active(*mark))
		}
	}
	unsure, source := make([]proto.ColUInt64, stream.Workers), t.source(p)
	err := timelineScanner.Follow(ctx, p.Columnar, func(worker int, events []stream.Event[Marked]) {
		switch {
		case events[0].User == 0:
		case t.readsSeq(p):
			stream.OrderTies(events, func(event *Marked) uint64 { return event.Held })
			visit(worker, events)
		case inKnownOrder(events):
			visit(worker, events)
		default:
			unsure[worker] = append(unsure[worker], events[0].User)
		}
	}, source)
	if source.Only = slices.Concat(unsure...); err != nil || len(source.Only) == 0 {
		return err
	}
	source.Order = "user, time, seq"
	return timelineScanner.Follow(ctx, p.Columnar, visit, source)
}

// readsSeq is true where ties are common, since the events of a unit's people are stored apart.
func (t Timelines) readsSeq(p *Plan) bool { return !p.CountsUsers() && len(t.Hold) == 0 }

func inKnownOrder(events []stream.Event[Marked]) bool {
	for i := 1; i < len(events); i++ {
		if events[i].Time == events[i-1].Time && events[i].Data.Marks&inOrder == 0 {
			return false
		}
	}
	return true
}

// needed selects the events of interest.
func (t Timelines) needed() query.EventSelector {
	var needed []query.EventSelector
	for bit, mark := range t.Marks {
		if mark != nil && t.Needed>>bit&1 != 0 {
			needed = append(needed, *mark)
		}
	}
	return query.Union(needed...)
}

// marksOf gives the marks of an event that passes every filter.
func (t Timelines) marksOf(name string) (marks uint32) {
	for bit, mark := range t.Marks {
		if mark != nil && (len(mark.Names) == 0 || slices.Contains(mark.Names, name)) {
			marks |= 1 << bit
		}
	}
	return marks
}

// denied is SQL for the marks that their filters take from an event, and the fields that it reads.
func (t Timelines) denied(p *Plan) (sql string, fields query.Fields) {
	var terms []string
	for bit, mark := range t.Marks {
		if mark != nil && len(mark.Filters) > 0 {
			terms = append(terms, fmt.Sprintf("if(%s, toUInt32(0), toUInt32(%d))", p.Where(mark.Filters), 1<<bit))
			fields = append(fields, mark.Filters.Fields()...)
		}
	}
	return strings.Join(terms, " + "), fields
}

func (t Timelines) source(p *Plan) stream.Source[Marked] {
	var (
		users, held proto.ColUInt64
		times       proto.ColInt64
		denied      proto.ColUInt32
		opens       proto.ColBool
		marksByName []uint32
	)
	names := stream.NewText(&stream.Dictionary{})
	results, selected := t.Groups.Results(proto.Results{{Data: &users}, {Data: &times}, {Data: names}, {Data: &opens}})
	columns, needed, detail := "user, time, seq, event, is_opening", t.needed(), EachEvent
	if needed.Names == nil {
		detail = WholeEvents
	}
	deniedSQL, uses := t.denied(p)
	if deniedSQL != "" {
		results, selected = append(results, proto.ResultColumn{Data: &denied}), selected+", denied"
		columns += ", CAST(" + deniedSQL + " AS UInt32) AS denied"
	}
	for _, field := range t.Hold {
		results, selected = append(results, proto.ResultColumn{Data: &held}), selected+", held"
		columns += ", xxh3(CAST(" + TextSQL(p.key(field)) + " AS String)) AS held"
	}
	if t.readsSeq(p) {
		results, selected = append(results, proto.ResultColumn{Data: &held}), selected+", seq"
	}
	keepsUsers, byUser := len(p.renames()) == 0, p.CountsUsers()
	rows := p.WithWholeLists().Events(detail, needed, columns, append(uses, t.Hold...)...)
	return stream.Source[Marked]{
		SQL: "SELECT user, reinterpretAsInt64(time), event, is_opening" + selected + " FROM (" + rows + ")", Results: results,
		Only: t.Only,
		Add: func(into *stream.Timelines[Marked]) error {
			for _, name := range names.Dictionary.Values[len(marksByName):] {
				marksByName = append(marksByName, t.marksOf(name))
			}
			t.Groups.Next()
			events := into.Add(users)
			for row := range events {
				name, marks := names.Codes[row], marksByName[names.Codes[row]]
				if len(denied) > 0 {
					marks &^= denied[row]
				}
				// Where events are stored by name, only those that are stored alike are in order.
				if byUser && row > 0 && times[row] == times[row-1] && users[row] == users[row-1] &&
					(detail == WholeEvents || keepsUsers && name == names.Codes[row-1] && opens[row] == opens[row-1]) {
					marks |= inOrder
				}
				events[row].Time, events[row].Data = times[row], Marked{Marks: marks, Group: t.Groups.Of(row)}
			}
			for row, hash := range held {
				events[row].Data.Held = hash
			}
			return nil
		},
	}
}
