// Package jsontree reads a JSON object without copying it. Numbers stay text, so that long ids stay whole.
package jsontree

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// MaxDepth is how deeply objects and arrays may nest.
const MaxDepth = 32

// The ways in which a text can fail to be read.
var (
	ErrSyntax = errors.New("the line is not one whole JSON object")
	ErrDepth  = fmt.Errorf("the JSON is nested more than %d levels deep", MaxDepth)
)

// Kind is the type of a value.
type Kind uint8

// The kinds. A Scalar is a string, a number, a boolean or null.
const (
	Scalar Kind = iota
	Object
	Array
)

// Node is one value.
type Node struct {
	Key string
	// Text is a string's content, empty for null, and otherwise the value as it was written.
	Text string
	Kind Kind
	size int32 // the number of nodes in its Tree
}

// Tree is a value, followed by everything inside it. The empty tree stands for a missing value.
type Tree []Node

// All yields an object's members or an array's elements.
func (t Tree) All() iter.Seq[Tree] {
	return func(yield func(Tree) bool) {
		for i := 1; i < len(t) && yield(t[i:i+int(t[i].size)]); {
			i += int(t[i].size)
		}
	}
}

// Get finds a member. One that is null or empty is missing.
func (t Tree) Get(key string) Tree {
	for i := 1; i < len(t); i += int(t[i].size) {
		if t[i].Key == key && t[i].Text != "" {
			return t[i : i+int(t[i].size)]
		}
	}
	return nil
}

// Text is the value's trimmed text.
func (t Tree) Text() string {
	if len(t) == 0 {
		return ""
	}
	text := t[0].Text
	if text != "" && isVisibleASCII(text[0]) && isVisibleASCII(text[len(text)-1]) {
		return text
	}
	return strings.TrimSpace(text)
}

func isVisibleASCII(c byte) bool { return c-'!' <= '~'-'!' }

// Parser reuses its memory: a tree is valid until the next Parse.
type Parser struct {
	text      string
	nodes     Tree
	unescaped []byte
	err       error
}

// Parse reads an object.
func (p *Parser) Parse(text string) (Tree, error) {
	p.text, p.nodes, p.unescaped, p.err = text, p.nodes[:0], p.unescaped[:0], ErrSyntax
	if end := p.value(p.space(0), "", 0); end < 0 || p.space(end) < len(text) || p.nodes[0].Kind != Object {
		return nil, p.err
	}
	return p.nodes, nil
}

func (p *Parser) space(at int) int {
	for at < len(p.text) && p.text[at] <= ' ' {
		at++
	}
	return at
}

func (p *Parser) is(at int, c byte) bool { return uint(at) < uint(len(p.text)) && p.text[at] == c }

// value, like the methods below it, returns the offset after what it read, or -1.
func (p *Parser) value(at int, key string, depth int) (end int) {
	if at >= len(p.text) {
		return -1
	}
	var text string
	switch p.text[at] {
	case '{':
		return p.container(at, Node{Key: key, Kind: Object}, '}', depth+1)
	case '[':
		return p.container(at, Node{Key: key, Kind: Array}, ']', depth+1)
	case '"':
		text, end = p.quoted(at + 1)
	default:
		text, end = p.literal(at)
	}
	p.nodes = append(p.nodes, Node{Key: key, Text: text, size: 1})
	return end
}

func (p *Parser) container(start int, node Node, closer byte, depth int) int {
	if depth > MaxDepth {
		p.err = ErrDepth
		return -1
	}
	index := len(p.nodes)
	p.nodes = append(p.nodes, node)
	at := p.space(start + 1)
	for !p.is(at, closer) {
		var key string
		if node.Kind == Object {
			if !p.is(at, '"') {
				return -1
			}
			if key, at = p.quoted(at + 1); at < 0 || !p.is(p.space(at), ':') {
				return -1
			}
			at = p.space(p.space(at) + 1)
		}
		if at = p.value(at, key, depth); at < 0 {
			return -1
		}
		if at = p.space(at); p.is(at, ',') {
			at = p.space(at + 1)
		} else if !p.is(at, closer) {
			return -1
		}
	}
	p.nodes[index].Text, p.nodes[index].size = p.text[start:at+1], int32(len(p.nodes)-index)
	return at + 1
}

func (p *Parser) literal(start int) (string, int) {
	end, digits, others := start, 0, 0
	for ; end < len(p.text); end++ {
		if c := p.text[end]; c-'0' <= 9 {
			digits++
		} else if c <= ' ' || c == ',' || c == '}' || c == ']' {
			break
		} else if c != '.' && c != '-' && c != '+' && c|0x20 != 'e' {
			others++
		}
	}
	switch text := p.text[start:end]; {
	case digits > 0 && others == 0, text == "true", text == "false":
		return text, end
	case text == "null", text == "NaN": // Python writes a missing number so
		return "", end
	}
	return "", -1
}

func (p *Parser) quoted(start int) (string, int) {
	text, at := p.text, start
	for ; at+8 <= len(text); at += 8 {
		if found := quotesAndBackslashes(text[at : at+8]); found != 0 {
			at += bits.TrailingZeros64(found) / 8
			break
		}
	}
	for ; at < len(text); at++ {
		switch text[at] {
		case '"':
			return text[start:at], at + 1
		case '\\':
			return p.escaped(start)
		}
	}
	return "", -1
}

// quotesAndBackslashes looks at eight bytes at once. The lowest bit that it sets lies in the first such byte.
func quotesAndBackslashes(eight string) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64([]byte(eight))
	return ((word ^ ones*'"') - ones | ((word ^ ones*'\\') - ones)) &^ word & (ones * 0x80)
}

func (p *Parser) escaped(at int) (string, int) {
	out, start := p.unescaped, len(p.unescaped)
	for ; at+1 < len(p.text); at++ {
		c := p.text[at]
		if c == '"' {
			p.unescaped = out
			return unsafe.String(&out[start], len(out)-start), at + 1
		}
		if c != '\\' {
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
	return "", -1
}

func (p *Parser) codeUnit(at int) rune {
	if at+6 <= len(p.text) && p.text[at] == '\\' && p.text[at+1] == 'u' {
		if unit, err := strconv.ParseUint(p.text[at+2:at+6], 16, 16); err == nil {
			return rune(unit)
		}
	}
	return -1
}
