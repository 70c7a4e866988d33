package store

import (
	"encoding/binary"
	"slices"

	"github.com/ClickHouse/ch-go/proto"

	"footfall/store/property/layout"
)

// propertyEncoder turns the properties of one block after another into columns for an insert.
// What it returns is valid until the next block.
type propertyEncoder struct {
	columns []*columnEncoder
	byName  map[string]*columnEncoder

	overflowEnds                 proto.ColUInt64
	overflowNames, overflowTexts textColumn
}

// newPropertyEncoder takes the columns to send. All other names go to the overflow.
func newPropertyEncoder(columns layout.Layout) *propertyEncoder {
	e := &propertyEncoder{byName: map[string]*columnEncoder{}}
	for _, column := range columns {
		encoder := &columnEncoder{Column: column}
		e.columns, e.byName[column.Name] = append(e.columns, encoder), encoder
	}
	return e
}

func (e *propertyEncoder) input(p *blockProperties) proto.Input {
	e.distribute(p)
	overflow := []proto.ColInput{e.overflowEnds, &e.overflowNames, &e.overflowTexts}
	input := proto.Input{{Name: "other_props", Data: compoundColumn{"Map(String, String)", overflow}}}
	absent := new(propertyValues)
	absent.reset()
	for _, column := range e.columns {
		values, found := p.byName[column.Name]
		if !found {
			values = absent
		}
		input = column.appendInput(input, values)
	}
	return input
}

// distribute gives each column the code of every row, and fills the overflow.
func (e *propertyEncoder) distribute(p *blockProperties) {
	for _, column := range e.columns {
		column.codes = zeroed(column.codes, len(p.ends))
	}
	codesOf := make([][]uint32, len(p.names))
	for i, values := range p.names {
		if column, found := e.byName[values.name]; found {
			codesOf[i] = column.codes
		}
	}
	e.overflowEnds = zeroed(e.overflowEnds, len(p.ends))
	e.overflowNames, e.overflowTexts = e.overflowNames.emptied(), e.overflowTexts.emptied()
	for ref := range p.all {
		if codes := codesOf[ref.name]; codes != nil && !ref.overflows {
			codes[ref.row] = ref.code
			continue
		}
		e.overflowNames.append(p.names[ref.name].name)
		e.overflowTexts.appendBytes(p.names[ref.name].text(ref.code))
		e.overflowEnds[ref.row]++
	}
	for row := 1; row < len(e.overflowEnds); row++ {
		e.overflowEnds[row] += e.overflowEnds[row-1]
	}
}

// columnEncoder holds the memory for the columns of one property.
type columnEncoder struct {
	layout.Column
	codes   []uint32
	parsed  []parsedDecimal
	numbers optionalColumn[int64]
	texts   textColumn
	keys    []byte
}

type parsedDecimal struct {
	millionths int64
	exact, ok  bool
}

func (c *columnEncoder) appendInput(input proto.Input, values *propertyValues) proto.Input {
	if c.Number != "" {
		c.takeNumbers(values)
		numbers := c.numbers.encoded(layout.NumberType, proto.ColInt64(c.numbers.values))
		input = append(input, proto.InputColumn{Name: c.Number, Data: numbers})
	}
	if c.LowCardinality {
		return append(input, proto.InputColumn{Name: c.Text, Data: c.lowCardinality(values)})
	}
	c.texts = c.texts.emptied()
	for _, code := range c.codes {
		c.texts.appendBytes(values.text(code))
	}
	return append(input, proto.InputColumn{Name: c.Text, Data: &c.texts})
}

// takeNumbers fills the number column, and empties each text that its number gives back.
func (c *columnEncoder) takeNumbers(values *propertyValues) {
	c.parsed = zeroed(c.parsed, len(values.starts))
	for code := range c.parsed {
		parsed := &c.parsed[code]
		parsed.millionths, parsed.exact, parsed.ok = layout.ParseDecimal(values.text(uint32(code)))
	}
	c.numbers = c.numbers.emptied()
	for row, code := range c.codes {
		parsed := c.parsed[code]
		if c.numbers.append(parsed.millionths, parsed.ok); parsed.exact {
			c.codes[row] = 0
		}
	}
}

func (c *columnEncoder) lowCardinality(values *propertyValues) lowCardinalityColumn {
	column := lowCardinalityColumn{dictionary: &values.dictionary, rows: len(c.codes)}
	keys := c.keys[:0]
	if values.dictionary.rows <= 1<<8 {
		column.keyType = proto.KeyUInt8
		for _, code := range c.codes {
			keys = append(keys, byte(code))
		}
	} else {
		column.keyType = proto.KeyUInt32
		for _, code := range c.codes {
			keys = binary.LittleEndian.AppendUint32(keys, code)
		}
	}
	column.keys, c.keys = keys, keys
	return column
}

// lowCardinalityColumn is a LowCardinality(String) whose dictionary is ready to send.
type lowCardinalityColumn struct {
	dictionary *textColumn
	keyType    proto.CardinalityKey
	keys       []byte
	rows       int
}

func (c lowCardinalityColumn) Type() proto.ColumnType      { return "LowCardinality(String)" }
func (c lowCardinalityColumn) Rows() int                   { return c.rows }
func (c lowCardinalityColumn) WriteColumn(w *proto.Writer) { w.ChainBuffer(c.EncodeColumn) }

func (c lowCardinalityColumn) EncodeState(b *proto.Buffer) {
	const sharedDictionariesWithAdditionalKeys = 1
	b.PutInt64(sharedDictionariesWithAdditionalKeys)
}

func (c lowCardinalityColumn) EncodeColumn(b *proto.Buffer) {
	const hasAdditionalKeys, needsNewDictionary = 1 << 9, 1 << 10
	b.PutInt64(hasAdditionalKeys | needsNewDictionary | int64(c.keyType))
	b.PutInt64(int64(c.dictionary.rows))
	b.PutRaw(c.dictionary.wire)
	b.PutInt64(int64(c.rows))
	b.PutRaw(c.keys)
}

// zeroed returns length zeros, in the memory of a slice if it is large enough.
func zeroed[S ~[]T, T any](reused S, length int) S {
	reused = slices.Grow(reused[:0], length)[:length]
	clear(reused)
	return reused
}
