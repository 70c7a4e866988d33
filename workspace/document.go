package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/segments"
)

// Document is a record of which each project has one, so that related changes are stored together or not at all.
type Document[T any] struct {
	Kind string
	// Initial stands in until the project's first change. Without it, the zero value does.
	Initial func() T
	// Queries, if set, lists the query strings in a document, and where the ids of their segments are kept.
	Queries func(*T) ([]*string, *SegmentIDs)
}

// Read returns the project's document.
func (d Document[T]) Read(ctx context.Context, p *store.Project) (*T, error) {
	value, err := catalog.RecordsOf[T](p.Store.Catalog, d.Kind).Get(ctx, p.Name+"/"+d.Kind)
	switch {
	case err == nil:
		return &value, d.followSegments(ctx, p, &value)
	case !errors.Is(err, catalog.ErrNotFound):
		return &value, err
	case d.Initial != nil:
		value = d.Initial()
	}
	return &value, nil
}

func (d Document[T]) followSegments(ctx context.Context, p *store.Project, value *T) error {
	if d.Queries == nil {
		return nil
	}
	queries, ids := d.Queries(value)
	if len(*ids) == 0 {
		return nil
	}
	all, err := segments.Of(p).All(ctx)
	for _, encoded := range queries {
		*encoded = ids.follow(*encoded, all)
	}
	return err
}

func (d Document[T]) noteSegments(ctx context.Context, p *store.Project, value *T) error {
	if d.Queries == nil {
		return nil
	}
	queries, ids := d.Queries(value)
	all, err := segments.Of(p).All(ctx)
	*ids = idsIn(queries, all)
	return err
}

// Change stores what change makes of the project's document, unless it fails.
func (d Document[T]) Change(ctx context.Context, p *store.Project, change func(*T) error) error {
	records := catalog.RecordsOf[T](p.Store.Catalog, d.Kind)
	return records.Locked(ctx, func() error {
		value, err := d.Read(ctx, p)
		if err != nil {
			return err
		}
		if err := change(value); err != nil {
			return err
		}
		if err := d.noteSegments(ctx, p, value); err != nil {
			return err
		}
		return records.Put(ctx, p.Name+"/"+d.Kind, *value)
	})
}

// Problem is an English sentence that says why something was not stored.
type Problem string

func (p Problem) Error() string { return string(p) }

// Limits on what people type.
const (
	maxText  = 200
	maxQuery = 16 << 10
)

// CleanText makes one line of a name or a note.
func CleanText(text string) (string, error) {
	text = strings.Join(strings.Fields(text), " ")
	if text == "" || utf8.RuneCountInString(text) > maxText {
		return "", Problem("Write between 1 and 200 characters.")
	}
	return text, nil
}

// CheckQuery bounds a query string that is to be stored.
func CheckQuery(query string) error {
	if len(query) > maxQuery {
		return Problem("The report's parameters are longer than 16 KB.")
	}
	return nil
}

// Named is what saved things have in common.
type Named struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Preset marks a name that Footfall gave, which pages translate.
	Preset bool `json:"preset,omitempty"`
}

// NewID returns an id for a saved thing.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// NewNamed gives a name its id.
func NewNamed(name string) (Named, error) {
	name, err := CleanText(name)
	return Named{ID: NewID(), Name: name}, err
}

// Rename changes the name.
func (n *Named) Rename(name string) (err error) {
	n.Name, err = CleanText(name)
	n.Preset = false
	return err
}

// Is reports whether the thing has an id.
func (n *Named) Is(id string) bool { return n.ID == id }

// Find returns the thing with an id, or catalog.ErrNotFound.
func Find[T interface{ Is(string) bool }](things []T, id string) (T, error) {
	if i := slices.IndexFunc(things, func(thing T) bool { return thing.Is(id) }); i >= 0 {
		return things[i], nil
	}
	return *new(T), catalog.ErrNotFound
}

// Without removes the thing with an id.
func Without[T interface{ Is(string) bool }](things []T, id string) []T {
	return slices.DeleteFunc(things, func(thing T) bool { return thing.Is(id) })
}
