{{/* One events table with text ids, queried as analytics on ClickHouse commonly is. */}}

{{define "type"}}
{{- $text := "String"}}{{if and .Values (le (len .Values) 10000)}}{{$text = "LowCardinality(String)"}}{{end}}
{{- if eq .Type "text" "version"}}{{$text}}
{{- else if eq .Type "list"}}Array({{$text}})
{{- else}}
    {{- if .Sparse}}Nullable({{end}}
    {{- if eq .Type "whole"}}Int32{{else if eq .Type "decimal"}}Float64{{else if eq .Type "time"}}DateTime{{else}}Bool{{end}}
    {{- if .Sparse}}){{end}}
{{- end}}
{{- end}}

{{define "typed"}}{{range $i, $p := .}}{{if $i}}, {{end}}{{.Name}} {{template "type" .}}{{end}}{{end}}

{{define "columns"}}
user_id String, session_id String, ts DateTime64(3), event LowCardinality(String), page String,
os LowCardinality(String), city LowCardinality(String), channel LowCardinality(String), version LowCardinality(String)
{{with .Properties}}, event_id UUID, anonymous_id String, {{template "typed" .}} {{end}}
{{end}}

{{define "sent columns"}}{{template "columns" .}} {{with .Traits}}, traits Tuple({{template "typed" .}}) {{end}}{{end}}

{{define "layout"}}
ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (project, toDate(ts), event, cityHash64(user_id))
{{end}}

{{define "load"}}
CREATE TABLE e (project UInt32, {{template "sent columns" .}}) {{template "layout"}};
INSERT INTO e SELECT 1, * FROM file('{{.File}}', JSONEachRow, '{{template "sent columns" .}}')
{{if .Properties}} SETTINGS date_time_input_format = 'best_effort' {{end}}
{{end}}

{{/* Gives every event its resolved user, and that user's properties as columns. */}}
{{define "prepare"}}
{{if .Traits}}
RENAME TABLE e TO sent;
CREATE TABLE e (project UInt32, {{template "columns" .}}, {{template "typed" .Traits}}) {{template "layout"}};
INSERT INTO e SELECT project, if(known = '', anonymous_id, known), session_id, ts, event, page, os, city, channel, version,
    event_id, anonymous_id {{range .Properties}}, {{.Name}}{{end}} {{range .Traits}}, {{.Name}}{{end}}
FROM sent LEFT JOIN (
    SELECT anonymous_id, user_id known {{range .Traits}}, traits.{{.Name}} {{.Name}}{{end}} FROM sent WHERE event = '$identify'
) people USING anonymous_id WHERE event != '$identify';
DROP TABLE sent SYNC;
{{end}}
OPTIMIZE TABLE e FINAL
{{end}}

{{define "test"}}
{{- if eq .Test "set"}}{{template "has value" .}}
{{- else if and (eq .Type "list") (eq .Test "contains")}}arrayExists(x -> positionCaseInsensitive(x, {{.Literals ""}}) > 0, {{.Name}})
{{- else if eq .Type "list"}}({{range $i, $x := .Elements}}{{if $i}} OR {{end}}has({{$.Name}}, '{{$x}}'){{end}})
{{- else if eq .Test "contains"}}positionCaseInsensitive({{.Name}}, {{.Literals ""}}) > 0
{{- else if eq .Test "starts_with"}}startsWith({{.Name}}, {{.Literals ""}})
{{- else if eq .Test "matches"}}match({{.Name}}, {{.Literals ""}})
{{- else}}{{template "comparison" .}}{{end}}
{{- end}}

{{define "has value"}}{{if eq .Type "text" "version" "list"}}notEmpty{{else}}isNotNull{{end}}({{.Name}}){{end}}

{{define "range"}}project = 1 AND toDate(ts) BETWEEN '{{.From}}' AND '{{.To}}'{{end}}

{{/* A session belongs to the day on which it starts, so the day before the range must be read too. */}}
{{define "sessions"}}
FROM e WHERE project = 1 AND toDate(ts) BETWEEN toDate('{{.From}}') - 1 AND '{{.To}}' {{template "where" .}}
{{end}}

{{define "having"}}
HAVING 1 {{with .Field}} AND argMin({{.}}, ts) = '{{$.Value}}' {{end}} {{if .Some}} AND max({{template "some" .}}) {{end}}
{{end}}

{{define "session having"}}
HAVING toDate(min(ts)) >= '{{.From}}' {{with .Field}} AND any({{.}}) = '{{$.Value}}' {{end}} {{if .Some}} AND max({{template "some" .}}) {{end}}
{{end}}

