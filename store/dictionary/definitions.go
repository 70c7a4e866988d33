package dictionary

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footfall/store/catalog"
)

// Limits on definitions.
const (
	MaxNameLength        = 80
	MaxDescriptionLength = 500
	maxOfOneKind         = 500
)

// The reasons, besides catalog.ErrExists, for which a definition is not stored.
var (
	ErrName = errors.New("a name has 1 to 80 letters and no comma, colon or bar, and a description at most 500")
	ErrFull = errors.New("a project holds at most 500 definitions of a kind")
)

// Named is what definitions have in common.
type Named struct {
	Name string `json:"name"`
	// Former names still find the definition, and no other can take them, so renaming changes no saved question.
	Former      []string `json:"former,omitempty"`
	Description string   `json:"description,omitempty"`
}

// Naming gives the definition's names.
func (n *Named) Naming() *Named { return n }

// AnswersTo reports whether the definition has or had a name.
func (n *Named) AnswersTo(name string) bool { return n.Name == name || slices.Contains(n.Former, name) }

// Definition is a custom event, a saved metric or a computed property.
type Definition interface{ Naming() *Named }

// Definitions are those of one kind, by name.
type Definitions[T Definition] []T

// Find returns the definition that answers to a name, or nil.
func (all Definitions[T]) Find(name string) (found T) {
	if i := all.index(name); i >= 0 {
		return all[i]
	}
	return found
}

func (all Definitions[T]) index(name string) int {
	return slices.IndexFunc(all, func(d T) bool { return d.Naming().AnswersTo(name) })
}

// Put adds a definition or, if replaced is not empty, stores it in place of the one with that name.
func (all *Definitions[T]) Put(replaced string, definition T) error {
	named := definition.Naming()
	if err := named.clean(); err != nil {
		return err
	}
	if replaced != "" {
		at := all.index(replaced)
		if at < 0 {
			return catalog.ErrNotFound
		}
		earlier := (*all)[at].Naming()
		named.Former = slices.DeleteFunc(append(earlier.Former, earlier.Name),
			func(name string) bool { return name == named.Name })
		all.Delete(replaced)
	}
	switch {
	case all.index(named.Name) >= 0:
		return fmt.Errorf("%q %w", named.Name, catalog.ErrExists)
	case len(*all) >= maxOfOneKind:
		return ErrFull
	}
	*all = append(*all, definition)
	slices.SortStableFunc(*all, func(a, b T) int {
		return cmp.Compare(strings.ToLower(a.Naming().Name), strings.ToLower(b.Naming().Name))
	})
	return nil
}

// Delete removes the definition with a name.
func (all *Definitions[T]) Delete(name string) {
	*all = slices.DeleteFunc(*all, func(d T) bool { return d.Naming().AnswersTo(name) })
}

// clean refuses the signs that separate names in a question.
func (n *Named) clean() error {
	n.Name, n.Description = strings.Join(strings.Fields(n.Name), " "), strings.TrimSpace(n.Description)
	unfit := func(r rune) bool { return strings.ContainsRune(",:|\uFFFD", r) || unicode.IsControl(r) }
	if n.Name == "" || utf8.RuneCountInString(n.Name) > MaxNameLength || strings.ContainsFunc(n.Name, unfit) ||
		utf8.RuneCountInString(n.Description) > MaxDescriptionLength {
		return ErrName
	}
	return nil
}
