package workspace

import (
	"cmp"
	"context"
	"slices"

	"footfall/calendar"
	"footfall/store"
)

const maxNotes = 5000

// Note says what happened on a day, such as a release.
type Note struct {
	ID   string       `json:"id"`
	Day  calendar.Day `json:"day"`
	Text string       `json:"text"`
}

// Is reports whether the note has an id.
func (n Note) Is(id string) bool { return n.ID == id }

var notes = Document[[]Note]{Kind: "notes"}

// Notes lists a project's notes, the earliest first.
func Notes(ctx context.Context, p *store.Project) ([]Note, error) {
	all, err := notes.Read(ctx, p)
	return *all, err
}

// AddNote adds a note, unless the day has that very one.
func AddNote(ctx context.Context, p *store.Project, day calendar.Day, text string) error {
	text, err := CleanText(text)
	if err != nil {
		return err
	}
	return notes.Change(ctx, p, func(all *[]Note) error {
		if len(*all) >= maxNotes {
			return Problem("A project holds at most 5,000 notes.")
		}
		if !slices.ContainsFunc(*all, func(n Note) bool { return n.Day == day && n.Text == text }) {
			*all = append(*all, Note{ID: NewID(), Day: day, Text: text})
			slices.SortStableFunc(*all, func(a, b Note) int { return cmp.Compare(a.Day, b.Day) })
		}
		return nil
	})
}

// DeleteNote removes a note.
func DeleteNote(ctx context.Context, p *store.Project, id string) error {
	return notes.Change(ctx, p, func(all *[]Note) error {
		*all = Without(*all, id)
		return nil
	})
}
