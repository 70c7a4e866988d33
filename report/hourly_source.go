package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footfall/store"
)

// hourlySource writes selects that give day, platform, version, the breakdown, a KPI's name and an
// array of its 24 amounts. They read the views and sums where those have the fields, and else the events.
type hourlySource struct {
	q        *Query
	kpis     []string
	sessions *Sessions
	// masked and presummed say that hour_masks and hour_sums have the fields that the query uses.
	masked, presummed bool
	parts             Parts
}

func newHourlySource(ctx context.Context, q *Query) (h *hourlySource, err error) {
	h = &hourlySource{q: q, sessions: &Sessions{}, kpis: slices.DeleteFunc(slices.Clone(KPIs), func(kpi string) bool {
		return q.Given("kpi") && !slices.Contains(q.List("kpi"), kpi)
	})}
	h.masked = q.cutoff.IsZero() && q.usesOnly(func(f Field) bool { return f.Name == "platform" || f.Name == "version" })
	h.presummed = h.masked && q.usesOnly(func(f Field) bool { return q.Text("split") == "version" || q.Text("split") == f.Name })
	keys := map[string]string{
		"version": "platform AS key0, version AS key1", "platform": "platform AS key0, NULL AS key1", "none": "NULL AS key0, NULL AS key1",
	}[q.Text("split")]
	h.parts = Parts{"keys": q.SQL("day, "+keys+" $by_values", nil), "key": q.SQL("day, key0, key1 $by", nil)}
	if h.wants("sessions", "session_seconds") || h.presummed && h.wants("installs", "events", "page_views") {
		h.sessions, err = q.Sessions(ctx)
	} else if h.presummed {
		h.sessions.manifest, err = q.Project.PublishedSessions(ctx)
	}
	return h, err
}

// usesOnly reports whether every field of the filters and the breakdown is of some kind.
func (q *Query) usesOnly(kind func(Field) bool) bool {
	return !slices.ContainsFunc(q.By, func(f Field) bool { return !kind(f) }) &&
		!slices.ContainsFunc(q.Filters, func(f Filter) bool { return !kind(f.Field) })
}

func (h *hourlySource) wants(kpis ...string) bool {
	return slices.ContainsFunc(kpis, func(kpi string) bool { return slices.Contains(h.kpis, kpi) })
}

func (h *hourlySource) sql(text string, more Parts) string {
	maps.Copy(h.parts, more)
	return h.q.SQL(text, h.parts)
}

func (h *hourlySource) selects() (selects []string) {
	q := h.q
	if h.wants("new_users") {
		selects = append(selects, h.sums(q.hourlyNewcomers(), Parts{"new_users": "count()"}))
	}
	scope := q.SQL(" WHERE $range AND $filters", nil)
	if !h.presummed {
		return slices.Concat(selects, h.activeUsers(scope), h.fromEvents("events"+scope))
	}
	manifest := h.sessions.manifest
	sums := q.SQL("hour_sums WHERE split = '$split' AND $current AND $filters", Parts{"split": q.Text("split"), "current": manifest.Current(q.From, q.To)})
	if h.wants("installs", "sessions", "session_seconds", "events", "page_views") {
		selects = append(selects, h.sums(sums, Parts{
			"installs": "sum(installs)", "sessions": "sum(sessions)", "session_seconds": "sum(session_ms)",
			"events": "sum(events)", "page_views": "sum(page_views)",
		}))
	}
	// Active users never lag: the views answer for the days whose sums are out of date.
	if slices.ContainsFunc(manifest.Changed, func(day store.Day) bool { return q.From <= day && day <= q.To }) {
		changed := "day IN " + store.NumberList(manifest.Changed)
		selects, sums = append(selects, h.activeUsers(scope+" AND "+changed)...), sums+" AND NOT "+changed
	}
	return append(selects, h.sums(sums, Parts{"active_users": "sum(users)"}))
}

