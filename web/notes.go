package web

import (
	"context"
	"slices"

	"footfall/calendar"
	"footfall/query"
	"footfall/web/chart"
	"footfall/workspace"
)

// NoteMarks flags the periods that have notes. Shared dashboards get none, since a team writes them for itself.
func (c Charts) NoteMarks(ctx context.Context) (marks []chart.Mark, err error) {
	if c.IsShared {
		return nil, nil
	}
	notes, err := workspace.Notes(ctx, c.Project)
	span := c.SpanOf(c.Table)
	days := c.timeAxis().Days
	for i, period := range days {
		if i > 0 && period == days[i-1] { // a later hour of the day
			continue
		}
		mark := chart.Mark{Index: i}
		for _, note := range notesWithin(notes, period, span.Shift(period, 1)-1) {
			if span.Interval != query.Daily {
				note.Text += " (" + c.ShortDay(note.Day) + ")"
			}
			mark.Notes = append(mark.Notes, note.Text)
		}
		if mark.Notes != nil {
			marks = append(marks, mark)
		}
	}
	return marks, err
}

func notesWithin(notes []workspace.Note, from, to calendar.Day) []workspace.Note {
	position := func(day calendar.Day) int {
		i, _ := slices.BinarySearchFunc(notes, day,
			func(n workspace.Note, day calendar.Day) int { return int(n.Day - day) })
		return i
	}
	return notes[position(from):position(to+1)]
}

// NoteList is the data of a list of notes with the form that adds one.
type NoteList struct {
	*Page
	// Notes are the latest first, and Day is the one that the form offers.
	Notes []workspace.Note
	Day   calendar.Day
}

// NewNoteList lists notes, and offers a day for the next one: today, unless last is earlier.
func (p *Page) NewNoteList(notes []workspace.Note, last calendar.Day) *NoteList {
	list := &NoteList{Page: p, Notes: slices.Clone(notes), Day: min(last, p.Today())}
	slices.Reverse(list.Notes)
	return list
}

// NoteList returns the notes on the days of a report over time, or nil if there is nothing to read or do.
func (r *ReportPage) NoteList() *NoteList {
	if r.Chart == nil || !r.Shows("interval") {
		return nil
	}
	list := r.NewNoteList(notesWithin(r.flags, r.Table.Meta.From, r.Table.Meta.To), r.Table.Meta.To)
	if len(list.Notes) == 0 && !r.CanEdit {
		return nil
	}
	return list
}
