package report

import (
	"slices"

	"footfall/query"
)

// MixedCurrencies is the note on sums that have no one currency.
const MixedCurrencies = "The amounts are in several currencies, and are not converted. " +
	"Filter or break down by the property currency."

// MixesCurrencies reports whether a table adds up or compares amounts in several.
func (t *Table) MixesCurrencies() bool { return slices.Contains(t.Meta.Notes, MixedCurrencies) }

// compareCurrencies takes a column's currency away if the previous period has amounts in another.
func (t *Table) compareCurrencies() {
	for i, column := range t.Columns {
		at := t.Previous.Index(column.Name)
		if column.Shown != query.AsMoney || column.Currency == "" || at < 0 ||
			t.Previous.Columns[at].Currency == column.Currency ||
			!slices.ContainsFunc(t.Previous.Rows, func(row []any) bool { return Float(row[at]) != 0 }) {
			continue
		}
		if t.Columns[i].Currency = ""; !t.MixesCurrencies() {
			t.Meta.Notes = append(t.Meta.Notes, MixedCurrencies)
		}
	}
}
