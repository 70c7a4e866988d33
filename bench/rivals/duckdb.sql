{{/* DuckDB on its own storage, with the events in time order. */}}

{{define "type"}}
{{- if eq .Type "whole"}}integer{{else if eq .Type "decimal"}}double{{else if eq .Type "boolean"}}boolean
{{- else if eq .Type "time"}}timestamp{{else if eq .Type "list"}}text[]{{else}}text{{end}}
{{- end}}

{{define "file"}}
read_json('{{.File}}', format = 'newline_delimited', columns = {user_id: 'text', session_id: 'text',
    ts: '{{if .Properties}}timestamp{{else}}bigint{{end}}',
    event: 'text', page: 'text', os: 'text', city: 'text', channel: 'text', version: 'text'
    {{with .Properties}}, event_id: 'uuid', anonymous_id: 'text' {{range .}}, {{.Name}}: '{{template "type" .}}'{{end}} {{end}}
    {{with .Traits}}, traits: 'struct({{range $i, $p := .}}{{if $i}}, {{end}}{{.Name}} {{template "type" .}}{{end}})' {{end}}
})
{{end}}

{{define "load"}}
{{if .Traits}}
ATTACH '{{.Staging}}' AS staging;
CREATE TABLE staging.sent AS FROM {{template "file" .}};
CHECKPOINT staging
{{else}}
CREATE TABLE e AS SELECT * REPLACE (epoch_ms(ts) AS ts) FROM {{template "file" .}};
CHECKPOINT
{{end}}
{{end}}

{{/* Gives every event its resolved user, and that user's properties as columns. */}}
{{define "resolve"}}
CREATE TABLE e AS
SELECT coalesce(known, anonymous_id) user_id, sent.* EXCLUDE (user_id, traits) {{range .Traits}}, people.{{.Name}}{{end}}
FROM staging.sent LEFT JOIN (
    SELECT anonymous_id, user_id known, unnest(traits) FROM staging.sent WHERE event = '$identify'
) people USING (anonymous_id) WHERE event != '$identify' ORDER BY ts;
DETACH staging;
CHECKPOINT
{{end}}

{{define "test"}}
{{- if eq .Test "set"}}{{.Name}} IS NOT NULL
{{- else if and (eq .Type "list") (eq .Test "contains")}}len(list_filter({{.Name}}, lambda x: contains(lower(x), {{.Literals ""}}))) > 0
{{- else if eq .Type "list"}}({{range $i, $x := .Elements}}{{if $i}} OR {{end}}list_contains({{$.Name}}, '{{$x}}'){{end}})
{{- else if eq .Test "contains"}}contains(lower({{.Name}}), {{.Literals ""}})
{{- else if eq .Test "starts_with"}}starts_with({{.Name}}, {{.Literals ""}})
{{- else if eq .Test "matches"}}regexp_matches({{.Name}}, {{.Literals ""}})
{{- else}}{{template "comparison" .}}{{end}}
{{- end}}

{{define "range"}}ts >= '{{.From}}' AND ts < DATE '{{.To}}' + 1{{end}}

{{/* A session belongs to the day on which it starts, so the day before the range must be read too. */}}
{{define "sessions"}}
FROM e WHERE ts >= DATE '{{.From}}' - 1 AND ts < DATE '{{.To}}' + 1 {{template "where" .}}
{{end}}

{{define "having"}}
HAVING true {{with .Field}} AND arg_min({{.}}, ts) = '{{$.Value}}' {{end}} {{if .Some}} AND bool_or({{template "some" .}}) {{end}}
{{end}}

{{define "session having"}}
HAVING min(ts) >= '{{.From}}' {{with .Field}} AND any_value({{.}}) = '{{$.Value}}' {{end}} {{if .Some}} AND bool_or({{template "some" .}}) {{end}}
{{end}}

{{define "first"}}{{if .Sparse}}arg_min_null{{else}}arg_min{{end}}{{end}}

{{define "key"}}
{{- if not .By.Name}}''{{else if .Steady}}any_value({{.By.Name}}){{else}}{{template "first" .By}}({{.By.Name}}, ts){{end}}
{{- end}}

{{define "trends"}}
SELECT {{if .Daily}}ts::date{{else}}'{{.From}}'{{end}}, k,
    {{if eq .Measure "events"}}count(*){{else if eq .Measure "users"}}count(DISTINCT user_id)
    {{else if eq .Measure "sum" "avg"}}{{.Measure}}({{.Of}}){{else}}quantile_cont({{.Of}}, {{.Quantile}}){{end}}
FROM (
    SELECT *, {{if eq .By.Type "list"}}unnest(coalesce({{.By.Name}}, [''])){{else}}{{or .By.Name "''"}}{{end}} k
    FROM e WHERE {{template "trend events" .}}
) GROUP BY 1, 2
{{end}}

