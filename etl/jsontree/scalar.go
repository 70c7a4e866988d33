package jsontree

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// literal reads a number, a boolean or null.
func (p *Parser) literal() string {
	rest, size, digits := p.text[p.at:], 0, false
	for ; size < len(rest); size++ {
		if c := rest[size]; c-'0' <= 9 {
			digits = true
		} else if c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			break
		}
	}
	switch {
	case digits:
	case strings.HasPrefix(rest, "true"):
		size = 4
	case strings.HasPrefix(rest, "false"):
		size = 5
	case strings.HasPrefix(rest, "null"):
		p.at += 4
		return ""
	case strings.HasPrefix(rest, "NaN"): // Python writes a missing number so
		p.at += 3
		return ""
	default:
		p.fail(ErrSyntax)
		return ""
	}
	p.at += size
	return rest[:size]
}

// quoted reads a string from its opening quote.
func (p *Parser) quoted() string {
	text, start := p.text, p.at+1
	at := start
	// Most strings end within 16 bytes, and finding where without a branch spares a wrong prediction.
	for size := 16; size == 16 && at+16 <= len(text); at += size {
		sixteen := text[at : at+16]
		low := bits.TrailingZeros64(quotesAndBackslashes(sixteen[:8]))
		high := bits.TrailingZeros64(quotesAndBackslashes(sixteen[8:]))
		size = (low + high&-(low>>6)) >> 3
	}
	for ; at < len(text) && text[at] != '\\'; at++ {
		if text[at] == '"' {
			p.at = at + 1
			return text[start:at]
		}
	}
	return p.escaped(start)
}

// quotesAndBackslashes looks at eight bytes at once. The lowest bit that it sets lies in the first such byte.
func quotesAndBackslashes(eight string) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64([]byte(eight))
	return ((word ^ ones*'"') - ones | ((word ^ ones*'\\') - ones)) &^ word & (ones * 0x80)
}

// escaped writes strings one after another into blocks that are never reused, so they outlive the next Start.
func (p *Parser) escaped(at int) string {
	if cap(p.unescaped) < 256 {
		p.unescaped = make([]byte, 0, 16<<10)
	}
	for out := p.unescaped; at < len(p.text); at++ {
		c := p.text[at]
		if c == '"' {
			p.at, p.unescaped = at+1, out[len(out):]
			return unsafe.String(unsafe.SliceData(out), len(out))
		}
		if c != '\\' || at+1 == len(p.text) {
			out = append(out, c)
		} else if escape := strings.IndexByte(`"\/bfnrt`, p.text[at+1]); escape >= 0 {
			out, at = append(out, "\"\\/\b\f\n\r\t"[escape]), at+1
		} else if r := p.codeUnit(at); r < 0 {
			break
		} else if pair := utf16.DecodeRune(r, p.codeUnit(at+6)); pair != utf8.RuneError {
			out, at = utf8.AppendRune(out, pair), at+11
		} else {
			out, at = utf8.AppendRune(out, r), at+5
		}
	}
	p.fail(ErrSyntax)
	return ""
}

func (p *Parser) codeUnit(at int) rune {
	if at+6 <= len(p.text) && p.text[at] == '\\' && p.text[at+1] == 'u' {
		if unit, err := strconv.ParseUint(p.text[at+2:at+6], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
