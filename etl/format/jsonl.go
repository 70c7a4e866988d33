package format

import (
	"errors"
	"slices"
	"strings"

	"footfall/etl/jsontree"
)

// jsonl is one JSON object a line. The keys of nested objects are joined by dots.
var jsonl = &Format{Name: "jsonl", Export: true, recognises: isJSON, prepare: prepareJSONL, parse: parseJSONL}

const (
	maxKeyLength  = 1000
	maxCachedKeys = 10_000
)

var errLongKey = errors.New("a key is longer than 1,000 bytes")

func isJSON(line string) bool {
	return strings.HasPrefix(line, "{") && strings.Contains(line, `"`)
}

// keyNode remembers what a key is taken for, and the keys that were met inside it.
type keyNode struct {
	binding
	key, path string
	inner     map[string]*keyNode
	// first and next are the keys that last came first inside this one and after it. Lines mostly repeat their order.
	first, next *keyNode
}

func (p *Parser) innerKey(outer *keyNode, key string) *keyNode {
	node := outer.inner[key]
	if node == nil {
		key = strings.Clone(key)
		node = &keyNode{binding: p.bind(outer.path + key), key: key, path: outer.path + key + "."}
		if node.field == property {
			node.name, node.trait = strings.CutPrefix(node.name, "traits.")
		}
		if outer.inner == nil {
			outer.inner = map[string]*keyNode{}
		}
		outer.inner[key] = node
		p.keysMet++
	}
	return node
}

func parseJSONL(p *Parser, record string) error {
	object, err := p.json.Parse(record)
	if err != nil {
		return err
	}
	if p.keysMet > maxCachedKeys {
		p.keys, p.keysMet = keyNode{}, 0
	}
	p.startRow()
	if err := p.flatten(object, &p.keys); err != nil {
		return err
	}
	return p.finishRow()
}

func (p *Parser) flatten(object jsontree.Tree, outer *keyNode) error {
	expected := &outer.first
	for member := range object.All() {
		node := *expected
		if key := member[0].Key; node == nil || node.key != key {
			if len(outer.path)+len(key) > maxKeyLength {
				return errLongKey
			}
			if len(p.row.event.Props) > MaxProps {
				return errManyProps
			}
			node = p.innerKey(outer, key)
			*expected = node
		}
		expected = &node.next
		if member[0].Kind != jsontree.Object {
			p.row.put(&node.binding, member.Text())
		} else if err := p.flatten(member, node); err != nil {
			return err
		}
	}
	return nil
}

// prepareJSONL lists the keys of the first lines.
func prepareJSONL(plan *Plan, sample string) error {
	p := plan.NewParser()
	var bindings []binding
	var visit func(object jsontree.Tree, path string)
	visit = func(object jsontree.Tree, path string) {
		for member := range object.All() {
			name := path + member[0].Key
			switch {
			case len(name) > maxKeyLength || len(bindings) > MaxProps:
			case member[0].Kind == jsontree.Object:
				visit(member, name+".")
			case !slices.ContainsFunc(bindings, func(b binding) bool { return b.name == name }):
				bindings = append(bindings, plan.bind(strings.Clone(name)))
			}
		}
	}
	for _, line := range firstLines(sample, 100) {
		object, _ := p.json.Parse(line)
		visit(object, "")
	}
	_ = settle(bindings) // rivals are at fault only in one line
	for _, b := range bindings {
		plan.Columns = append(plan.Columns, b.column())
	}
	return nil
}
