package plan

import (
	"context"
	"math"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/query"
	"footfall/store/stream"
)

// Session is what a walk knows of a session. Row numbers its period and group.
type Session struct {
	Row, PageViews uint32
	MS             uint64
}

// isEvent stands in place of MS for an event, which the walk joins to the session with the same Time.
const isEvent = math.MaxUint64

var sessionScanner = stream.NewUserScanner[Session](EventsPerRange)

// Walk calls visit with each user's sessions of those in Rows that meet a condition on page_views, in no order.
// A session comes once for each of its groups. rows may get some without sessions, and check is called as it grows.
//
// Where sessions need their events for a breakdown or a filter, both are joined here if they can be. The engine
// would take twice as long to build its hash table.
func (s *Sessions) Walk(
	ctx context.Context, rows *PeriodRows, condition string, check func() error,
	visit func(worker int, sessions []stream.Event[Session]),
) error {
	p, sessions := s.p, *s
	var sources []stream.Source[Session]
	switch onEvents := p.Filters.OnEvents(); {
	case s.joinsFirstEvents():
		sessions.p = p.GroupedBy()
		ungrouped := rows.ungrouped()
		sources = append(sources, sessions.source(ungrouped, eventKey, condition, check), s.firstEvents(rows, check))
	case s.allNamed && len(p.By) == 0 && len(onEvents) > 0:
		sessions.p = p.Filtered(p.Filters.OnUsers())
		sources = append(sources, sessions.source(rows, "session", condition, check), s.matchingEvents(onEvents))
	default:
		return sessionScanner.Follow(ctx, p.Columnar, visit, s.source(rows, "0", condition, check))
	}
	regroups := len(p.By) > 0
	return sessionScanner.Follow(ctx, p.Columnar, func(worker int, events []stream.Event[Session]) {
		if sessions := joinEvents(events, regroups); len(sessions) > 0 {
			visit(worker, sessions)
		}
	}, sources...)
}

// joinsFirstEvents leaves a breakdown with very many values to the engine, where a filter narrows it first.
func (s *Sessions) joinsFirstEvents() bool {
	p := s.p
	hasManyValues := func(f query.Field) bool { return f.Origin != query.Property || !p.column(f).LowCardinality }
	return !p.By.AllDimensions() && !p.By.HasList() && (len(p.Filters) == 0 || !slices.ContainsFunc(p.By, hasManyValues))
}

// joinEvents returns the sessions alone. With regroups they take the row of their event, and otherwise need one.
func joinEvents(events []stream.Event[Session], regroups bool) []stream.Event[Session] {
	sessions := events[:0]
	for start, end := 0, 0; start < len(events); start = end {
		row, found := uint32(0), false
		for ; end < len(events) && events[end].Time == events[start].Time; end++ {
			if events[end].Data.MS == isEvent {
				row, found = events[end].Data.Row, true
			}
		}
		for _, session := range events[start:end] {
			if session.Data.MS != isEvent && (found || regroups) {
				if found && regroups {
					session.Data.Row = row
				}
				sessions = append(sessions, session)
			}
		}
	}
	return sessions
}

// rowNumbers gives the row of each line of a query's blocks.
type rowNumbers interface {
	Results(results proto.Results, period string) (proto.Results, string)
	Next() []uint32
}

func (s *Sessions) source(rows rowNumbers, key, condition string, check func() error) stream.Source[Session] {
	var (
		users, keys, durations proto.ColUInt64
		pageViews              proto.ColUInt32
	)
	results := proto.Results{{Data: &users}, {Data: &durations}, {Data: &pageViews}}
	columns := "user, duration_ms, page_views"
	if key != "0" {
		results, columns = append(results, proto.ResultColumn{Data: &keys}), columns+", joined"
	}
	results, groups := rows.Results(results, "$period")
	return stream.Source[Session]{
		SQL: "SELECT " + columns + groups + " FROM (" + s.Rows("day, user, page_views, duration_ms, "+key+" AS joined") +
			") WHERE " + condition,
		Filtered: true, Results: results,
		Add: func(into *stream.Timelines[Session]) error {
			events := into.Add(users)
			for i, row := range rows.Next() {
				events[i].Time, events[i].Data = 0, Session{row, pageViews[i], durations[i]}
			}
			for i, key := range keys {
				events[i].Time = int64(key)
			}
			return check()
		},
	}
}

func (s *Sessions) firstEvents(rows *PeriodRows, check func() error) stream.Source[Session] {
	var users, keys proto.ColUInt64
	results, groups := rows.Results(proto.Results{{Data: &users}, {Data: &keys}}, "$period")
	return stream.Source[Session]{
		SQL: "SELECT user, first_key" + groups + " FROM (SELECT user, day, first_key" + s.p.groups() +
			" FROM (" + s.firsts(", user, day") + "))",
		Results: results,
		Add: func(into *stream.Timelines[Session]) error {
			events := into.Add(users)
			for i, row := range rows.Next() {
				events[i].Time, events[i].Data = int64(keys[i]), Session{Row: row, MS: isEvent}
			}
			return check()
		},
	}
}

func (s *Sessions) matchingEvents(filters query.Filters) stream.Source[Session] {
	var users, ids proto.ColUInt64
	return stream.Source[Session]{
		SQL:     "SELECT user, session FROM (" + s.matching("user, session", filters) + ")",
		Results: proto.Results{{Data: &users}, {Data: &ids}},
		Add: func(into *stream.Timelines[Session]) error {
			events := into.Add(stream.DropRepeats(users, ids))
			for i := range events {
				events[i].Time, events[i].Data = int64(ids[i]), Session{MS: isEvent}
			}
			return nil
		},
	}
}
