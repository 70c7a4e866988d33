package report

import (
	"slices"
	"strconv"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/shopspring/decimal"

	"footfall/store/stream"
)

// Groups numbers the rows of a breakdown, for reports that stream their input into Go.
type Groups struct {
	fields  []Field
	columns []*stream.Text
	// levels[i] numbers the pairs of a group of the fields before i+1 and a value of field i+1.
	levels []map[[2]uint32]uint32
	pairs  [][][2]uint32
}

func newGroups(fields []Field) *Groups {
	g := &Groups{fields: fields}
	for range fields {
		g.columns = append(g.columns, stream.NewText(&stream.Dictionary{}))
		g.levels, g.pairs = append(g.levels, map[[2]uint32]uint32{}), append(g.pairs, nil)
	}
	return g
}

// results adds the breakdown's columns to a query's. expression gives the SQL of a field.
func (g *Groups) results(results proto.Results, expression func(i int) string) (proto.Results, string) {
	sql := ""
	for i, field := range g.fields {
		value := expression(i)
		if field.Type != Text {
			value = "ifNull(toString(" + value + "), '')"
		}
		sql += ", CAST(" + value + " AS LowCardinality(String)) AS group" + strconv.Itoa(i)
		results = append(results, proto.ResultColumn{Data: g.columns[i]})
	}
	return results, sql
}

// of returns the group of a row in the current block.
func (g *Groups) of(row int) uint32 {
	if len(g.columns) == 0 {
		return 0
	}
	group := g.columns[0].Codes[row]
	for i, column := range g.columns[1:] {
		pair := [2]uint32{group, column.Codes[row]}
		number, known := g.levels[i][pair]
		if !known {
			number = uint32(len(g.pairs[i]))
			g.levels[i][pair], g.pairs[i] = number, append(g.pairs[i], pair)
		}
		group = number
	}
	return group
}

// Cells returns a group's value for each field of the breakdown.
func (g *Groups) Cells(group uint32) []any {
	cells := make([]any, len(g.fields))
	for i, field := range slices.Backward(g.fields) {
		code := group
		if i > 0 {
			group, code = g.pairs[i-1][group][0], g.pairs[i-1][group][1]
		}
		cells[i] = parseCell(g.columns[i].Dictionary.Values[code], field.Type)
	}
	return cells
}

func parseCell(text string, kind Type) any {
	switch {
	case kind == Boolean:
		return text == "true"
	case !kind.Numeric():
		return text
	}
	number, err := decimal.NewFromString(text)
	if err != nil {
		return nil
	}
	if kind == Seconds {
		return number.InexactFloat64()
	}
	return number
}

// sortGroups orders groups by size, and then by their values.
func (g *Groups) sortGroups(groups []uint32, size func(uint32) int64) {
	slices.SortFunc(groups, func(a, b uint32) int {
		if size(a) != size(b) {
			return int(size(b) - size(a))
		}
		return slices.CompareFunc(g.Cells(a), g.Cells(b), CompareCells)
	})
}
