package derive

import (
	"context"
	"math"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store/clickhouse"
	"footfall/store/stream"
)

// sessionRows holds the columns of session_rows.
type sessionRows struct {
	texts *sessionTexts

	days, lastDays                           proto.ColDate
	builds, users, sessions, seqs, durations proto.ColUInt64
	times                                    proto.ColInt64
	pageViews, stays                         proto.ColUInt32
	uniform                                  proto.ColBool
	pages, names                             stream.Texts
	dimensions                               dimensionColumns
}

func newSessionRows(texts *sessionTexts) *sessionRows {
	rows := &sessionRows{texts: texts, dimensions: texts.newColumns()}
	rows.pages.Text, rows.names.Text = stream.NewText(&texts.pages), stream.NewText(&texts.names)
	return rows
}

func (r *sessionRows) append(session []sessionEvent, build uint64, lastDay calendar.Day) {
	first := &session[0]
	r.days, r.lastDays = append(r.days, first.Data.day), append(r.lastDays, proto.Date(lastDay))
	r.builds, r.users = append(r.builds, build), append(r.users, first.User)
	r.sessions = append(r.sessions, first.Data.session)
	r.times, r.seqs = append(r.times, first.Time), append(r.seqs, first.Data.seq)
	r.durations = append(r.durations, sessionDuration(session))
	r.dimensions.append(r.texts.profile(first.Data.profile))
	for i := range session {
		r.names.Codes = append(r.names.Codes, session[i].Data.name)
	}
	r.names.EndRow()
	r.appendPages(session)
}

func (r *sessionRows) appendPages(session []sessionEvent) {
	first, uniform, views := &session[0].Data, true, uint32(0)
	var previous *sessionEvent
	for i := range session {
		view := &session[i]
		if !view.Data.isPageView {
			continue
		}
		if previous != nil && !previous.Data.isTimed {
			r.stays[len(r.stays)-1] = knownStay(view.Time - previous.Time)
		}
		stay := uint32(0)
		if view.Data.isTimed {
			stay = knownStay(int64(view.Data.stayMS))
		}
		r.pages.Codes, r.stays = append(r.pages.Codes, view.Data.page), append(r.stays, stay)
		uniform = uniform && view.Data.day == first.day && r.texts.sameProfile(view.Data.profile, first.profile)
		previous, views = view, views+1
	}
	r.pages.EndRow()
	r.pageViews, r.uniform = append(r.pageViews, views), append(r.uniform, uniform)
}

func knownStay(ms int64) uint32 { return uint32(min(ms+1, math.MaxUint32)) }

// sessionDuration is the sum of the page durations if the source gives any, else last event minus first.
func sessionDuration(session []sessionEvent) (ms uint64) {
	given := false
	for i := range session {
		if event := &session[i].Data; event.isPageView && event.isTimed {
			ms, given = ms+uint64(event.stayMS), true
		}
	}
	if given {
		return ms
	}
	return uint64(session[len(session)-1].Time - session[0].Time)
}

func (r *sessionRows) insert(ctx context.Context, db *clickhouse.Database) error {
	if len(r.days) == 0 {
		return nil
	}
	input := append(r.dimensions.input(), proto.Input{
		{Name: "day", Data: &r.days},
		{Name: "build", Data: &r.builds},
		{Name: "user", Data: &r.users},
		{Name: "session", Data: &r.sessions},
		{Name: "time", Data: proto.Alias(&r.times, "DateTime64(3, 'UTC')")},
		{Name: "seq", Data: &r.seqs},
		{Name: "last_day", Data: &r.lastDays},
		{Name: "duration_ms", Data: &r.durations},
		{Name: "page_views", Data: &r.pageViews},
		{Name: "pages", Data: &r.pages},
		{Name: "stays", Data: &proto.ColArr[uint32]{Offsets: r.pages.Ends, Data: &r.stays}},
		{Name: "events", Data: &r.names},
		{Name: "uniform", Data: &r.uniform},
	}...)
	return db.Columnar(ctx, ch.Query{Body: input.Into("session_rows"), Input: input})
}
