package plan

import (
	"context"
	"fmt"
	"time"

	"footfall/calendar"
	"footfall/query"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/schema"
)

// Sessions writes SQL about one published state of the sessions.
type Sessions struct {
	p        *Plan
	manifest *derive.SessionManifest
	// allNamed says that the source gave every session of the range its id, if the filters make that matter.
	allNamed bool
}

// Sessions returns the sessions of the range, and notes in AsOf if they lag by more than is usual.
func (p *Plan) Sessions(ctx context.Context) (*Sessions, error) {
	manifest, asOf, err := derive.Sessions(ctx, p.Project, p.From, p.To)
	if !asOf.IsZero() {
		p.AsOf = asOf
	}
	if err != nil {
		return nil, err
	}
	s := &Sessions{p: p, manifest: manifest}
	if manifest.FormerUser != "" {
		s.p = p.With(func(p *Plan) { p.agreesWith = manifest })
	}
	if !onlyOnName(p.Filters.OnEvents()) {
		sql := "SELECT toBool(count() = 0) FROM (SELECT 1 FROM session_rows WHERE " + s.current() + " AND session = 0 LIMIT 1)"
		s.allNamed, err = clickhouse.Cached(p.Project.DB, sql, func() (all bool, err error) {
			err = p.Scan(ctx, sql, &all)
			return all, err
		})
	}
	return s, err
}

// A session's key is computed alike from its row and, through events, from each of its events.
const (
	rowSessionKey   = "if(session != 0, cityHash64(user, session), cityHash64(user, precedence))"
	eventSessionKey = "if(session != 0, cityHash64(user, session), cityHash64(user, began))"
)

// All is SQL for every column of the sessions that start on the range's days, whatever the filters.
func (s *Sessions) All() string {
	return "SELECT *, precedence FROM session_rows WHERE " + s.current()
}

func (s *Sessions) current() string { return s.manifest.Current(s.p.From, s.p.To) }

// Rows is SQL for some columns of the sessions that start in the range and pass the filters, followed
// by the breakdown's aliases, which look at each session's first event.
func (s *Sessions) Rows(columns string) string {
	p := s.p
	parts := Parts{
		"columns": columns, "current": s.current(), "matches": p.Where(p.Filters.OnUsers()),
		"has_event": s.hasEvent(p.Filters.OnEvents()), "join": "", "settings": "",
	}
	parts["groups"], parts["key"] = p.SQL("$by_values", nil), eventKey
	if !p.By.AllDimensions() {
		parts["groups"] = p.groups()
		parts["firsts"] = s.firsts("")
		parts["join"] = p.SQL("LEFT ANY JOIN ($firsts) AS firsts ON $key = first_key", parts)
		parts["settings"] = "SETTINGS query_plan_join_swap_table = 0" // swapped, the join takes half as long again
	}
	return p.SQL(`
		SELECT $columns $groups FROM session_rows $join WHERE $current AND $range AND $matches AND $has_event $settings`,
		parts)
}

// RowsNaming is Rows for the columns user and events, in which the events that some cases select have other names.
func (s *Sessions) RowsNaming(cases []query.Case) string {
	p := s.p
	_, last := s.manifest.Reach(p.From, p.To)
	renamed := query.Computation{Cases: cases, Fallback: query.Fields{query.EventField}}.Field("", "", query.Text)
	return p.SQL(`
		SELECT user, CAST(names AS Array(LowCardinality(String))) AS events $by FROM ($rows) AS chosen JOIN (
			SELECT $key AS visit, arrayMap(e -> e.2, arrayReverseSort(groupArray((precedence, $name)))) AS names
			FROM $events GROUP BY visit
		) AS named USING visit`, Parts{
		"rows": s.Rows("user, " + rowSessionKey + " AS visit"), "key": eventSessionKey, "name": p.Value(renamed),
		"events": s.events(p.From, last, "1"),
	})
}

// firsts is SQL for first_key, some columns with a comma in front, and the breakdown's keys, of some events.
// Among them is each session's first, whose key its row gives too.
func (s *Sessions) firsts(columns string) string {
	return s.p.Filtered(nil).openings(eventKey+" AS first_key"+columns, "1",
		"first_key IN (SELECT "+eventKey+" FROM session_rows WHERE "+s.current()+")")
}

func onlyOnName(filters query.Filters) bool {
	return len(filters.Fields().Without(query.EventField.Name)) == 0
}

// hasEvent is the condition that a session's row has an event that passes all of some filters.
func (s *Sessions) hasEvent(filters query.Filters) string {
	s = s.seeing(s.p.findsPassive(filters))
	switch {
	case len(filters) == 0:
		return "1"
	case onlyOnName(filters) && !s.p.seesPassive:
		return "arrayExists(event -> " + s.p.Where(filters) + ", events)"
	}
	if s.allNamed {
		const key = "bitXor(user, bitRotateLeft(session, 1))"
		return key + " IN (" + s.matching(key, filters) + ")"
	}
	_, last := s.manifest.Reach(s.p.From, s.p.To)
	return fmt.Sprintf("%s IN (SELECT %s FROM %s AND %s)",
		rowSessionKey, eventSessionKey, s.events(s.p.From, last, "1"), s.p.Where(filters))
}

