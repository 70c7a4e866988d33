package derive

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

// EventBits is how many names of events can have a bit in user_hours.
const EventBits = 64

// userHours holds the columns of user_hours.
type userHours struct {
	run   *sessionRun
	texts *sessionTexts
	// bitOf holds each name's bit, or 0.
	bitOf []uint64
	// listedIn holds, for each name without a bit, one more than the last row that lists it.
	listedIn []int

	days                proto.ColDate
	builds, users, bits proto.ColUInt64
	hours               proto.ColUInt8
	places              proto.ColUInt32
	names               stream.Texts
	dimensions          dimensionColumns
}

func newUserHours(run *sessionRun, texts *sessionTexts) *userHours {
	return &userHours{
		run: run, texts: texts, bitOf: run.eventBits(texts.names.Values), listedIn: make([]int, len(texts.names.Values)),
		names: stream.Texts{Text: stream.NewText(&texts.names)}, dimensions: texts.newColumns(),
	}
}

// eventBits hands out the bits that are still free. Names come in the order of their first event, so common ones come early.
func (r *sessionRun) eventBits(names []string) []uint64 {
	bits := make([]uint64, len(names))
	for i, name := range names {
		if len(r.names) < EventBits && !slices.Contains(r.names, name) {
			r.names = append(r.names, name)
		}
		if number := slices.Index(r.names, name); number >= 0 {
			bits[i] = 1 << number
		}
	}
	return bits
}

// append takes one user's events in order.
func (h *userHours) append(events []sessionEvent) {
	for len(events) > 0 {
		first, count := &events[0].Data, 1
		for ; count < len(events); count++ {
			if next := &events[count].Data; next.hour != first.hour || next.day != first.day || !h.texts.sameProfile(next.profile, first.profile) {
				break
			}
		}
		if h.run.wanted[first.day] {
			h.appendRow(events[:count])
		}
		events = events[count:]
	}
}

func (h *userHours) appendRow(events []sessionEvent) {
	first, place := &events[0], uint32(0)
	if last := len(h.days) - 1; last >= 0 && h.users[last] == first.User && h.days[last] == first.Data.day {
		place = h.places[last] + 1
	}
	h.places = append(h.places, place)
	h.days, h.builds = append(h.days, first.Data.day), append(h.builds, h.run.number.Build(calendar.Day(first.Data.day)))
	h.users, h.hours = append(h.users, first.User), append(h.hours, first.Data.hour)
	h.dimensions.append(h.texts.profile(first.Data.profile))
	var bits uint64
	for i := range events {
		name := events[i].Data.name
		if bits |= h.bitOf[name]; h.bitOf[name] == 0 && h.listedIn[name] != len(h.days) {
			h.listedIn[name], h.names.Codes = len(h.days), append(h.names.Codes, name)
		}
	}
	h.bits = append(h.bits, bits)
	h.names.EndRow()
}

func (h *userHours) insert(ctx context.Context, db *clickhouse.Database) error {
	if len(h.days) == 0 {
		return nil
	}
	input := append(h.dimensions.input(), proto.Input{
		{Name: "day", Data: &h.days},
		{Name: "build", Data: &h.builds},
		{Name: "user", Data: &h.users},
		{Name: "hour", Data: &h.hours},
		{Name: "place", Data: &h.places},
		{Name: "event_bits", Data: &h.bits},
		{Name: "other_events", Data: &h.names},
	}...)
	return db.Columnar(ctx, ch.Query{Body: input.Into("user_hours"), Input: input})
}
