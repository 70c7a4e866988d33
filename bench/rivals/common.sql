{{/* A missing value passes only a negated test. */}}
{{define "condition"}}
{{- if .Step}}(event != '{{.Step}}' OR {{end}}
{{- if .Negated}}NOT coalesce({{template "test" .}}, false){{else}}{{template "test" .}}{{end}}
{{- if .Step}}){{end}}
{{- end}}

{{define "comparison"}}
{{- if .Sign}}{{.Name}} {{.Sign}} {{.Literals ""}}
{{- else if eq .Test "in"}}{{.Name}} IN ({{.Literals ", "}})
{{- else}}{{.Name}} BETWEEN {{.Literals " AND "}}{{end}}
{{- end}}

{{define "where"}}{{with .Unit}} AND {{.}} != ''{{end}}{{range .Where}} AND {{template "condition" .}}{{end}}{{end}}

{{define "some"}}({{range $i, $filter := .Some}}{{if $i}} AND {{end}}{{template "condition" $filter}}{{end}}){{end}}

{{define "trend events"}}
{{template "range" .}} {{with .Event}} AND event = '{{.}}' {{end}} {{template "where" .}}
{{end}}

{{define "picker"}}SELECT * FROM ({{template "counted values" .}}) ORDER BY c DESC, k LIMIT 50{{end}}

{{define "path events"}}AND (event = 'page_view' {{if .Some}} OR {{template "some" .}} {{end}}){{end}}

{{define "paths"}}{{template "fold" .}}{{end}}

{{/* Keeps the ten most visited pages of each step, as the paths report does. */}}
{{define "fold"}}
SELECT step, CASE WHEN source_rank <= 10 THEN source ELSE '(other)' END AS kept_source,
    CASE WHEN target_rank <= 10 OR target = '' THEN target ELSE '(other)' END AS kept_target, sum(c)
FROM (
    SELECT *, dense_rank() OVER (PARTITION BY step ORDER BY source_total DESC, source) source_rank,
        dense_rank() OVER (PARTITION BY step ORDER BY target = '', target_total DESC, target) target_rank
    FROM (
        SELECT *, sum(c) OVER (PARTITION BY step, source) source_total, sum(c) OVER (PARTITION BY step, target) target_total
        FROM ({{template "links" .}})
    )
) GROUP BY 1, 2, 3
{{end}}