// matching is SQL for some columns over user and session, once or more for each session with an id that has an
// event which passes all of some filters.
func (s *Sessions) matching(columns string, filters query.Filters) string {
	_, last := s.manifest.Reach(s.p.From, s.p.To)
	reach := s.p.seeing(s.p.findsPassive(filters)).
		With(func(p *Plan) { p.To, p.Until, p.Filters, p.By = last, time.Time{}, filters, nil })
	if reach.allSteady(filters.Fields()) {
		return reach.openings(columns, reach.Where(filters), "1")
	}
	return reach.Events(WholeEvents, query.Events(), columns) + reach.andActive()
}

func (s *Sessions) seeing(passive bool) *Sessions {
	return &Sessions{p: s.p.seeing(passive), manifest: s.manifest, allNamed: s.allNamed}
}

// events is a FROM clause with its WHERE, for the events of some days and users, in which
// eventSessionKey is valid. An event without a session id belongs to the latest start before it.
// A passive one is among them only if that session is still open, or one with its id exists.
func (s *Sessions) events(from, to calendar.Day, users string) string {
	first, _ := s.manifest.Reach(from, to)
	current, ends, belongs := s.manifest.Current(first, to), "", s.p.andActive()
	if s.p.Extent.HasPassive && s.p.seesPassive {
		ends = fmt.Sprintf(", toUnixTimestamp64Milli(time) + toInt64(duration_ms) + %d AS ends",
			derive.SessionGap.Milliseconds())
		belongs = ` AND (NOT passive OR if(session = 0, toUnixTimestamp64Milli(time) <= ends,
			cityHash64(user, session) IN (SELECT cityHash64(user, session) FROM session_rows WHERE ` + current + ")))"
	}
	return s.p.eventsTable() + fmt.Sprintf(` ASOF LEFT JOIN (
			SELECT user AS starter, precedence AS began%s FROM session_rows WHERE %s AND session = 0 AND %s
		) AS starts ON user = starter AND precedence <= began
		WHERE day BETWEEN %s AND %s AND batch <= %d AND %[3]s`,
		ends, current, users, from.SQL(), to.SQL(), s.manifest.Through) + belongs
}

// ofEvents is SQL for the clock, user, measured and the breakdown of the selected events that pass the filters, where
// measured is the key of their session. A session within one day stands for its events, if only their names matter.
func (s *Sessions) ofEvents(selector query.EventSelector) string {
	p, filters := s.p, selector.Where(s.p.Filters...).Conditions()
	s = s.seeing(p.namesPassive(filters) || p.By.Has(query.EventField.Name))
	parts := Parts{"events": s.events(p.From, p.To, "1"), "matches": p.Where(filters), "key": eventSessionKey}
	const fromEvents = "SELECT $clock, user, $key AS measured $by_values FROM $events AND $range AND $matches"
	if len(p.By) > 0 || p.Interval == query.Hourly || !p.Until.IsZero() || !onlyOnName(filters) || s.p.seesPassive {
		return p.SQL(fromEvents, parts)
	}
	first, _ := s.manifest.Reach(p.From, p.To)
	parts["events"] = s.events(p.From, p.To,
		"user IN (SELECT user FROM session_rows WHERE "+s.manifest.Current(first, p.To)+" AND last_day > day)")
	parts["row_key"], parts["current"], parts["has_event"] = rowSessionKey, s.current(), s.hasEvent(filters)
	return p.SQL(`
		SELECT day, user, $row_key AS measured FROM session_rows WHERE $current AND last_day = day AND $has_event
		UNION ALL `+fromEvents, parts)
}

// PageViews is SQL for the range's page views: user, page, place among the session's views, the number of
// those views, stay as one more than the milliseconds or 0, and the breakdown. Most sessions' rows can answer
// for their views. The others, and any question about more than pages and dimensions, need the events.
func (s *Sessions) PageViews() (sql string) {
	p := s.p
	first, last := s.manifest.Reach(p.From, p.To)
	parts := Parts{
		"key": eventSessionKey, "row_key": rowSessionKey, "page_view": schema.PageView, "chosen": "1",
		"events": s.events(first, last, "1"), "current": s.current(),
		"mixed": "session_rows WHERE " + s.manifest.Current(first, p.To) + " AND NOT uniform",
		"keys":  p.keys(), "groups": p.groups(),
	}
	if p.Until.IsZero() && p.Fields().Without("page").AllDimensions() {
		sql = p.SQL(`
			SELECT user, page, place, page_views AS views, stay $by_values
			FROM session_rows ARRAY JOIN pages AS page, stays AS stay, arrayEnumerate(stays) AS place
			WHERE $current AND uniform AND $filters UNION ALL`, parts)
		parts["events"] = s.events(first, last, p.SQL("user IN (SELECT user FROM $mixed)", parts))
		parts["chosen"] = p.SQL("visit IN (SELECT $row_key FROM $mixed)", parts)
	}
	return sql + p.SQL(`
		SELECT user, page, toUInt32(number) AS place, toUInt32(numbers) AS views,
			toUInt32(least(1 + ifNull(toInt64(duration_ms), if(place = views, -1, next - ms)), 4294967295)) AS stay $groups
		FROM (
			SELECT user, page, duration_ms, $key AS visit, toUnixTimestamp64Milli(time) AS ms, $range AND $filters AS counted,
				row_number() OVER visits AS number, count() OVER visits AS numbers, leadInFrame(ms) OVER visits AS next $keys
			FROM $events AND event = '$page_view' AND user != 0 AND $chosen
			WINDOW visits AS (PARTITION BY visit ORDER BY time, seq ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
		) WHERE counted`, parts)
}
