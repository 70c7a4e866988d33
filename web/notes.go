package web

import (
	"context"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"footfall/calendar"
	"footfall/report"
	"footfall/workspace"
)

func init() {
	TimeChartHooks = append(TimeChartHooks, markNotes)
	AddToMenu(MenuEntry{Section: ProjectSection, Position: 42, Title: "Notes", Path: "/notes", Icon: "flag"})
	Icons["flag"] = "M3.5 14v-11.5h9l-2.2 3 2.2 3h-9"
}

// noteMark is a line on a chart, which 00-annotations.js labels.
type noteMark struct {
	Period int      `json:"xAxis"`
	Notes  []string `json:"notes"`
}

// markNotes leaves out shared dashboards, since a team writes its notes for itself.
func markNotes(ctx context.Context, r *Result, chart *charts.RectChart) error {
	if r.IsShared() || len(chart.MultiSeries) == 0 {
		return nil
	}
	notes, err := workspace.Notes(ctx, r.Project)
	var marks []any
	span := r.SpanOf(r.Table)
	for i, period := range r.Periods() {
		mark := noteMark{Period: i}
		for _, note := range notesWithin(notes, period, span.Shift(period, 1)-1) {
			if span.Interval != report.Daily {
				note.Text += " (" + r.shortDay(note.Day) + ")"
			}
			mark.Notes = append(mark.Notes, note.Text)
		}
		if mark.Notes != nil {
			marks = append(marks, mark)
		}
	}
	if marks != nil {
		chart.MultiSeries[0].MarkLines = &opts.MarkLines{Data: marks}
	}
	return err
}

func notesWithin(notes []workspace.Note, from, to calendar.Day) []workspace.Note {
	position := func(day calendar.Day) int {
		i, _ := slices.BinarySearchFunc(notes, day, func(n workspace.Note, day calendar.Day) int { return int(n.Day - day) })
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
	list := &NoteList{Page: p, Notes: slices.Clone(notes), Day: min(last, calendar.DayOf(p.Now.In(p.Project.Location)))}
	slices.Reverse(list.Notes)
	return list
}

// NoteList returns the notes on the days of a report over time, or nil if there is nothing to read or do.
func (r *Result) NoteList() *NoteList {
	if r.Chart == nil || !r.Shows("interval") {
		return nil
	}
	all, _ := r.Extra[notesKey].([]workspace.Note)
	list := r.NewNoteList(notesWithin(all, r.Table.Meta.From, r.Table.Meta.To), r.Table.Meta.To)
	if len(list.Notes) == 0 && !r.CanEdit {
		return nil
	}
	return list
}