{{/* A tuple keeps argMin from passing over a null. */}}
{{define "first"}}{{if and .Sparse (ne .Type "text")}}tuple({{.Name}}){{else}}{{.Name}}{{end}}{{end}}
{{define "untuple"}}{{if and .Sparse (ne .Type "text")}}.1{{end}}{{end}}

{{define "key"}}
{{- if not .By.Name}}''{{else if .Steady}}any({{.By.Name}})
{{- else}}argMin({{template "first" .By}}, ts){{template "untuple" .By}}{{end}}
{{- end}}

{{define "trends"}}
SELECT {{if .Daily}}toDate(ts){{else}}'{{.From}}'{{end}} d, {{or .By.Name "''"}} k,
    {{if eq .Measure "events"}}count(){{else if eq .Measure "users"}}uniqExact(user_id)
    {{else if eq .Measure "sum" "avg"}}{{.Measure}}({{.Of}}){{else}}quantileExactInclusive({{.Quantile}})({{.Of}}){{end}}
FROM e {{if eq .By.Type "list"}} LEFT ARRAY JOIN {{.By.Name}} {{end}} WHERE {{template "trend events" .}} GROUP BY d, k
{{end}}

{{define "counted values"}}
SELECT {{if eq .By.Type "list"}}arrayJoin{{end}}({{.By.Name}}) k, count() c FROM e
WHERE {{template "trend events" .}} {{if .By.Sparse}} AND {{template "has value" .By}} {{end}} GROUP BY k
{{end}}

{{define "active"}}
{{if .Direct}}
SELECT toDate(ts) d, {{or .By.Name "''"}} k, uniqExact({{.Who}}) FROM e
WHERE {{template "range" .}} {{template "where" .}} GROUP BY d, k
{{else}}
SELECT d, k, count() FROM (
    SELECT toDate(ts) d, {{template "key" .}} k FROM e WHERE {{template "range" .}} {{template "where" .}}
    GROUP BY d, {{.Who}} {{template "having" .}}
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
    FROM e WHERE project = 1 {{template "where" .}} GROUP BY {{.Who}}
    HAVING f >= '{{.From}}' {{with .Field}} AND argMin({{.}}, ts) = '{{$.Value}}' {{end}}
        {{if .Some}} AND minIf(toDate(ts), {{template "some" .}}) = f {{end}}
) GROUP BY f, k, n
{{end}}

{{define "hourly"}}
SELECT toDate(ts) d, version, {{or .By.Name "''"}} k, toHour(ts) h, uniqExact(user_id) FROM e
WHERE {{template "range" .}} {{with .Field}} AND {{.}} = '{{$.Value}}' {{end}} {{template "where" .}}
GROUP BY d, version, k, h
{{end}}

{{define "visits"}}
SELECT k, uniqExact(u), countIf(n = 1), sum(d), count() FROM (
    SELECT any(user_id) u, {{template "key" .}} k, dateDiff('ms', min(ts), max(ts)) d, countIf(event = 'page_view') n
    {{template "sessions" .}} GROUP BY session_id {{template "session having" .}}
) GROUP BY k
{{end}}

{{define "links"}}
SELECT step, p[step] source, p[step + 1] target, count() c FROM (
    SELECT arraySlice(arrayMap(x -> x.2, arraySort(groupArrayIf((ts, page), event = 'page_view'))), 1, 6) p
    {{template "sessions" .}} {{template "path events" .}} GROUP BY session_id {{template "session having" .}}
) ARRAY JOIN range(1, least(length(p), 5) + 1) AS step GROUP BY step, source, target
{{end}}

{{define "funnel"}}
SELECT k, arrayJoin(range(1, l + 1)) step, sum(c) FROM (
    SELECT k, l, count() c FROM (
        SELECT {{if .Steady}}{{template "key" .}}
            {{- else}}argMinIf({{template "first" .By}}, ts, event = 'view_item'){{template "untuple" .By}}{{end}} k,
            windowFunnel(86400000)(toUInt64(toUnixTimestamp64Milli(ts)),
                event = 'view_item', event = 'add_to_cart', event = 'checkout', event = 'pay') l
        FROM e WHERE {{template "range" .}} AND event IN ('view_item', 'add_to_cart', 'checkout', 'pay')
        {{template "where" .}} GROUP BY {{.Who}}
        {{with .Field}} HAVING argMinIf({{.}}, ts, event = 'view_item') = '{{$.Value}}' {{end}}
    ) WHERE l > 0 GROUP BY k, l
) GROUP BY k, step
{{end}}
