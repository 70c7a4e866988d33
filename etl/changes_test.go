package etl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/store/rebuild"
)

func TestLoadsCountTheEventsThatAreLeft(t *testing.T) {
	s := newSite(t)
	counts := func(limit int) (events []int64) {
		loads, err := etl.Loads(t.Context(), s.project, limit)
		require.NoError(t, err)
		for _, load := range loads {
			events = append(events, load.Events)
		}
		return events
	}
	assert.Empty(t, counts(10))
	s.write("old.csv", "user,time,event\na,2025-03-01,buy\nb,2025-03-12,buy\nc,2025-03-13,buy\n")
	s.write("new.csv", "user,time,event\nb,2025-03-12,buy\nd,2025-03-14,buy\n")
	s.load("old.csv")
	s.options.Replace = true
	s.load("new.csv")
	assert.Equal(t, []int64{2, 1}, counts(10))
	assert.Equal(t, []int64{2}, counts(1))
}

func TestAFileOfDatesKeepsThemInAnotherZone(t *testing.T) {
	s := newSite(t)
	s.write("dates.csv", "user,date,event\na,2025-03-01,buy\nb,2025-07-01,buy\n")
	s.write("times.csv", "user,time,page\nc,2025-03-01 00:00:00,/\nd,2025-03-01 12:00:00,/\n")
	s.load("dates.csv", "times.csv")
	require.NoError(t, rebuild.InTimezone(t.Context(), s.project, "America/New_York"))
	var err error
	s.project, err = s.project.Store.Project(t.Context(), s.project.Name)
	require.NoError(t, err)
	assert.Equal(t, "['a 2025-03-01 0','b 2025-07-01 0','c 2025-02-28 19','d 2025-03-01 7']",
		s.ask("SELECT arraySort(groupArray(concat(user_id, ' ', day, ' ', hour))) FROM events"))

	s.write("later.csv", "user,date,event\ne,2025-07-01,buy\n")
	s.options.Replace = true
	s.load("later.csv")
	assert.Equal(t, "a:buy c:/ d:/ e:buy", s.events())
}

func TestASheetForAFileWithoutSheetsIsRemarkedOn(t *testing.T) {
	s := newSite(t)
	var notes []string
	s.options.Input.Sheet, s.options.Notify = "Orders", func(note string) { notes = append(notes, note) }
	s.write("e.csv", "user,time,event\na,2025-03-01,buy\n")
	s.load("e.csv")
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0], "e.csv is not a workbook")
}
