package layout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// MaxColumns is how many properties can have columns. Each one slows every insert and merge a little.
	MaxColumns = 300
	// MaxDistinct is as far as a Sample needs to count distinct values.
	MaxDistinct = 10_000
	// MinValues is how many values a property needs to get columns.
	MinValues = 200
	// RarestShare says that it must also be on one in so many events.
	RarestShare = 1000

	maxSummedValues = 500
)

// Layout lists the properties that have columns, in the order in which they got them. None ever leaves it.
type Layout []Column

// Column returns where a property lies.
func (l Layout) Column(name string) Column {
	if i := slices.IndexFunc(l, func(c Column) bool { return c.Name == name }); i >= 0 {
		return l[i]
	}
	return Column{Name: name}
}

// Where returns the columns that pass a test.
func (l Layout) Where(test func(Column) bool) Layout {
	return slices.DeleteFunc(slices.Clone(l), func(c Column) bool { return !test(c) })
}

// Room is how many more properties can get columns.
func (l Layout) Room() int { return max(0, MaxColumns-len(l)) }

// Sample describes the values of a property that is about to get columns.
type Sample struct {
	Name     string
	Values   uint64
	Distinct uint64
	// Decimals counts the values that a number column could hold.
	Decimals uint64
}

// NewColumns chooses the columns that come next, for as many of the most common samples as there is room.
// They keep the order of the samples.
func (l Layout) NewColumns(samples []Sample) (added Layout) {
	if len(samples) > l.Room() {
		samples = slices.Clone(samples)
		slices.SortStableFunc(samples, func(a, b Sample) int { return cmp.Compare(b.Values, a.Values) })
		samples = samples[:l.Room()]
	}
	for i, s := range samples {
		number := len(l) + i + 1
		c := Column{Name: s.Name, Text: fmt.Sprintf("p%d_text", number)}
		c.LowCardinality = s.Distinct < MaxDistinct && 2*s.Distinct <= s.Values
		c.Summed = c.LowCardinality && s.Distinct <= maxSummedValues
		if 5*s.Decimals >= 4*s.Values {
			c.Number = fmt.Sprintf("p%d_number", number)
		}
		added = append(added, c)
	}
	return added
}

// Names lists the columns that hold properties, the overflow included.
func (l Layout) Names() []string {
	names := []string{"other_props"}
	for _, c := range l {
		if names = append(names, c.Text); c.Number != "" {
			names = append(names, c.Number)
		}
	}
	return names
}

// RowsPerPart bounds the memory of an insert, in which each column takes some for every row, even an empty one.
func (l Layout) RowsPerPart() int { return min(1<<20, 12_000_000/len(l.Names())) }

// NamesSQL is an array of the properties' names.
func (l Layout) NamesSQL() string {
	return "CAST([" + l.join(Column.NameSQL) + "] AS Array(String))"
}

// AlterEventsSQL gives events every column, and the alias that reads them. It can run twice.
func (l Layout) AlterEventsSQL() string {
	return "ALTER TABLE events " + l.join(Column.additionSQL) +
		", MODIFY COLUMN props Map(LowCardinality(String), String) ALIAS " + l.mapSQL()
}

// AlterCopySQL gives events_by_name every column. It can run twice.
func (l Layout) AlterCopySQL() string {
	return "ALTER TABLE events_by_name " + l.join(Column.additionSQL)
}

// additionSQL divides numbers by what they have in common, mostly a power of ten, which halves their size.
func (c Column) additionSQL() string {
	const add = "ADD COLUMN IF NOT EXISTS "
	sql := add + c.Text + " " + c.textType() + " CODEC(ZSTD(1))"
	if c.Number != "" {
		sql += ", " + add + c.Number + " " + NumberType + " CODEC(GCD, T64, ZSTD(1))"
	}
	return sql
}

func (l Layout) mapSQL() string {
	pairs := l.join(func(c Column) string { return c.NameSQL() + ", " + c.storedSQL() })
	return "mapConcat(mapFilter((name, text) -> text != '', map(" + pairs + ")), other_props)"
}

func (l Layout) join(sql func(Column) string) string {
	parts := make([]string, len(l))
	for i, c := range l {
		parts[i] = sql(c)
	}
	return strings.Join(parts, ", ")
}
