// Package jsontree reads JSON without copying it: whole, as a tree, or an object key by key.
// Numbers stay text, so that long ids stay whole.
package jsontree

import (
	"iter"
	"strings"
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

// Get follows a path of keys. A member that is null or empty is missing.
func (t Tree) Get(path ...string) Tree {
	for _, key := range path {
		t = t.member(key)
	}
	return t
}

func (t Tree) member(key string) Tree {
	for i := 1; i < len(t); i += int(t[i].size) {
		if t[i].Key == key && t[i].Text != "" {
			return t[i : i+int(t[i].size)]
		}
	}
	return nil
}

// Is reports whether there is a value, of that kind.
func (t Tree) Is(kind Kind) bool { return len(t) > 0 && t[0].Kind == kind }

// Text is the trimmed text of the value, or of the one at a path inside it.
func (t Tree) Text(path ...string) string {
	if t = t.Get(path...); len(t) == 0 {
		return ""
	}
	return strings.TrimSpace(t[0].Text)
}

// True reports whether the value at a path is true.
func (t Tree) True(path ...string) bool { return t.Text(path...) == "true" }