{{define "counted values"}}
SELECT k, count(*) c FROM (
    SELECT {{if eq .By.Type "list"}}unnest{{end}}({{.By.Name}}) k FROM e
    WHERE {{template "trend events" .}} AND {{.By.Name}} IS NOT NULL
) GROUP BY k
{{end}}

{{define "active"}}
{{if .Direct}}
SELECT ts::date, {{or .By.Name "''"}}, count(DISTINCT {{.Who}}) FROM e
WHERE {{template "range" .}} {{template "where" .}} GROUP BY 1, 2
{{else}}
SELECT d, k, count(*) FROM (
    SELECT ts::date d, {{template "key" .}} k FROM e WHERE {{template "range" .}} {{template "where" .}}
    GROUP BY d, {{.Who}} {{template "having" .}}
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
    SELECT {{.Who}}, ts::date d {{if .By.Name}}, {{template "key" .}} k {{end}} {{with .Field}}, arg_min({{.}}, ts) v {{end}}
        {{if .Some}}, coalesce(bool_or({{template "some" .}}), false) has {{end}}
    FROM e WHERE true {{template "where" .}} GROUP BY 1, 2
), f AS (
    SELECT {{.Who}}, min(d) f, {{if .By.Name}}{{template "first" .By}}(k, d){{else}}''{{end}} k FROM a GROUP BY 1
    HAVING f >= '{{.From}}' {{if .Field}} AND arg_min(v, d) = '{{.Value}}' {{end}} {{if .Some}} AND arg_min(has, d) {{end}}
)
SELECT f.f, f.k, d - f.f, count(*) FROM a JOIN f USING ({{.Who}}) GROUP BY 1, 2, 3
{{end}}

{{define "hourly"}}
SELECT ts::date, version, {{or .By.Name "''"}}, hour(ts), count(DISTINCT user_id) FROM e
WHERE {{template "range" .}} {{with .Field}} AND {{.}} = '{{$.Value}}' {{end}} {{template "where" .}}
GROUP BY 1, 2, 3, 4
{{end}}

{{define "visits"}}
SELECT k, count(DISTINCT u), count(*) FILTER (n = 1), sum(d), count(*) FROM (
    SELECT any_value(user_id) u, {{template "key" .}} k, epoch_ms(max(ts)) - epoch_ms(min(ts)) d,
        count(*) FILTER (event = 'page_view') n
    {{template "sessions" .}} GROUP BY session_id {{template "session having" .}}
) GROUP BY 1
{{end}}

{{define "links"}}
SELECT step, p[step] AS source, coalesce(p[step + 1], '') AS target, count(*) c FROM (
    SELECT p, unnest(range(1, least(len(p), 5) + 1)) step FROM (
        SELECT min_by(page, ts, 6) {{if .Some}} FILTER (event = 'page_view') {{end}} p
        {{template "sessions" .}} {{template "path events" .}} GROUP BY session_id {{template "session having" .}}
    )
) GROUP BY 1, 2, 3
{{end}}

{{define "funnel"}}
WITH x AS (
    SELECT {{.Who}} u, ts, event, {{or .By.Name "''"}} k, {{or .Field "''"}} v FROM e
    WHERE {{template "range" .}} AND event IN ('view_item', 'add_to_cart', 'checkout', 'pay') {{template "where" .}}
),
s1 AS (SELECT *, max(ts) FILTER (event = 'view_item') OVER (PARTITION BY u ORDER BY ts) t1 FROM x),
s2 AS (SELECT *, max(t1) FILTER (event = 'add_to_cart' AND ts <= t1 + INTERVAL 1 DAY) OVER (PARTITION BY u ORDER BY ts) t2 FROM s1),
s3 AS (SELECT *, max(t2) FILTER (event = 'checkout' AND ts <= t2 + INTERVAL 1 DAY) OVER (PARTITION BY u ORDER BY ts) t3 FROM s2),
levels AS (
    SELECT first_k, l, count(*) c FROM (
        SELECT {{if .By.Name}}{{template "first" .By}}(k, ts) FILTER (event = 'view_item'){{else}}''{{end}} first_k,
            max(CASE WHEN event = 'pay' AND ts <= t3 + INTERVAL 1 DAY THEN 4 WHEN t3 IS NOT NULL THEN 3
                WHEN t2 IS NOT NULL THEN 2 WHEN t1 IS NOT NULL THEN 1 ELSE 0 END) l
        FROM s3 GROUP BY u {{if .Field}} HAVING arg_min(v, ts) FILTER (event = 'view_item') = '{{.Value}}' {{end}}
    ) WHERE l > 0 GROUP BY 1, 2
)
SELECT first_k, step, sum(c) FROM (SELECT *, unnest(range(1, l + 1)) step FROM levels) GROUP BY 1, 2
{{end}}
