package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go/proto"
	"github.com/shopspring/decimal"

	"footfall/query"
	"footfall/store/stream"
)

// Groups numbers the rows of a breakdown, for reports that stream their input into Go.
type Groups struct {
	Fields  query.Fields
	columns []*stream.Text
	// levels[i] numbers the pairs of a group of the fields before i+1 and a value of field i+1.
	levels []stream.Numbering
	// block holds the group of each row of the current block.
	block    []uint32
	elements [][]uint32
}

// NewGroups returns the groups of the plan's breakdown, of which none has been met yet.
func (p *Plan) NewGroups() *Groups {
	g := &Groups{Fields: p.By, levels: make([]stream.Numbering, len(p.By))}
	for range p.By {
		g.columns = append(g.columns, stream.NewText(&stream.Dictionary{}))
	}
	return g
}

// Results adds the breakdown to the columns of a query that has its aliases, and returns SQL for what it added.
func (g *Groups) Results(results proto.Results) (_ proto.Results, sql string) {
	for i, field := range g.Fields {
		value := Alias(i)
		if !field.IsStoredAsText() {
			value = TextSQL(value)
		}
		sql += fmt.Sprintf(", CAST(%s AS LowCardinality(String)) AS group%d", value, i)
		results = append(results, proto.ResultColumn{Data: g.columns[i]})
	}
	return results, sql
}

// Next numbers the rows of a new block, a field at a time.
func (g *Groups) Next() {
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

// Of returns the group of a row in the current block.
func (g *Groups) Of(row int) uint32 {
	if len(g.columns) == 0 {
		return 0
	}
	return g.block[row]
}

// Count is how many groups there are so far.
func (g *Groups) Count() int {
	switch len(g.Fields) {
	case 0:
		return 1
	case 1:
		return len(g.columns[0].Dictionary.Values)
	}
	return len(g.levels[len(g.Fields)-2].Pairs)
}

// Texts returns a group's value for each field, as the engine writes it.
func (g *Groups) Texts(group uint32) []string { return g.appendTexts(nil, group) }

func (g *Groups) appendTexts(texts []string, group uint32) []string {
	for i := len(g.Fields) - 1; i >= 0; i-- {
		code := group
		if i > 0 {
			pair := g.levels[i-1].Pairs[group]
			group, code = pair.First(), pair.Second()
		}
		texts = append(texts, g.columns[i].Dictionary.Values[code])
	}
	slices.Reverse(texts)
	return texts
}

// Elements returns the groups that a group of whole lists counts in: one for each choice of their elements.
// Any other group is its own only element.
func (g *Groups) Elements(group uint32) []uint32 {
	if Grown(&g.elements, int(group)+1)[group] == nil {
		g.elements[group] = g.split(g.Texts(group))
	}
	return g.elements[group]
}

// Empty returns the group in which no field has a value.
func (g *Groups) Empty() uint32 { return g.split(make([]string, len(g.Fields)))[0] }

func (g *Groups) split(texts []string) []uint32 {
	groups := []uint32{0}
	for i, text := range texts {
		var longer []uint32
		for element := range strings.SplitSeq(text, listSeparator) {
			code := g.columns[i].Dictionary.Code(element)
			for _, shorter := range groups {
				if i == 0 {
					longer = append(longer, code)
				} else {
					longer = append(longer, g.levels[i-1].Number(stream.PairOf(shorter, code)))
				}
			}
		}
		groups = longer
	}
	return groups
}

// Cells returns a group's value for each field, as a table holds it.
func (g *Groups) Cells(group uint32) []any {
	cells := make([]any, len(g.Fields))
	for i, text := range g.Texts(group) {
		cells[i] = cellOf(g.Fields[i], text)
	}
	return cells
}

func cellOf(field query.Field, text string) any {
	switch {
	case field.IsStoredAsText():
		return text
	case field.Type == query.Boolean:
		return text == "true"
	}
	number, err := decimal.NewFromString(text)
	if err != nil {
		return nil
	}
	if field.Type == query.Seconds {
		return number.InexactFloat64()
	}
	return number
}

// Compare orders groups by their values.
func (g *Groups) Compare(a, b uint32) int {
	var first, second [8]string
	others := g.appendTexts(second[:0], b)
	for i, text := range g.appendTexts(first[:0], a) {
		if text != others[i] {
			return g.Fields[i].Type.Compare(text, others[i])
		}
	}
	return 0
}

// Sort orders groups by size, the largest first, and then by their values.
func (g *Groups) Sort(groups []uint32, size func(uint32) int64) {
	slices.SortFunc(groups, func(a, b uint32) int {
		if size(a) != size(b) {
			return cmp.Compare(size(b), size(a))
		}
		return g.Compare(a, b)
	})
}

// Grown lengthens sums with zeros, since groups are numbered as they are met.
func Grown[T any](sums *[]T, length int) []T {
	if len(*sums) < length {
		*sums = append(*sums, make([]T, length-len(*sums))...)
	}
	return *sums
}

// UpTo lists the numbers from 0, for sorting in place of what they stand for.
func UpTo(count int) []uint32 {
	numbers := make([]uint32, count)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return numbers
}
