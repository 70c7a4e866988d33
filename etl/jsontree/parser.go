package jsontree

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// DefaultDepth is how deeply objects and arrays may nest, unless a Parser says otherwise.
const DefaultDepth = 32

// ErrSyntax says that a text is not the JSON that was asked for.
var ErrSyntax = errors.New("the line is not one whole JSON object")

// DepthError is the number of levels beyond which a text is nested.
type DepthError int

func (e DepthError) Error() string {
	return fmt.Sprintf("the JSON is nested more than %d levels deep", int(e))
}

// Parser reuses its memory: a tree is valid until its next use. After an error it reads nothing more.
type Parser struct {
	// MaxDepth, if set, replaces DefaultDepth.
	MaxDepth int

	text      string
	at, depth int
	err       error
	nodes     Tree
	unescaped []byte
}

// Parse reads an object as a tree.
func (p *Parser) Parse(text string) (Tree, error) {
	tree, err := p.ParseAny(text)
	if err == nil && !tree.Is(Object) {
		return nil, ErrSyntax
	}
	return tree, err
}

// ParseAny reads a value of any kind as a tree.
func (p *Parser) ParseAny(text string) (Tree, error) {
	p.Start(text)
	p.addNode("")
	if err := p.End(); err != nil {
		return nil, err
	}
	return p.nodes, nil
}

// Start begins to read a text step by step, which is quicker than through a tree. Call Value to enter an object,
// then Key or SkipKey and Value for each member, and at last End.
func (p *Parser) Start(text string) {
	p.text, p.at, p.depth, p.err, p.nodes = text, 0, 0, nil, p.nodes[:0]
}

// End returns the first error, or ErrSyntax if there is more to read.
func (p *Parser) End() error {
	if p.peek(); p.at < len(p.text) || p.depth > 0 {
		p.fail(ErrSyntax)
	}
	return p.err
}

// Key reads the key of an object's next member, or else steps out of the object. written is all the text that
// it has passed, from the comma to the colon.
func (p *Parser) Key(first bool) (key, written string, found bool) {
	start := p.at
	if !p.more('}', first) {
		return "", "", false
	}
	if p.peek() == '"' {
		if key = p.quoted(); p.peek() == ':' {
			p.at++
			return key, p.text[start:p.at], true
		}
	}
	p.fail(ErrSyntax)
	return "", "", false
}

// SkipKey passes the next key if it is written as one that Key found before, with the same value of first.
func (p *Parser) SkipKey(written string) bool {
	if !strings.HasPrefix(p.text[p.at:], written) {
		return false
	}
	p.at += len(written)
	return true
}

// Value reads the next value, and returns what Tree.Text would. If asked to, it steps into an object instead.
func (p *Parser) Value(enter bool) (text string, entered bool) {
	switch next := p.peek(); {
	case next == '"':
		if text = p.quoted(); text == "" || !isVisibleASCII(text[0]) || !isVisibleASCII(text[len(text)-1]) {
			text = strings.TrimSpace(text)
		}
		return text, false
	case next == '{' && enter:
		return "", p.enter()
	case next == '{' || next == '[':
		p.nodes = p.nodes[:0]
		p.addNode("")
		return p.nodes[0].Text, false
	}
	return p.literal(), false
}

func isVisibleASCII(c byte) bool { return c-'!' <= '~'-'!' }

func (p *Parser) addNode(key string) {
	switch p.peek() {
	case '{':
		p.addContainer(key, Object)
	case '[':
		p.addContainer(key, Array)
	case '"':
		p.nodes = append(p.nodes, Node{Key: key, Text: p.quoted(), size: 1})
	default:
		p.nodes = append(p.nodes, Node{Key: key, Text: p.literal(), size: 1})
	}
}

func (p *Parser) addContainer(key string, kind Kind) {
	start, index := p.at, len(p.nodes)
	p.nodes = append(p.nodes, Node{Key: key, Kind: kind})
	for first, more := true, p.enter(); more; first = false {
		var inner string
		if kind == Object {
			inner, _, more = p.Key(first)
		} else {
			more = p.more(']', first)
		}
		if more {
			p.addNode(inner)
		}
	}
	p.nodes[index].Text, p.nodes[index].size = p.text[start:p.at], int32(len(p.nodes)-index)
}

func (p *Parser) enter() bool {
	p.at++
	p.depth++
	if most := cmp.Or(p.MaxDepth, DefaultDepth); p.depth > most {
		p.fail(DepthError(most))
	}
	return p.err == nil
}

// more passes the comma before a member or an element, or else the closer. A comma may stand before that too.
func (p *Parser) more(closer byte, first bool) bool {
	next := p.peek()
	if !first && next == ',' {
		p.at++
		next = p.peek()
	} else if !first && next != closer {
		p.fail(ErrSyntax)
		return false
	}
	if next == closer {
		p.at++
		p.depth--
	}
	return next != closer
}

// peek passes any space, and returns the next byte, or 0 at the end.
func (p *Parser) peek() byte {
	for ; uint(p.at) < uint(len(p.text)); p.at++ {
		if c := p.text[p.at]; c > ' ' {
			return c
		}
	}
	return 0
}

func (p *Parser) fail(err error) {
	if p.at = len(p.text); p.err == nil {
		p.err = err
	}
}