// activeUsers also gives rows without amounts, so that every platform and version with an event appears.
func (h *hourlySource) activeUsers(scope string) []string {
	if !h.wants("active_users") {
		return []string{h.present("events" + scope)}
	}
	masks := h.masks("events" + scope)
	if h.masked {
		masks = h.sql("SELECT $keys, groupBitOr(hours) AS mask FROM hour_masks $scope GROUP BY $key, user", Parts{"scope": scope})
	}
	return []string{h.distinctUsers("active_users", masks), h.present("events" + scope + " AND user = 0")}
}

func (h *hourlySource) fromEvents(events string) (selects []string) {
	if h.wants("events", "page_views") {
		selects = append(selects, h.sums(events, Parts{"events": "count()", "page_views": "countIf(event = '" + store.PageView + "')"}))
	}
	if h.wants("installs") {
		selects = append(selects, h.distinctUsers("installs", h.masks(events+" AND event = '"+store.Install+"'")))
	}
	if h.wants("sessions", "session_seconds") {
		selects = append(selects, h.spread(h.sql(`
			SELECT $key, hour, count() AS all_sessions, sum(ms) AS all_session_seconds FROM (
				SELECT $keys, hour, toUInt64(dateDiff('millisecond', min(time), max(time))) AS ms
				FROM $events AND $range AND $filters AND user != 0 GROUP BY $key, hour, $session
			) GROUP BY $key, hour`,
			Parts{"events": h.sessions.events(h.q.From, h.q.To, "1"), "session": eventSessionKey}), []string{"sessions", "session_seconds"}))
	}
	return selects
}

func (h *hourlySource) present(from string) string {
	return h.sql("SELECT $key, '' AS kpi, emptyArrayUInt64() AS amounts FROM (SELECT DISTINCT $keys FROM $source)", Parts{"source": from})
}

// sums aggregates a source that has an hour, with one expression for each KPI.
func (h *hourlySource) sums(from string, aggregates Parts) string {
	kpis, list := slices.Sorted(maps.Keys(aggregates)), ""
	for _, kpi := range kpis {
		list += fmt.Sprintf(", %s AS all_%s", aggregates[kpi], kpi)
	}
	return h.spread(h.sql("SELECT $keys, hour $list FROM $source GROUP BY $key, hour", Parts{"list": list, "source": from}), kpis)
}

// spread turns rows for each hour, with a column all_KPI for each KPI, into arrays.
func (h *hourlySource) spread(hours string, kpis []string) string {
	var arrays []string
	for _, kpi := range kpis {
		arrays = append(arrays, "groupArrayInsertAt(all_"+kpi+", hour)")
	}
	return h.sql(`
		SELECT $key, kpi, amounts FROM (SELECT $key, [$arrays] AS arrays FROM ($hours) GROUP BY $key)
		ARRAY JOIN ['$kpis'] AS kpi, arrays AS amounts`,
		Parts{"arrays": strings.Join(arrays, ", "), "hours": hours, "kpis": strings.Join(kpis, "', '")})
}

// masks gives each user's hours under each key, as bits.
func (h *hourlySource) masks(events string) string {
	return h.sql("SELECT $keys, groupBitOr(bitShiftLeft(toUInt32(1), hour)) AS mask FROM $events AND user != 0 GROUP BY $key, user",
		Parts{"events": events})
}

// distinctUsers counts users by mask, before it takes the far fewer distinct masks apart.
func (h *hourlySource) distinctUsers(kpi, masks string) string {
	return h.spread(h.sql(`
		SELECT $key, toUInt8(arrayJoin(bitPositionsToArray(mask))) AS hour, sum(users) AS all_$kpi
		FROM (SELECT $key, mask, count() AS users FROM ($masks) GROUP BY $key, mask) GROUP BY $key, hour`,
		Parts{"kpi": kpi, "masks": masks}), []string{kpi})
}
