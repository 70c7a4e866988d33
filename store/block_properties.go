package store

import (
	"encoding/binary"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/store/property/layout"
	"footfall/store/schema"
)

// blockProperties holds the properties of a block's events. Parsers fill it before the writer knows which
// names have columns, so each name keeps a dictionary of its values, and the rows only refer to them.
type blockProperties struct {
	names  []*propertyValues
	byName map[string]*propertyValues
	// refs holds two varints for each value, row after row: twice the name's number, plus one if the value must
	// stay in the overflow, and the value's code.
	refs []byte
	// ends says where each row's refs end.
	ends []uint32
	// first is the name with which the last event began.
	first *propertyValues
}

// propertyValues is the dictionary of one name. Code 0 is the empty text.
type propertyValues struct {
	name   string
	number int
	// next is the name that came after this one last time, which nearly always spares a lookup.
	next *propertyValues
	// lastRow is one more than the last row with this name.
	lastRow int
	// count is how many of the values could go into a column, and hasText says that one is no decimal.
	count   int
	hasText bool

	dictionary textColumn
	starts     []uint32
	// slots is a hash table of codes. It is given up once values prove not to repeat.
	slots []uint32
}

// append adds an event's properties, and returns about how many bytes they take.
func (p *blockProperties) append(props []schema.Prop) (size int) {
	row, expected := len(p.ends)+1, &p.first
	for _, prop := range props {
		values := *expected
		if values == nil || values.name != prop.Name {
			if values = p.byName[prop.Name]; values == nil {
				values, size = p.addName(prop.Name), size+len(prop.Name)+256
			}
			*expected = values
		}
		ref := uint64(values.number) << 1
		if values.lastRow == row || prop.Value == "" {
			ref++
		} else {
			values.count++
		}
		known := len(values.dictionary.wire)
		p.refs = binary.AppendUvarint(binary.AppendUvarint(p.refs, ref), uint64(values.code(prop.Value)))
		size += 4 + len(values.dictionary.wire) - known
		values.lastRow, expected = row, &values.next
	}
	p.ends = append(p.ends, uint32(len(p.refs)))
	return size
}

func (p *blockProperties) addName(name string) *propertyValues {
	if p.byName == nil {
		p.byName = map[string]*propertyValues{}
	}
	values := &propertyValues{name: strings.Clone(name), number: len(p.names)}
	values.reset()
	p.names, p.byName[values.name] = append(p.names, values), values
	return values
}

// propertyRef is one value of one event.
type propertyRef struct {
	row, name int
	code      uint32
	// overflows marks an empty value, and any but the first of a name within an event.
	overflows bool
}

func (p *blockProperties) all(yield func(propertyRef) bool) {
	at := 0
	for row, end := range p.ends {
		for at < int(end) {
			var name, code uint32
			name, at = uvarintAt(p.refs, at)
			code, at = uvarintAt(p.refs, at)
			if !yield(propertyRef{row, int(name >> 1), code, name&1 == 1}) {
				return
			}
		}
	}
}

// uvarintAt is small enough to be inlined, which binary.Uvarint is not.
func uvarintAt(bytes []byte, at int) (number uint32, next int) {
	for shift := 0; ; shift, at = shift+7, at+1 {
		number |= uint32(bytes[at]&0x7f) << shift
		if bytes[at] < 0x80 {
			return number, at + 1
		}
	}
}

// without shares the dictionaries, whose counts therefore still include the dropped rows.
func (p *blockProperties) without(drop []bool) blockProperties {
	kept := blockProperties{names: p.names, byName: p.byName}
	kept.refs = make([]byte, 0, len(p.refs)*countKept(drop)/len(drop))
	var start uint32
	for row, end := range p.ends {
		if !drop[row] {
			kept.refs = append(kept.refs, p.refs[start:end]...)
			kept.ends = append(kept.ends, uint32(len(kept.refs)))
		}
		start = end
	}
	return kept
}

// emptied keeps the names and their memory, unless there are too many for the next events to be alike.
func (p *blockProperties) emptied() blockProperties {
	if len(p.names) > layout.MaxColumns {
		return blockProperties{refs: p.refs[:0], ends: p.ends[:0]}
	}
	for _, values := range p.names {
		values.reset()
	}
	return blockProperties{names: p.names, byName: p.byName, refs: p.refs[:0], ends: p.ends[:0]}
}

func (v *propertyValues) reset() {
	v.lastRow, v.count, v.hasText = 0, 0, false
	v.dictionary, v.starts, v.slots = v.dictionary.emptied(), v.starts[:0], make([]uint32, 8)
	v.add("")
}

func (v *propertyValues) text(code uint32) []byte {
	length, start := uvarintAt(v.dictionary.wire, int(v.starts[code]))
	return v.dictionary.wire[start : start+int(length)]
}

func (v *propertyValues) code(text string) uint32 {
	switch {
	case text == "":
		return 0
	case v.slots == nil:
		return v.add(text)
	}
	mask := uint64(len(v.slots) - 1)
	slot := xxh3.HashString(text) & mask
	for ; v.slots[slot] != 0; slot = (slot + 1) & mask {
		if string(v.text(v.slots[slot])) == text {
			return v.slots[slot]
		}
	}
	code := v.add(text)
	if v.slots[slot] = code; 2*len(v.starts) > len(v.slots) {
		v.growSlots()
	}
	return code
}

func (v *propertyValues) add(text string) uint32 {
	if !v.hasText && text != "" {
		_, _, isDecimal := layout.ParseDecimal(text)
		v.hasText = !isDecimal
	}
	v.starts = append(v.starts, uint32(len(v.dictionary.wire)))
	v.dictionary.append(text)
	return uint32(len(v.starts) - 1)
}

func (v *propertyValues) growSlots() {
	if distinct := len(v.starts); distinct > 256 && 10*distinct > 9*v.count {
		v.slots = nil
		return
	}
	v.slots = make([]uint32, 4*len(v.slots))
	mask := uint64(len(v.slots) - 1)
	for code := uint32(1); int(code) < len(v.starts); code++ {
		slot := xxh3.Hash(v.text(code)) & mask
		for v.slots[slot] != 0 {
			slot = (slot + 1) & mask
		}
		v.slots[slot] = code
	}
}
