{{/* DuckDB on its own storage, with the events in time order. */}}

{{define "load"}}
CREATE TABLE e AS SELECT user_id, session_id, epoch_ms(ts) ts, event, page, os, city, channel, version
FROM read_json('{{.}}', format = 'newline_delimited', columns = {user_id: 'text', session_id: 'text', ts: 'bigint',
    event: 'text', page: 'text', os: 'text', city: 'text', channel: 'text', version: 'text'});
CHECKPOINT
{{end}}

{{define "range"}}ts >= '{{.From}}' AND ts < DATE '{{.To}}' + 1{{end}}

{{/* A session belongs to the day on which it starts, so the day before the range must be read too. */}}
{{define "sessions"}}
FROM e WHERE ts >= DATE '{{.From}}' - 1 AND ts < DATE '{{.To}}' + 1
{{end}}

{{define "having"}}
HAVING true {{with .Field}} AND arg_min({{.}}, ts) = '{{$.Value}}' {{end}} {{with .Event}} AND bool_or(event = '{{.}}') {{end}}
{{end}}

{{define "session having"}}
HAVING min(ts) >= '{{.From}}' {{with .Field}} AND any_value({{.}}) = '{{$.Value}}' {{end}} {{with .Event}} AND bool_or(event = '{{.}}') {{end}}
{{end}}

{{define "key"}}{{with .By}}arg_min({{.}}, ts){{else}}''{{end}}{{end}}

{{define "active"}}
{{if .Plain}}
SELECT ts::date, '', count(DISTINCT user_id) FROM e WHERE {{template "range" .}} GROUP BY 1
{{else}}
SELECT d, k, count(*) FROM (
    SELECT ts::date d, {{template "key" .}} k FROM e WHERE {{template "range" .}} GROUP BY d, user_id {{template "having" .}}
) GROUP BY d, k
{{end}}
{{end}}

{{define "cube"}}
SELECT coalesce(a, ''), coalesce(b, ''), coalesce(c, ''), coalesce(v, ''), count(*) FROM (
    SELECT arg_min(os, ts) a, arg_min(city, ts) b, arg_min(channel, ts) c, arg_min(version, ts) v
    FROM e WHERE {{template "range" .}} GROUP BY user_id {{template "having" .}}
) GROUP BY CUBE (a, b, c, v)
{{end}}

{{define "retention"}}
WITH a AS (
    SELECT user_id, ts::date d {{with .By}}, arg_min({{.}}, ts) k {{end}} {{with .Field}}, arg_min({{.}}, ts) v {{end}}
        {{with .Event}}, bool_or(event = '{{.}}') has {{end}}
    FROM e GROUP BY 1, 2
), f AS (
    SELECT user_id, min(d) f, {{if .By}}arg_min(k, d){{else}}''{{end}} k FROM a GROUP BY 1
    HAVING f >= '{{.From}}' {{if .Field}} AND arg_min(v, d) = '{{.Value}}' {{end}} {{if .Event}} AND arg_min(has, d) {{end}}
)
SELECT f.f, f.k, d - f.f, count(*) FROM a JOIN f USING (user_id) GROUP BY 1, 2, 3
{{end}}

{{define "hourly"}}
SELECT ts::date, version, {{or .By "''"}}, hour(ts), count(DISTINCT user_id) FROM e
WHERE {{template "range" .}} {{with .Field}} AND {{.}} = '{{$.Value}}' {{end}} {{with .Event}} AND event = '{{.}}' {{end}}
GROUP BY 1, 2, 3, 4
{{end}}

{{define "visits"}}
SELECT k, count(DISTINCT u), count(*) FILTER (n = 1), sum(d), count(*) FROM (
    SELECT any_value(user_id) u, {{with .By}}any_value({{.}}){{else}}''{{end}} k, epoch_ms(max(ts)) - epoch_ms(min(ts)) d,
        count(*) FILTER (event = 'page_view') n
    {{template "sessions" .}} GROUP BY session_id {{template "session having" .}}
) GROUP BY 1
{{end}}

{{define "paths"}}{{template "fold" .}}{{end}}

{{define "links"}}
SELECT step, p[step] AS source, coalesce(p[step + 1], '') AS target, count(*) c FROM (
    SELECT p, unnest(range(1, least(len(p), 5) + 1)) step FROM (
        SELECT min_by(page, ts, 6) {{if .Event}} FILTER (event = 'page_view') {{end}} p
        {{template "sessions" .}} AND event IN ('page_view', '{{.Event}}') GROUP BY session_id {{template "session having" .}}
    )
) GROUP BY 1, 2, 3
{{end}}

{{define "funnel"}}
WITH x AS (
    SELECT user_id u, ts, event, {{or .By "''"}} k, {{or .Field "''"}} v FROM e
    WHERE {{template "range" .}} AND event IN ('view_item', 'add_to_cart', 'checkout', 'pay')
),
s1 AS (SELECT *, max(ts) FILTER (event = 'view_item') OVER (PARTITION BY u ORDER BY ts) t1 FROM x),
s2 AS (SELECT *, max(t1) FILTER (event = 'add_to_cart' AND ts <= t1 + INTERVAL 1 DAY) OVER (PARTITION BY u ORDER BY ts) t2 FROM s1),
s3 AS (SELECT *, max(t2) FILTER (event = 'checkout' AND ts <= t2 + INTERVAL 1 DAY) OVER (PARTITION BY u ORDER BY ts) t3 FROM s2),
levels AS (
    SELECT first_k, l, count(*) c FROM (
        SELECT {{if .By}}arg_min(k, ts) FILTER (event = 'view_item'){{else}}''{{end}} first_k,
            max(CASE WHEN event = 'pay' AND ts <= t3 + INTERVAL 1 DAY THEN 4 WHEN t3 IS NOT NULL THEN 3
                WHEN t2 IS NOT NULL THEN 2 WHEN t1 IS NOT NULL THEN 1 ELSE 0 END) l
        FROM s3 GROUP BY u {{if .Field}} HAVING arg_min(v, ts) FILTER (event = 'view_item') = '{{.Value}}' {{end}}
    ) WHERE l > 0 GROUP BY 1, 2
)
SELECT first_k, step, sum(c) FROM (SELECT *, unnest(range(1, l + 1)) step FROM levels) GROUP BY 1, 2
{{end}}
