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
