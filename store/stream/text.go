package stream

import (
	"slices"

	"github.com/ClickHouse/ch-go/proto"
)

// Dictionary numbers strings in the order in which it meets them.
type Dictionary struct {
	Values []string
	codes  map[string]uint32
}

// Code returns a string's number.
func (d *Dictionary) Code(value string) uint32 {
	code, known := d.codes[value]
	if !known {
		if d.codes == nil {
			d.codes = map[string]uint32{}
		}
		code = uint32(len(d.Values))
		d.codes[value], d.Values = code, append(d.Values, value)
	}
	return code
}

// Text is a LowCardinality(String) column as numbers that mean the same in every block.
// It looks up each distinct value of a block once, and never a row's.
type Text struct {
	Dictionary *Dictionary
	Codes      []uint32

	raw   proto.ColLowCardinalityRaw
	index proto.ColStr
	local []uint32
}

// NewText returns an empty column. Several may share a dictionary.
func NewText(dictionary *Dictionary) *Text {
	c := &Text{Dictionary: dictionary}
	c.raw.Index = &c.index
	return c
}

// Type implements proto.Column.
func (c *Text) Type() proto.ColumnType { return c.raw.Type() }

// Rows implements proto.Column.
func (c *Text) Rows() int { return len(c.Codes) }

// Reset implements proto.Column.
func (c *Text) Reset() {
	c.raw.Reset()
	c.Codes = c.Codes[:0]
}

// DecodeState implements proto.Stateful.
func (c *Text) DecodeState(r *proto.Reader) error { return c.raw.DecodeState(r) }

// EncodeState implements proto.Stateful.
func (c *Text) EncodeState(b *proto.Buffer) { c.raw.EncodeState(b) }

// DecodeColumn implements proto.Column.
func (c *Text) DecodeColumn(r *proto.Reader, rows int) error {
	if err := c.raw.DecodeColumn(r, rows); err != nil {
		return err
	}
	c.local = c.local[:0]
	for i := range c.index.Rows() {
		code, known := c.Dictionary.codes[string(c.index.RowBytes(i))]
		if !known {
			code = c.Dictionary.Code(c.index.Row(i))
		}
		c.local = append(c.local, code)
	}
	// Only the keys of one width hold anything.
	c.Codes = translate(c.Codes, c.raw.Keys8, c.local)
	c.Codes = translate(c.Codes, c.raw.Keys16, c.local)
	c.Codes = translate(c.Codes, c.raw.Keys32, c.local)
	c.Codes = translate(c.Codes, c.raw.Keys64, c.local)
	return nil
}

func translate[K uint8 | uint16 | uint32 | uint64](codes []uint32, keys []K, table []uint32) []uint32 {
	codes = slices.Grow(codes, len(keys))
	added := codes[len(codes) : len(codes)+len(keys)]
	for i, key := range keys {
		added[i] = table[key]
	}
	return codes[:len(codes)+len(keys)]
}

func (c *Text) encoded() *proto.ColLowCardinalityRaw {
	c.index.Reset()
	c.index.AppendArr(c.Dictionary.Values)
	c.raw.Key, c.raw.Keys32 = proto.KeyUInt32, c.Codes
	return &c.raw
}

// EncodeColumn implements proto.Column.
func (c *Text) EncodeColumn(b *proto.Buffer) { c.encoded().EncodeColumn(b) }

// WriteColumn implements proto.Column.
func (c *Text) WriteColumn(w *proto.Writer) { c.encoded().WriteColumn(w) }

// Texts is an Array(LowCardinality(String)) column. Codes holds the arrays one after another.
type Texts struct {
	*Text
	Ends proto.ColUInt64
}

// Row returns one array.
func (c *Texts) Row(row int) []uint32 {
	if row == 0 {
		return c.Codes[:c.Ends[0]]
	}
	return c.Codes[c.Ends[row-1]:c.Ends[row]]
}

// EndRow makes an array of the codes added since the last one.
func (c *Texts) EndRow() { c.Ends = append(c.Ends, uint64(len(c.Codes))) }

// Type implements proto.Column.
func (c *Texts) Type() proto.ColumnType { return c.Text.Type().Array() }

// Rows implements proto.Column.
func (c *Texts) Rows() int { return len(c.Ends) }

// Reset implements proto.Column.
func (c *Texts) Reset() {
	c.Text.Reset()
	c.Ends.Reset()
}

// DecodeColumn implements proto.Column.
func (c *Texts) DecodeColumn(r *proto.Reader, rows int) error {
	if err := c.Ends.DecodeColumn(r, rows); err != nil || rows == 0 {
		return err
	}
	return c.Text.DecodeColumn(r, int(c.Ends[rows-1]))
}

// EncodeColumn implements proto.Column.
func (c *Texts) EncodeColumn(b *proto.Buffer) {
	c.Ends.EncodeColumn(b)
	c.Text.EncodeColumn(b)
}

// WriteColumn implements proto.Column.
func (c *Texts) WriteColumn(w *proto.Writer) {
	c.Ends.WriteColumn(w)
	c.Text.WriteColumn(w)
}
