package report

import (
	"context"
	"strings"

	"footfall/store/schema"
)

func init() {
	Register(Report{
		Name: "pages", Title: "Pages", Group: Behaviour, Position: 50,
		Summary: "How often each page was viewed, for how long, and how many sessions began or ended there.",
		Params:  Shared(pagePatterns),
		Run:     pages,
		People:  People{Counts: map[string]string{"visitors": "Visitors"}, Find: pageVisitors},
	})
}

func pages(ctx context.Context, q *Query) (*Table, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	columns := q.Columns([]Column{{Name: "page", Label: "Page", Type: Text, Key: true}},
		Column{Name: "views", Label: "Views", Type: Integer, Help: "Page views by users."},
		Column{Name: "visitors", Label: "Visitors", Type: Integer, Help: "Distinct users who viewed the page."},
		Column{Name: "entries", Label: "Entries", Type: Integer, Help: "Views that were the first of their session."},
		Column{Name: "exits", Label: "Exits", Type: Integer, Help: "Views that were the last of their session."},
		Column{Name: "avg_seconds", Label: "Time on page", Type: Seconds, Help: "Mean of the source's durations, or else of the time until the session's next page view."})
	return sessions.finish(q.SelectPage(ctx, columns, q.SQL(`
		SELECT $name AS name $by, count() AS total, uniqExact(user), countIf(place = 1), countIf(place = views),
			(sum(stay) - countIf(stay > 0)) / countIf(stay > 0) / 1000
		FROM ($views) GROUP BY name $by`,
		Parts{"name": groupedPage(q), "views": strings.Join(pageViews(q, sessions), " UNION ALL ")}), q.SQL("total DESC, name $by", nil)))
}

func pageVisitors(ctx context.Context, q *Query, c *Count) ([]uint64, error) {
	sessions, err := q.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	return c.usersOf(ctx, q, strings.Join(pageViews(q, sessions), " UNION ALL "), c.is(q, "page", groupedPage(q)))
}

func groupedPage(q *Query) string {
	if !q.Given("group") {
		return "page"
	}
	sql := "multiIf("
	for _, pattern := range q.List("group") {
		sql += "match(page, " + q.Bind(PatternRegexp(pattern)) + "), " + q.Bind(pattern) + ", "
	}
	return sql + "page)"
}

// pageViews is SQL for the range's page views, each with its place among its session's views and its
// stay, as session_rows encodes that. Most sessions' rows can answer for their views. The others, and
// any question about more than pages and dimensions, need the events.
func pageViews(q *Query, s *Sessions) (sources []string) {
	first, last := s.manifest.Reach(q.From, q.To)
	parts := Parts{
		"key": eventSessionKey, "page_view": schema.PageView, "chosen": "1", "events": s.events(first, last, "1"),
		"current": s.manifest.Current(q.From, q.To), "touching": s.manifest.Current(first, q.To), "row_key": rowSessionKey,
	}
	if q.cutoff.IsZero() && q.usesOnly(func(f Field) bool { return f.Dimension || f.Name == "page" }) {
		sources = append(sources, q.SQL(`
			SELECT user, page, place, page_views AS views, stay $by_values
			FROM session_rows ARRAY JOIN pages AS page, stays AS stay, arrayEnumerate(stays) AS place
			WHERE $current AND uniform AND $filters`, parts))
		parts["events"] = s.events(first, last, q.SQL("user IN (SELECT user FROM session_rows WHERE $touching AND NOT uniform)", parts))
		parts["chosen"] = q.SQL("visit IN (SELECT $row_key FROM session_rows WHERE $touching AND NOT uniform)", parts)
	}
	return append(sources, q.SQL(`
		SELECT user, page, toUInt32(number) AS place, toUInt32(numbers) AS views,
			toUInt32(least(1 + ifNull(toInt64(duration_ms), if(place = views, -1, next - ms)), 4294967295)) AS stay $by
		FROM (
			SELECT user, page, duration_ms, $key AS visit, toUnixTimestamp64Milli(time) AS ms, $range AND $filters AS counted,
				row_number() OVER visits AS number, count() OVER visits AS numbers, leadInFrame(ms) OVER visits AS next $by_values
			FROM $events AND event = '$page_view' AND user != 0 AND $chosen
			WINDOW visits AS (PARTITION BY visit ORDER BY time, seq ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
		) WHERE counted`, parts))
}
