package property

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"footfall/store/property/datatype"
	"footfall/store/property/layout"
)

// selectsAtOnce bounds the memory of a statement about many columns, since its selects all run together.
const selectsAtOnce = 16

// source is some rows of events or events_by_name.
type source struct{ table, condition string }

// sumsSQL selects a property's rows of property_sums. Numbers become text only once they are grouped.
func (s source) sumsSQL(c layout.Column) string {
	keys := strings.TrimSuffix(c.Text+", "+c.Number, ", ")
	return fmt.Sprintf(`
		SELECT day, %s AS name, event, toString(%s) AS text, count() AS events FROM %s WHERE %s
		GROUP BY day, event, %s`, c.NameSQL(), c.TextSQL(""), s.table, s.condition, keys)
}

// countsSQL selects a property's rows of property_counts.
func (s source) countsSQL(c layout.Column) string {
	return countsSQL(fmt.Sprintf(`
		SELECT day, %s AS name, event, %s AS text, 1 AS events FROM %s WHERE %s AND text != ''`,
		c.NameSQL(), c.TextSQL(c.NameSQL()), s.table, s.condition))
}

// overflowCountsSQL selects the rows of property_counts for all properties but some.
func (s source) overflowCountsSQL(except layout.Layout) string {
	return countsSQL("SELECT day, name, event, text, 1 AS events FROM " + s.table + overflowSQL + s.condition +
		" AND name NOT IN " + except.NamesSQL())
}

// countsSQL makes rows of property_counts from rows with day, name, event, text and events.
// Examples are chosen by their hashes, so that the order of the rows plays no part.
func countsSQL(values string) string {
	return fmt.Sprintf(`
		WITH %s AS kind, cityHash64(text) AS hash
		SELECT day, CAST(name AS String) AS name, event, %s,
			arrayMap(one -> leftUTF8(toValidUTF8(one), 100), [argMin(text, hash), argMax(text, hash)]) AS examples
		FROM (%s) GROUP BY day, name, event`, datatype.KindSQL("text"), datatype.CountsSQL("kind", "events"), values)
}

// unions joins selects into as few as their memory allows.
func unions(selects []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for some := range slices.Chunk(selects, selectsAtOnce) {
			if !yield("(" + strings.Join(some, ") UNION ALL (") + ")") {
				return
			}
		}
	}
}
