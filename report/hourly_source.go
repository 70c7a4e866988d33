package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/store/schema"
)

// hourlySource writes selects that give day, the breakdown, hour and an amount for each KPI. Each reads
// the smallest table that has the query's fields. The breakdown begins with the fields that rows are split by.
type hourlySource struct {
	q        *Query
	kpis     []string
	sessions *Sessions
	// presummed says that hour_sums has the fields that the query uses.
	presummed bool
}

// hourlySplits names the fields that each choice of split gives rows for.
var hourlySplits = map[string][]string{"version": {"platform", "version"}, "platform": {"platform"}}

func newHourlySource(ctx context.Context, q *Query) (h *hourlySource, err error) {
	split := hourlySplits[q.Text("split")]
	h = &hourlySource{
		sessions:  &Sessions{manifest: q.built},
		kpis:      slices.DeleteFunc(slices.Clone(KPIs), func(kpi string) bool { return q.Given("kpi") && !slices.Contains(q.List("kpi"), kpi) }),
		presummed: q.cutoff.IsZero() && q.usesOnly(func(f Field) bool { return slices.Contains(split, f.Name) }),
	}
	h.q = q.With(func(all *Query) {
		all.By = nil
		for _, name := range split {
			all.By = append(all.By, Field{Name: name, Type: Text, SQL: name, Dimension: true})
		}
		all.By = append(all.By, q.By...)
	})
	if h.wants("sessions", "session_seconds") || h.presummed && h.wants("installs", "events", "page_views") {
		h.sessions, err = q.Sessions(ctx)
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

func (h *hourlySource) selects() (selects []string) {
	q := h.q
	if h.wants("new_users") {
		selects = append(selects, h.sums(q.hourlyNewcomers(), Parts{"new_users": "count()"}))
	}
	if !h.presummed {
		return append(selects, h.fromEvents()...)
	}
	sums := func(builds string, columns Parts) string {
		return q.SQL("SELECT day $by_values, hour $amounts FROM hour_sums WHERE split = '$split' AND $builds AND $filters",
			Parts{"amounts": h.amounts(columns), "split": q.Text("split"), "builds": builds})
	}
	if h.wants("installs", "sessions", "session_seconds", "events", "page_views") {
		selects = append(selects, sums(h.sessions.manifest.Current(q.From, q.To), Parts{
			"installs": "installs", "sessions": "sessions", "session_seconds": "session_ms", "events": "events", "page_views": "page_views",
		}))
	}
	// Active users are read even if they are not wanted, so that every platform and version with an event appears.
	built, _ := h.sessions.manifest.Divide(q.From, q.To)
	return append(selects, sums(built, Parts{"active_users": "users"}))
}

// activeHours is SQL for user, day, hour and the breakdown, for the active users that selects leaves out. They never
// lag, since the events answer for the days that have changed. It is empty if selects has them all.
func (h *hourlySource) activeHours() string {
	q := h.q
	columns := q.SQL("user, day, hour $by_values", nil)
	_, changed := h.sessions.manifest.Divide(q.From, q.To)
	switch {
	case h.presummed && changed == "":
		return ""
	case h.presummed:
		return "SELECT " + columns + " FROM events WHERE " + changed + " AND " + AllOf(q.Filters)
	case !AllDimensions(q.By):
		return "SELECT " + columns + q.SQL(" FROM events WHERE $range AND $filters", nil)
	}
	return q.listedEvents(columns, q.Filters)
}

func (h *hourlySource) fromEvents() (selects []string) {
	q := h.q
	events := q.SQL("events WHERE $range AND $filters", nil)
	if h.wants("events", "page_views") {
		selects = append(selects, h.sums(events, Parts{"events": "count()", "page_views": "countIf(event = '" + schema.PageView + "')"}))
	}
	if h.wants("installs") {
		selects = append(selects, h.sums(events+" AND user != 0 AND event = '"+schema.Install+"'", Parts{"installs": "uniqExact(user)"}))
	}
	if h.wants("sessions", "session_seconds") {
		selects = append(selects, q.SQL(`
			SELECT day $by, hour $amounts FROM (
				SELECT day $by_values, hour, toUInt64(dateDiff('millisecond', min(time), max(time))) AS ms
				FROM $events AND $range AND $filters AND user != 0 GROUP BY day $by, hour, $session
			) GROUP BY day $by, hour`, Parts{
			"amounts": h.amounts(Parts{"sessions": "count()", "session_seconds": "sum(ms)"}),
			"events":  h.sessions.events(q.From, q.To, "1"), "session": eventSessionKey,
		}))
	}
	return selects
}

// sums aggregates a source that has an hour, with one expression for each KPI.
func (h *hourlySource) sums(from string, aggregates Parts) string {
	return h.q.SQL("SELECT day $by_values, hour $amounts FROM $source GROUP BY day $by, hour", Parts{"amounts": h.amounts(aggregates), "source": from})
}

// amounts lists a column for each wanted KPI, which is 0 where there is no expression for it.
func (h *hourlySource) amounts(expressions Parts) string {
	var list strings.Builder
	for _, kpi := range h.kpis {
		list.WriteString(", " + cmp.Or(expressions[kpi], "toUInt64(0)") + " AS all_" + kpi)
	}
	return list.String()
}
