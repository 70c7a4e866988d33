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
	levels []stream.Numbering
	// parsed holds the cell for each code of each field.
	parsed [][]any
	// block holds the group of each row of the current block.
	block   []uint32
	decoded []uint32
}

func newGroups(fields []Field) *Groups {
	g := &Groups{fields: fields, levels: make([]stream.Numbering, len(fields)), parsed: make([][]any, len(fields))}
	for range fields {
		g.columns = append(g.columns, stream.NewText(&stream.Dictionary{}))
	}
	return g
}

// byAlias is for Groups.results, where the query has the breakdown's aliases.
func byAlias(i int) string { return "by" + strconv.Itoa(i) }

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
	return g.block[row]
}

// next numbers the rows of a new block, a field at a time.
func (g *Groups) next() {
	if len(g.columns) == 0 {
		return
	}
	g.block = g.columns[0].Codes
	for i, column := range g.columns[1:] {
		for row, code := range column.Codes {
			g.block[row] = g.levels[i].Number(stream.PairOf(g.block[row], code))
		}
	}
}

// count is how many groups there are so far.
func (g *Groups) count() int {
	if len(g.fields) > 1 {
		return len(g.levels[len(g.fields)-2].Pairs)
	} else if len(g.fields) == 1 {
		return len(g.columns[0].Dictionary.Values)
	}
	return 1
}

// codes returns the code of a group's value for each field. It is valid until the next call.
func (g *Groups) codes(group uint32) []uint32 {
	codes := grown(&g.decoded, len(g.fields))
	for i := len(codes) - 1; i >= 0; i-- {
		if codes[i] = group; i > 0 {
			pair := g.levels[i-1].Pairs[group]
			group, codes[i] = pair.First(), pair.Second()
		}
	}
	return codes
}

// Cells returns a group's value for each field of the breakdown.
func (g *Groups) Cells(group uint32) []any {
	cells := make([]any, len(g.fields))
	for i, code := range g.codes(group) {
		cells[i] = g.cell(i, code)
	}
	return cells
}

// ranked returns each field's distinct values in order, and for each of its codes the place in that list.
func (g *Groups) ranked() (values [][]any, ranks [][]uint32) {
	for field, column := range g.columns {
		codes := upTo(len(column.Dictionary.Values))
		slices.SortFunc(codes, func(a, b uint32) int { return CompareCells(g.cell(field, a), g.cell(field, b)) })
		values, ranks = append(values, make([]any, len(codes))), append(ranks, make([]uint32, len(codes)))
		for rank, code := range codes {
			values[field][rank], ranks[field][code] = g.cell(field, code), uint32(rank)
		}
	}
	return values, ranks
}

// compare orders groups by their values.
func (g *Groups) compare(a, b uint32) int {
	var buffer [8]uint32
	first := append(buffer[:0], g.codes(a)...)
	for field, code := range g.codes(b) {
		if code != first[field] {
			return CompareCells(g.cell(field, first[field]), g.cell(field, code))
		}
	}
	return 0
}

// cell parses each distinct value once.
func (g *Groups) cell(field int, code uint32) any {
	for _, text := range g.columns[field].Dictionary.Values[len(g.parsed[field]):] {
		g.parsed[field] = append(g.parsed[field], parseCell(text, g.fields[field].Type))
	}
	return g.parsed[field][code]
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
		return g.compare(a, b)
	})
}
