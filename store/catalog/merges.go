package catalog

import (
	"cmp"
	"errors"
	"slices"
)

// ErrMerge refuses a chain of merges, so that undoing one never changes another.
var ErrMerge = errors.New("only what is not merged itself can be merged, or take another in")

// Merges gives, for each event or property that is merged into another, the name of that one.
type Merges map[string]string

// Of returns the name under which something counts.
func (m Merges) Of(name string) string { return cmp.Or(m[name], name) }

// Group lists all that counts under one name with something, that name first.
func (m Merges) Group(name string) []string {
	group := []string{m.Of(name)}
	for merged, target := range m {
		if target == group[0] {
			group = append(group, merged)
		}
	}
	slices.Sort(group[1:])
	return group
}

// Check says whether something may be merged into a target, which is empty to end its merge.
func (m Merges) Check(name, target string) error {
	takesOthersIn := m[name] == "" && len(m.Group(name)) > 1
	if target != "" && (target == name || m[target] != "" || takesOthersIn) {
		return ErrMerge
	}
	return nil
}
