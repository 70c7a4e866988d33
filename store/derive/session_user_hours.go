package derive

import (
	"context"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/clickhouse"
)

// userHours holds the columns of user_hours.
type userHours struct {
	run   *sessionRun
	texts *sessionTexts

	days          proto.ColDate
	builds, users proto.ColUInt64
	hours         proto.ColUInt8
	places        proto.ColUInt32
	dimensions    dimensionColumns
}

func newUserHours(run *sessionRun, texts *sessionTexts) *userHours {
	return &userHours{run: run, texts: texts, dimensions: texts.newColumns()}
}

// append takes one user's events in order.
func (h *userHours) append(events []sessionEvent) {
	for len(events) > 0 {
		first, count := &events[0].Data, 1
		for ; count < len(events); count++ {
			if next := &events[count].Data; next.hour != first.hour || next.day != first.day ||
				!h.texts.sameProfile(next.profile, first.profile) {
				break
			}
		}
		if h.run.builds[first.day] != 0 {
			h.appendRow(&events[0])
		}
		events = events[count:]
	}
}

func (h *userHours) appendRow(first *sessionEvent) {
	var place uint32
	if last := len(h.days) - 1; last >= 0 && h.users[last] == first.User && h.days[last] == first.Data.day {
		place = h.places[last] + 1
	}
	h.places = append(h.places, place)
	h.days, h.builds = append(h.days, first.Data.day), append(h.builds, h.run.builds[first.Data.day])
	h.users, h.hours = append(h.users, first.User), append(h.hours, first.Data.hour)
	h.dimensions.append(h.texts.profile(first.Data.profile))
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
	}...)
	return db.Columnar(ctx, ch.Query{Body: input.Into("user_hours"), Input: input})
}
