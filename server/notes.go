package server

import (
	"cmp"
	"math"
	"net/http"

	"footfall/calendar"
	"footfall/query/plan"
	"footfall/workspace"
)

func listNotes(c *Call) error {
	notes, err := workspace.Notes(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	extent, err := plan.ReadExtent(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Notes", "note-page", c.Page().NewNoteList(notes, cmp.Or(extent.Last, math.MaxInt32)))
}

func addNote(c *Call) (string, error) {
	day, err := calendar.ParseDay(c.PostForm("day"))
	if err != nil {
		return "", Refuse(http.StatusBadRequest, "Choose a day between 1980 and 2099.")
	}
	return "/notes", workspace.AddNote(c.Ctx(), c.Project, day, c.PostForm("text"))
}

func deleteNote(c *Call) (string, error) {
	return "/notes", workspace.DeleteNote(c.Ctx(), c.Project, c.Param("note"))
}
