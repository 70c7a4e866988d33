{{/* One events table with text ids, queried as analytics on ClickHouse commonly is. */}}

{{define "create"}}
CREATE TABLE e (
    project UInt32, user_id String, session_id String, ts DateTime64(3, 'UTC'),
    event LowCardinality(String), page String, os LowCardinality(String), city LowCardinality(String),
    channel LowCardinality(String), version LowCardinality(String)
) ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (project, toDate(ts), event, cityHash64(user_id))
{{end}}

{{define "load"}}
INSERT INTO e SELECT 1, * FROM file('{{.}}', JSONEachRow, 'user_id String, session_id String, ts DateTime64(3, \'UTC\'),
    event String, page String, os String, city String, channel String, version String')
{{end}}

{{define "range"}}project = 1 AND toDate(ts) BETWEEN '{{.From}}' AND '{{.To}}'{{end}}

{{/* A session belongs to the day on which it starts, so the day before the range must be read too. */}}
{{define "sessions"}}
FROM e WHERE project = 1 AND toDate(ts) BETWEEN toDate('{{.From}}') - 1 AND '{{.To}}'
{{end}}

{{define "having"}}
HAVING 1 {{with .Field}} AND argMin({{.}}, ts) = '{{$.Value}}' {{end}} {{with .Event}} AND max(event = '{{.}}') {{end}}
{{end}}

{{define "session having"}}
HAVING toDate(min(ts)) >= '{{.From}}' {{with .Field}} AND any({{.}}) = '{{$.Value}}' {{end}} {{with .Event}} AND max(event = '{{.}}') {{end}}
{{end}}

{{define "key"}}{{with .By}}argMin({{.}}, ts){{else}}''{{end}}{{end}}

{{define "active"}}
{{if .Plain}}
SELECT toDate(ts) d, '', uniqExact(user_id) FROM e WHERE {{template "range" .}} GROUP BY d
{{else}}
SELECT d, k, count() FROM (
    SELECT toDate(ts) d, {{template "key" .}} k FROM e WHERE {{template "range" .}} GROUP BY d, user_id {{template "having" .}}
) GROUP BY d, k
{{end}}
{{end}}

{{define "cube"}}
SELECT a.1, a.2, a.3, a.4, count() FROM (
    SELECT argMin((os, city, channel, version), ts) a FROM e WHERE {{template "range" .}} GROUP BY user_id {{template "having" .}}
) GROUP BY 1, 2, 3, 4 WITH CUBE
{{end}}

{{define "retention"}}
SELECT f, k, n, count() FROM (
    SELECT min(toDate(ts)) f, {{template "key" .}} k, arrayJoin(groupUniqArray(toDate(ts))) - f n
    FROM e WHERE project = 1 GROUP BY user_id
    HAVING f >= '{{.From}}' {{with .Field}} AND argMin({{.}}, ts) = '{{$.Value}}' {{end}}
        {{with .Event}} AND minIf(toDate(ts), event = '{{.}}') = f {{end}}
) GROUP BY f, k, n
{{end}}

{{define "hourly"}}
SELECT toDate(ts) d, version, {{or .By "''"}} k, toHour(ts) h, uniqExact(user_id) FROM e
WHERE {{template "range" .}} {{with .Field}} AND {{.}} = '{{$.Value}}' {{end}} {{with .Event}} AND event = '{{.}}' {{end}}
GROUP BY d, version, k, h
{{end}}

{{define "visits"}}
SELECT k, uniqExact(u), countIf(n = 1), sum(d), count() FROM (
    SELECT any(user_id) u, {{with .By}}any({{.}}){{else}}''{{end}} k, dateDiff('ms', min(ts), max(ts)) d, countIf(event = 'page_view') n
    {{template "sessions" .}} GROUP BY session_id {{template "session having" .}}
) GROUP BY k
{{end}}

{{define "paths"}}{{template "fold" .}}{{end}}

{{define "links"}}
SELECT step, p[step] source, p[step + 1] target, count() c FROM (
    SELECT arraySlice(arrayMap(x -> x.2, arraySort(groupArrayIf((ts, page), event = 'page_view'))), 1, 6) p
    {{template "sessions" .}} AND event IN ('page_view', '{{.Event}}') GROUP BY session_id {{template "session having" .}}
) ARRAY JOIN range(1, least(length(p), 5) + 1) AS step GROUP BY step, source, target
{{end}}

{{define "funnel"}}
SELECT k, arrayJoin(range(1, l + 1)) step, sum(c) FROM (
    SELECT k, l, count() c FROM (
        SELECT {{with .By}}argMinIf({{.}}, ts, event = 'view_item'){{else}}''{{end}} k,
            windowFunnel(86400000)(toUInt64(toUnixTimestamp64Milli(ts)),
                event = 'view_item', event = 'add_to_cart', event = 'checkout', event = 'pay') l
        FROM e WHERE {{template "range" .}} AND event IN ('view_item', 'add_to_cart', 'checkout', 'pay') GROUP BY user_id
        {{with .Field}} HAVING argMinIf({{.}}, ts, event = 'view_item') = '{{$.Value}}' {{end}}
    ) WHERE l > 0 GROUP BY k, l
) GROUP BY k, step
{{end}}
