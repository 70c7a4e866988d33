package etl_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/store/privacy"
	"footfall/store/rebuild"
)

func TestTheCountsOfLoadsAddUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	counts := func(limit int) (events [][5]int64) {
		loads, err := etl.Loads(t.Context(), s.project, limit)
		require.NoError(t, err)
		for _, l := range loads {
			events = append(events, [5]int64{l.Read, l.Events, l.Shared, l.Replaced, l.Erased()})
		}
		return events
	}
	assert.Empty(t, counts(10))
	s.write("e.csv", "user,time,event\na,2025-03-01,buy\nb,2025-03-12,buy\nc,2025-03-13,buy\n")
	s.load("e.csv")
	s.write("e.csv", "user,time,event\nb,2025-03-12,buy\nd,2025-03-14,buy\n")
	s.options.Replace = true
	s.load("e.csv")
	s.write("more.csv", "user,time,event\nd,2025-03-14,buy\ne,2025-03-15,buy\nf,2025-03-16,buy\n")
	s.options.Replace = false
	s.load("more.csv")
	_, err := privacy.Erase(t.Context(), s.project, "f")
	require.NoError(t, err)
	assert.Equal(t, [][5]int64{{3, 1, 1, 0, 1}, {2, 2, 0, 0, 0}, {3, 1, 0, 2, 0}}, counts(10))
	assert.Equal(t, [][5]int64{{3, 1, 1, 0, 1}}, counts(1))
}

func TestAFileOfDatesKeepsThemInAnotherZone(t *testing.T) {
	s := newSite(t)
	s.write("dates.csv", "user,date,event\na,2025-03-01,buy\nb,2025-07-01,buy\n")
	s.write("times.csv", "user,time,page\nc,2025-03-01 00:00:00,/\nd,2025-03-01 12:00:00,/\n")
	s.write("again.csv", "date,user,event\n2025-03-01,a,buy\n")
	first := s.load("dates.csv", "times.csv")
	s.load("again.csv")
	require.NoError(t, rebuild.InTimezone(t.Context(), s.project, "America/New_York"))
	var err error
	s.project, err = s.project.Store.Project(t.Context(), s.project.Name)
	require.NoError(t, err)
	assert.Equal(t, "['a 2025-03-01 0','b 2025-07-01 0','c 2025-02-28 19','d 2025-03-01 7']",
		s.ask("SELECT arraySort(groupArray(concat(user_id, ' ', day, ' ', hour))) FROM events"))

	s.write("dates.csv", "user,date,event\ne,2025-07-01,buy\n")
	s.options.Replace = true
	s.load("dates.csv")
	assert.Equal(t, "a:buy c:/ d:/ e:buy", s.events())
	s.unload(first)
	assert.Equal(t, "['a 2025-03-01','e 2025-07-01']", s.ask("SELECT arraySort(groupArray(concat(user_id, ' ', day))) FROM events"))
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
