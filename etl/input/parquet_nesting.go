package input

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// parquetNode is a column, or a group of them.
type parquetNode struct {
	// key is the name as JSON, with its colon.
	key []byte
	// A value is there if it reaches the level defined, and continues this list if it repeats at the level repeats.
	defined, repeats int
	repeated         bool
	// first and end bound the columns below it.
	first, end int
	fields     []*parquetNode
	// wrapper marks a group that stands for its only field, and entries one whose repeats are the members of a map.
	wrapper, entries bool
	appendScalar     scalarWriter
}

// parquetSchema walks the schema as it was written, since the library drops older writers' marks on groups.
type parquetSchema struct {
	elements []format.SchemaElement
	columns  int
}

func (s *parquetSchema) next(c *parquet.Column) *parquetNode {
	element := s.elements[0]
	s.elements = s.elements[1:]
	n := &parquetNode{
		key: append(appendText(nil, []byte(c.Name())), ':'), defined: c.MaxDefinitionLevel(),
		repeats: c.MaxRepetitionLevel(), repeated: c.Repeated(), first: s.columns,
	}
	if c.Leaf() {
		n.appendScalar = scalarWriterOf(c.Type())
		s.columns++
	}
	for _, inner := range c.Columns() {
		n.fields = append(n.fields, s.next(inner))
	}
	if n.end = s.columns; len(n.fields) != 1 || !n.fields[0].repeated {
		return n
	}
	inner, innerName := n.fields[0], c.Columns()[0].Name()
	if isMarked[*format.ListType](element, deprecated.List) {
		// Older writers repeat the element itself, where newer ones repeat a group around it.
		n.wrapper = true
		inner.wrapper = inner.wrapper ||
			len(inner.fields) == 1 && !inner.fields[0].repeated && innerName != "array" &&
				!strings.HasSuffix(innerName, "_tuple")
	} else if isMarked[*format.MapType](element, deprecated.Map, deprecated.MapKeyValue) && len(inner.fields) == 2 {
		n.wrapper, inner.entries = true, true
	}
	return n
}

func isMarked[T any](element format.SchemaElement, older ...deprecated.ConvertedType) bool {
	_, marked := element.LogicalType.Value.(T)
	return marked || element.ConvertedType.Valid && slices.Contains(older, element.ConvertedType.V)
}

// parquetValues has a row's values for each column. Writing them as JSON uses them up.
type parquetValues [][]parquet.Value

// skipAbsent passes over a null or an empty list, which has one value in each column.
func (v parquetValues) skipAbsent(n *parquetNode) bool {
	if n.first < n.end && v[n.first][0].DefinitionLevel() >= n.defined {
		return false
	}
	for column := n.first; column < n.end; column++ {
		v[column] = v[column][1:]
	}
	return true
}

// appendObject leaves out nested nulls, as exports in JSON do. Those of the row itself show which columns there are.
func (v parquetValues) appendObject(out []byte, n *parquetNode, withNulls bool) []byte {
	out = append(out, '{')
	for _, field := range n.fields {
		if !withNulls && !field.repeated && v.skipAbsent(field) {
			continue
		}
		if out[len(out)-1] != '{' {
			out = append(out, ',')
		}
		out = v.appendField(append(out, field.key...), field)
	}
	return append(out, '}')
}

func (v parquetValues) appendField(out []byte, n *parquetNode) []byte {
	absent := v.skipAbsent(n)
	if !n.repeated && absent {
		return append(out, "null"...)
	} else if !n.repeated {
		return v.appendValue(out, n)
	}
	brackets := "[]"
	if n.entries {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for more := !absent; more; {
		out = v.appendValue(out, n)
		if more = len(v[n.first]) > 0 && v[n.first][0].RepetitionLevel() == n.repeats; more {
			out = append(out, ',')
		}
	}
	return append(out, brackets[1])
}

func (v parquetValues) appendValue(out []byte, n *parquetNode) []byte {
	switch {
	case n.appendScalar != nil:
		value := v[n.first][0]
		v[n.first] = v[n.first][1:]
		return n.appendScalar(out, value)
	case n.wrapper:
		return v.appendField(out, n.fields[0])
	case n.entries:
		start := len(out)
		if out = v.appendField(out, n.fields[0]); out[start] != '"' {
			out = appendText(out[:start], slices.Clone(out[start:]))
		}
		return v.appendField(append(out, ':'), n.fields[1])
	}
	return v.appendObject(out, n, false)
}
