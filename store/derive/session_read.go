package derive

import (
	"context"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/clickhouse"
	"footfall/store/schema"
	"footfall/store/stream"
)

// sessionFacts is what sessions need to know of an event. Text is held as codes of a sessionTexts.
type sessionFacts struct {
	session, seq                            uint64
	name, page, profile, stayMS             uint32
	day                                     proto.Date
	hour                                    uint8
	isPageView, isEntry, isTimed, isPassive bool
	// isFormer marks a second copy of an event, under the user who had it when the sessions were published.
	isFormer bool
}

type sessionEvent = stream.Event[sessionFacts]

// sessionTexts gives meaning to the codes of one pass.
type sessionTexts struct {
	names, pages stream.Dictionary
	dimensions   []stream.Dictionary
	// profiles holds the codes of all dimensions, once for each run of events that share them.
	profiles []uint32
}

func newSessionTexts() *sessionTexts {
	return &sessionTexts{dimensions: make([]stream.Dictionary, len(schema.Dimensions))}
}

func (t *sessionTexts) profile(number uint32) []uint32 {
	return t.profiles[int(number)*len(t.dimensions):][:len(t.dimensions)]
}

func (t *sessionTexts) sameProfile(a, b uint32) bool {
	return a == b || slices.Equal(t.profile(a), t.profile(b))
}

// dimensionColumns has a column for each of Dimensions.
type dimensionColumns []*stream.Text

func (t *sessionTexts) newColumns() (columns dimensionColumns) {
	for i := range t.dimensions {
		columns = append(columns, stream.NewText(&t.dimensions[i]))
	}
	return columns
}

func (c dimensionColumns) append(profile []uint32) {
	for i, code := range profile {
		c[i].Codes = append(c[i].Codes, code)
	}
}

func (c dimensionColumns) input() (input proto.Input) {
	for i, name := range schema.Dimensions {
		input = append(input, proto.InputColumn{Name: name, Data: c[i]})
	}
	return input
}

// addProfiles returns the number of each row's profile.
func (t *sessionTexts) addProfiles(columns dimensionColumns, numbers []uint32) []uint32 {
	rows := columns[0].Rows()
	numbers = slices.Grow(numbers[:0], rows)[:rows]
	clear(numbers)
	for _, column := range columns {
		for row, code := range column.Codes[1:] {
			numbers[row+1] |= code ^ column.Codes[row]
		}
	}
	number := uint32(len(t.profiles)/len(columns)) - 1
	for row, differs := range numbers {
		if row == 0 || differs != 0 {
			number++
			for _, column := range columns {
				t.profiles = append(t.profiles, column.Codes[row])
			}
		}
		numbers[row] = number
	}
	return numbers
}

// sessionColumns lists what sessions read of an event, besides its user.
var sessionColumns = "time, seq, session, day, hour, entry, passive, duration_ms, event, page, " +
	strings.Join(schema.Dimensions, ", ")

// sessionEventsSQL selects what readSessionEvents reads.
func sessionEventsSQL(isFormer, from, condition string) string {
	return "SELECT user, " + isFormer + ", toUnixTimestamp64Milli(time)" + strings.TrimPrefix(sessionColumns, "time") +
		" FROM " + from + " WHERE " + condition
}

func readSessionEvents(
	ctx context.Context, db *clickhouse.Database, query ch.Query, texts *sessionTexts,
	into *stream.Timelines[sessionFacts],
) error {
	var (
		users, seqs, sessions    proto.ColUInt64
		times                    proto.ColInt64
		days                     proto.ColDate
		hours                    proto.ColUInt8
		entries, passive, former proto.ColBool
		stays                    proto.ColUInt32
		profiles                 []uint32
	)
	names, pages, durations := stream.NewText(&texts.names), stream.NewText(&texts.pages), stays.Nullable()
	results := proto.Results{
		{Data: &users}, {Data: &former}, {Data: &times}, {Data: &seqs}, {Data: &sessions}, {Data: &days}, {Data: &hours},
		{Data: &entries}, {Data: &passive}, {Data: durations}, {Data: names}, {Data: pages},
	}
	dimensions := texts.newColumns()
	for _, column := range dimensions {
		results = append(results, proto.ResultColumn{Data: column})
	}
	pageView := texts.names.Code(schema.PageView)
	query.Result, query.OnResult = results, func(context.Context, proto.Block) error {
		if len(users) > 0 {
			profiles = texts.addProfiles(dimensions, profiles)
		}
		events := into.Add(users)
		for row := range events {
			events[row].Time = times[row]
			events[row].Data = sessionFacts{
				session: sessions[row], seq: seqs[row], name: names.Codes[row], page: pages.Codes[row], profile: profiles[row],
				day: days[row], hour: hours[row], stayMS: stays[row], isTimed: durations.Nulls[row] == 0,
				isPageView: names.Codes[row] == pageView, isEntry: entries[row], isPassive: passive[row], isFormer: former[row],
			}
		}
		return nil
	}
	return db.Columnar(ctx, query)
}
