package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"footfall/query"
	"footfall/store/schema"
)

// KPIs lists what can be counted by the hour.
var KPIs = []string{"active_users", "new_users", "installs", "sessions", "session_seconds", "events", "page_views"}

// Hourly is SQL for some KPIs by hour. The breakdown begins with the fields that rows are split by.
type Hourly struct {
	// Sums gives day, the breakdown, hour and all_KPI for each KPI, in rows that add up. It may be empty.
	Sums string
	// ActiveHours gives user, day, hour and the breakdown for the active users that Sums leaves out. It may be empty.
	ActiveHours string
}

// hourly writes selects that each read the smallest table that has the query's fields.
type hourly struct {
	*Plan
	kpis     []string
	sessions *Sessions
}

// Hourly plans some KPIs. split is how many of platform and version begin the breakdown.
func (p *Plan) Hourly(ctx context.Context, kpis []string, split int) (planned Hourly, err error) {
	h := hourly{p, kpis, &Sessions{p: p, manifest: p.sessions}}
	presummed := p.Until.IsZero() && len(p.Fields().Without([]string{"platform", "version"}[:split]...)) == 0
	if h.wants("sessions", "session_seconds") || presummed && h.wants("installs", "events", "page_views") {
		if h.sessions, err = p.Sessions(ctx); err != nil {
			return planned, err
		}
	}
	var selects []string
	if h.wants("new_users") {
		selects = append(selects, h.sums(p.NewUserHours(), Parts{"new_users": "count()"}))
	}
	if !presummed {
		planned.ActiveHours = p.Events(UserHours, query.Events(), "user, day, hour")
		selects = append(selects, h.fromEvents()...)
	} else {
		// Active users never lag, since the events answer for the days that have changed.
		built, changed := h.sessions.manifest.DivideSums(p.From, p.To)
		if changed != "" {
			planned.ActiveHours = p.SQL("SELECT user, day, hour $by_values FROM events WHERE $changed AND $filters",
				Parts{"changed": changed + p.andActive()})
		}
		selects = append(selects, h.fromSums([]string{"none", "platform", "version"}[split], built)...)
	}
	planned.Sums = strings.Join(selects, " UNION ALL ")
	return planned, nil
}

// NewUserHours is SQL for user, day, hour and the breakdown of the first events ever that lie in the range
// and pass the filters.
func (p *Plan) NewUserHours() string { return p.firstEvents("user, day, hour", p.canBeNew()) }

func (h hourly) wants(kpis ...string) bool {
	return slices.ContainsFunc(kpis, func(kpi string) bool { return slices.Contains(h.kpis, kpi) })
}

func (h hourly) fromSums(split, upToDate string) (selects []string) {
	sums := func(builds string, columns Parts) string {
		return h.SQL("SELECT day $by_values, hour $amounts FROM hour_sums WHERE split = '$split' AND $builds AND $filters",
			Parts{"amounts": h.amounts(columns), "split": split, "builds": builds})
	}
	if h.wants("installs", "sessions", "session_seconds", "events", "page_views") {
		selects = append(selects, sums(h.sessions.manifest.CurrentSums(h.From, h.To), Parts{
			"installs": "installs", "sessions": "sessions", "session_seconds": "session_ms",
			"events": "events", "page_views": "page_views",
		}))
	}
	// Active users are read even if they are not wanted, so that every platform and version with an event appears.
	return append(selects, sums(upToDate, Parts{"active_users": "users"}))
}

func (h hourly) fromEvents() (selects []string) {
	if h.wants("events", "page_views") {
		selects = append(selects, h.sums(h.Events(EachEvent, query.Events(), "day, hour, event"),
			Parts{"events": "count()", "page_views": "countIf(event = '" + schema.PageView + "')"}))
	}
	if h.wants("installs") {
		selects = append(selects, h.sums(h.Events(UserHours, query.Events(schema.Install), "day, hour, user"),
			Parts{"installs": "uniqExactIf(user, user != 0)"}))
	}
	if h.wants("sessions", "session_seconds") {
		visits := h.SQL(`
			SELECT day $by_values, hour, toUInt64(dateDiff('millisecond', min(time), max(time))) AS ms
			FROM $events AND $range AND $filters AND user != 0 GROUP BY day $by, hour, $session`,
			Parts{"events": h.sessions.events(h.From, h.To, "1"), "session": eventSessionKey})
		selects = append(selects, h.sums(visits, Parts{"sessions": "count()", "session_seconds": "sum(ms)"}))
	}
	return selects
}

// sums aggregates rows that have a day, an hour and the breakdown, with one expression for each KPI.
func (h hourly) sums(rows string, aggregates Parts) string {
	return h.SQL("SELECT day $by, hour $amounts FROM ($rows) GROUP BY day $by, hour",
		Parts{"amounts": h.amounts(aggregates), "rows": rows})
}

// amounts lists a column for each wanted KPI, which is 0 where there is no expression for it.
func (h hourly) amounts(expressions Parts) string {
	var list strings.Builder
	for _, kpi := range h.kpis {
		list.WriteString(", " + cmp.Or(expressions[kpi], "toUInt64(0)") + " AS all_" + kpi)
	}
	return list.String()
}
