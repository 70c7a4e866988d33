package commerce

import (
	"fmt"
	"slices"
	"strings"

	"footfall/report"
)

// source is a set of rows that have a day and a time.
type source struct {
	// sql is a table or a subquery.
	sql string
	// moment names the time by which the rows count, where that is not their own.
	moment string
	// priced rows have a currency.
	priced bool
	// behaviour says that the rows come from the logs.
	behaviour bool
	// anonymous rows have a user and no buyer.
	anonymous bool
}

// measure is one column of a tally: an aggregate over one source or, without one, over all; or the ratio of two earlier measures.
type measure struct {
	report.Column
	source                        *source
	function, argument, condition string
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
	if m.condition != "" {
		condition = m.condition + " AND " + condition
	}
	m.condition = condition
	return m
}

func (m measure) aggregate() string {
	if m.condition == "" {
		return m.function + "(" + m.argument + ")"
	}
	return m.function + "If(" + strings.TrimPrefix(m.argument+", ", ", ") + m.condition + ")"
}

// tally computes measures from several sources for the same keys. Each source is grouped by itself, and the
// results are then laid side by side, so that no join can multiply a row.
type tally struct {
	// keys gives SQL for each key on a source's rows.
	keys func(*source) []string
	// keyColumns names the keys in the report's table.
	keyColumns []string
	measures   []measure
	// condition narrows a source's rows.
	condition func(*source) string
}

// sql has the columns k0, k1... for the keys, and then one for each measure, under its own name after m_.
// The rows of each period without facts can be supplied as zeros.
func (t tally) sql(q *query, emptyPeriods bool) string {
	var sources []*source
	var outer, zeros []string
	available := map[string]bool{}
	for i, m := range t.measures {
		value := fmt.Sprintf("ifNull(max(v%d), 0)", i)
		switch available[m.Name] = m.part == "" && q.has(m.needs...); {
		case m.part != "":
			value = fmt.Sprintf("toFloat64(m_%s) / nullIf(toFloat64(m_%s), 0)", m.part, m.whole)
		case !available[m.Name]:
			value = "CAST(NULL AS Nullable(UInt8))"
		case m.Type == report.Date:
			value = fmt.Sprintf("%sOrNull(v%d)", m.function, i)
		}
		if available[m.Name] && m.source != nil && !slices.Contains(sources, m.source) {
			sources = append(sources, m.source)
		}
		outer, zeros = append(outer, value+" AS m_"+m.Name), append(zeros, "NULL")
	}
	if sources == nil { // the query keeps its shape, with nothing but nulls
		sources = []*source{t.measures[0].source}
	}
	var parts []string
	for _, s := range sources {
		parts = append(parts, t.sourceSQL(q, s, available))
	}
	if emptyPeriods {
		parts[len(parts)-1] += " " + q.EmptyPeriods(strings.Join(zeros, ", "))
	}
	keys := keyNames(len(t.keys(sources[0])))
	return fmt.Sprintf("SELECT %s FROM (%s) %s", strings.Join(slices.Concat(keys, outer), ", "), strings.Join(parts, " UNION ALL "), groupBy(keys))
}

func (t tally) sourceSQL(q *query, s *source, available map[string]bool) string {
	var columns []string
	keys := t.keys(s)
	for i, key := range keys {
		columns = append(columns, fmt.Sprintf("%s AS k%d", key, i))
	}
	for i, m := range t.measures {
		value := "NULL"
		if (m.source == s || m.source == nil) && available[m.Name] {
			value = m.aggregate()
		}
		columns = append(columns, fmt.Sprintf("%s AS v%d", value, i))
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE %s %s", strings.Join(columns, ", "), q.rowsOf(s), t.condition(s), groupBy(keyNames(len(keys))))
}

func (q *query) rowsOf(s *source) string {
	rows := strings.ReplaceAll(s.sql, "$account", q.shop.BuyerIDs().SQL())
	if s.moment == "" {
		return rows
	}
	moment := "assumeNotNull(" + s.moment + ")"
	return fmt.Sprintf("(SELECT * REPLACE (%s AS time, %s AS day) FROM %s WHERE %s IS NOT NULL)", moment, q.Project.LocalDaySQL(moment), rows, s.moment)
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
func keyOf(field report.Field, s *source) string {
	if field == currencyField && !s.priced {
		return "''"
	}
	return "toString(" + field.SQL + ")"
}
