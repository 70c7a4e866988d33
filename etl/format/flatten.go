package format

import (
	"errors"
	"strings"

	"footfall/etl/jsontree"
)

const (
	maxKeyLength = 1000
	// maxKeyMemory bounds the bytes of a keyCache, in which a key takes keyCost beside its text.
	maxKeyMemory = 2 << 20
	keyCost      = 200
)

var errLongKey = errors.New("a key is longer than 1,000 bytes")

// keyCache remembers what the keys of JSON objects are taken for, and in which order they came.
type keyCache struct {
	bind   func(name string) binding
	root   keyNode
	memory int
}

type keyNode struct {
	// written is the key as it stands in the text.
	written string
	next    guesses
	binding

	// The rest is about the keys inside this one.
	prefix string
	first  guesses
	inner  map[string]*keyNode // by written
}

// guesses are the two keys that last came at some place. Objects mostly repeat their order, so comparing a text
// or two replaces reading a key and looking it up.
type guesses [2]*keyNode

// flatten puts the values of a JSON object into the row. The keys of nested objects are joined by dots,
// and a list stays JSON text.
func (r *row) flatten(json *jsontree.Parser, object string, keys *keyCache) error {
	if keys.memory > maxKeyMemory {
		keys.root, keys.memory = keyNode{}, 0
	}
	json.Start(object)
	if _, entered := json.Value(true); !entered {
		return jsontree.ErrSyntax
	}
	if err := r.putMembers(json, keys, &keys.root); err != nil {
		return err
	}
	return json.End()
}

func (r *row) putMembers(json *jsontree.Parser, keys *keyCache, outer *keyNode) error {
	for expected := &outer.first; ; {
		var node *keyNode
		switch {
		case expected[0] != nil && json.SkipKey(expected[0].written):
			node = expected[0]
		case expected[1] != nil && json.SkipKey(expected[1].written):
			node = expected[1]
		default:
			key, written, found := json.Key(expected == &outer.first)
			if !found {
				return nil
			}
			if len(outer.prefix)+len(key) > maxKeyLength {
				return errLongKey
			}
			if err := r.event.checkSize(); err != nil {
				return err
			}
			if node = keys.find(outer, key, written); keys.memory <= maxKeyMemory {
				*expected = guesses{node, expected[0]}
			}
		}
		expected = &node.next
		switch text, entered := json.Value(node.field != ignored); {
		case entered:
			if err := r.putMembers(json, keys, node); err != nil {
				return err
			}
		case node.field == property:
			r.event.prop(node.name, text)
		default:
			r.put(&node.binding, text)
		}
	}
}

func (c *keyCache) find(outer *keyNode, key, written string) *keyNode {
	if node := outer.inner[written]; node != nil {
		return node
	}
	prefix := outer.prefix + key + "."
	node := &keyNode{written: strings.Clone(written), binding: c.bind(prefix[:len(prefix)-1]), prefix: prefix}
	if c.memory += keyCost + len(written) + len(prefix); c.memory <= maxKeyMemory {
		if outer.inner == nil {
			outer.inner = map[string]*keyNode{}
		}
		outer.inner[node.written] = node
	}
	return node
}
