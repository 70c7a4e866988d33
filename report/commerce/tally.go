package commerce

import (
	"fmt"
	"slices"
	"strings"

	"footfall/query"
	"footfall/query/plan"
	"footfall/report"
)

// measure is one column of a tally: an aggregate over one source or, without one, over all; or the ratio of two
// earlier measures.
type measure struct {
	report.Column
	source *plan.Source
	metric query.Metric
	// needs lists tables or table.columns, of which one must have been loaded.
	needs       []string
	part, whole string
	// people, if set, names those whose rows are counted, and lets the number open them.
	people string
}

func (m measure) opens(people string) measure {
	m.people = people
	return m
}

func (m measure) named(name, label, help string) measure {
	m.Name, m.Label, m.Help = name, label, help
	return m
}

func (m measure) where(condition string) measure {
	m.metric.Events = m.metric.Events.Where(query.Holds(condition))
	return m
}

// tally computes measures from several sources for the same keys. Each source is grouped by itself, and the
// results are then laid side by side, so that no join can multiply a row.
type tally struct {
	// keys gives SQL for each key on a source's rows.
	keys func(*plan.Source) []string
	// keyColumns names the keys in the report's table.
	keyColumns []string
	measures   []measure
	// condition narrows a source's rows.
	condition func(*plan.Source) string
}

// sql has the columns k0, k1... for the keys, and then one for each measure, under its own name after m_.
// The rows of each period without facts can be supplied as zeros.
func (t tally) sql(q *shopQuery, emptyPeriods bool) string {
	var sources []*plan.Source
	var outer, zeros []string
	available := map[string]bool{}
	for i, m := range t.measures {
		value := fmt.Sprintf("ifNull(max(v%d), 0)", i)
		switch available[m.Name] = m.part == "" && q.has(m.needs...); {
		case m.part != "":
			value = fmt.Sprintf("toFloat64(m_%s) / nullIf(toFloat64(m_%s), 0)", m.part, m.whole)
		case !available[m.Name]:
			value = "CAST(NULL AS Nullable(UInt8))"
		case m.metric.Measure.Aggregate == query.Min:
			value = fmt.Sprintf("minOrNull(v%d)", i)
		case m.metric.Measure.Aggregate == query.Max:
			value = fmt.Sprintf("maxOrNull(v%d)", i)
		}
		if available[m.Name] && q.mayBeUnknown(m) {
			value, q.addsUnpriced = fmt.Sprintf("if(max(unknown%d) = 1, NULL, %s)", i, value), true
			zeros = append(zeros, "NULL")
		}
		if available[m.Name] && m.source != nil && !slices.Contains(sources, m.source) {
			sources = append(sources, m.source)
		}
		outer, zeros = append(outer, value+" AS m_"+m.Name), append(zeros, "NULL")
	}
	if sources == nil { // the query keeps its shape, with nothing but nulls
		sources = []*plan.Source{t.measures[0].source}
	}
	var parts []string
	for _, s := range sources {
		parts = append(parts, t.sourceSQL(q, s, available))
	}
	if emptyPeriods {
		parts[len(parts)-1] += " " + q.Plan.EmptyPeriods(strings.Join(zeros, ", "))
	}
	keys := keyNames(len(t.keys(sources[0])))
	return fmt.Sprintf("SELECT %s FROM (%s) %s", strings.Join(slices.Concat(keys, outer), ", "),
		strings.Join(parts, " UNION ALL "), groupBy(keys))
}

func (t tally) sourceSQL(q *shopQuery, s *plan.Source, available map[string]bool) string {
	var columns []string
	keys := t.keys(s)
	for i, key := range keys {
		columns = append(columns, fmt.Sprintf("%s AS k%d", key, i))
	}
	for i, m := range t.measures {
		value := "NULL"
		if (m.source == s || m.source == nil) && available[m.Name] {
			value = q.Plan.Aggregate(m.metric)
		}
		columns = append(columns, fmt.Sprintf("%s AS v%d", value, i))
		if available[m.Name] && q.mayBeUnknown(m) {
			columns = append(columns, fmt.Sprintf("%s AS unknown%d", q.allUnpricedSQL(m, s), i))
		}
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s %s", strings.Join(columns, ", "), q.Plan.Rows(s), t.condition(s),
		groupBy(keyNames(len(keys))))
}

// mayBeUnknown reports whether a measure adds up amounts of which some are unknown.
func (q *shopQuery) mayBeUnknown(m measure) bool {
	return q.shop.WithoutAmount > 0 && m.source != nil && m.source.Priced &&
		slices.Contains([]string{"amount", "original_amount"}, m.metric.Field.Source)
}

// allUnpricedSQL is the condition that a measure has facts in a group, and that none of them has an amount.
func (q *shopQuery) allUnpricedSQL(m measure, s *plan.Source) string {
	if m.source != s {
		return "NULL"
	}
	m.metric.Measure = query.Measure{Aggregate: query.Count}
	return q.Plan.Aggregate(m.metric) + " > 0 AND " + q.Plan.Aggregate(m.where("NOT unpriced").metric) + " = 0"
}

func keyNames(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("k", i))
	}
	return names
}

func groupBy(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "GROUP BY " + strings.Join(keys, ", ")
}

func columnsOf(measures []measure) (columns []report.Column) {
	for _, m := range measures {
		columns = append(columns, m.Column)
	}
	return columns
}

// keyOf is SQL for a field on a source's rows, of which only some have a currency.
func (q *shopQuery) keyOf(field query.Field, s *plan.Source) string {
	if field == currencyField && !s.Priced {
		return "''"
	}
	return "toString(" + q.Plan.Group(field) + ")"
}
