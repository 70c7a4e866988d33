package etl_test

import (
	"archive/tar"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/format"
)

func TestRejectedLinesLoadWithBetterOptions(t *testing.T) {
	s := newSite(t)
	s.write("e.csv", "user,time,event\na,2025-03-01,open\n\nb,2025-03-01,\nc,never,open\n")
	first := s.load("e.csv")
	assert.Equal(t, []string{"e.csv:4 the event name is missing", "e.csv:5 the time is unreadable"}, s.rejects())

	var notes []string
	s.options = etl.Options{Format: format.Options{Set: map[string]string{"event": "buy"}}, Notify: func(note string) { notes = append(notes, note) }}
	assert.EqualValues(t, 1, s.load("e.csv").Mended)
	assert.Zero(t, s.load("e.csv").Lines)
	assert.Equal(t, "a:open b:buy", s.events())
	assert.Equal(t, []string{"e.csv:5 the time is unreadable"}, s.rejects())
	assert.Contains(t, notes[0], "footfall unload 1 --project "+s.project.Name)

	s.unload(first)
	assert.Empty(t, s.events())
	s.load("e.csv")
	assert.Equal(t, "a:buy b:buy", s.events())
}

func TestAFileMendedInPlaceDoesNotDouble(t *testing.T) {
	s := newSite(t)
	s.write("log", "broken\n"+visit("b", "/2"))
	s.load("log")
	s.write("log", visit("a", "/1")+visit("b", "/2"))
	s.load("log")
	assert.Equal(t, "a:/1 b:/2", s.events())
	assert.Empty(t, s.rejects())
}

func TestOverlappingExports(t *testing.T) {
	s := newSite(t)
	export := func(name string, days ...int) {
		text := "id,user,time,event,amount\n"
		for row, day := range days {
			text += fmt.Sprintf("%d,u%d,2025-03-0%[2]d,buy,1.5\n", row, day)
		}
		s.write(name, text+"Total,,,,9\n")
	}
	export("middle.csv", 3, 4, 5)
	export("early.csv.gz", 1, 2, 3)
	export("late.csv", 5, 6)
	summary := s.load("middle.csv", "early.csv.gz")
	assert.Equal(t, []int64{5, 1}, []int64{summary.Events, summary.Shared})
	assert.Equal(t, "u1:buy u2:buy u3:buy u4:buy u5:buy", s.events())

	s.options = etl.Options{Append: true}
	s.load("late.csv")
	assert.Equal(t, "u1:buy u2:buy u3:buy u4:buy u5:buy u5:buy u6:buy", s.events())
}

func TestLinesPastALimitAreRejectedAlone(t *testing.T) {
	s := newSite(t)
	line := func(user, more string) string {
		return `{"user":"` + user + `","time":"2025-03-01","event":"e"` + more + "}\n"
	}
	var props strings.Builder
	for i := range format.MaxProps + 1 {
		fmt.Fprintf(&props, `,"p%d":1`, i)
	}
	s.write("e.jsonl", line("a", "")+line("x", `,"p":"`+strings.Repeat("x", 9<<20)+`"`)+line("b", "")+
		line("x", `,"p":`+strings.Repeat("[", 100_000))+line("x", props.String())+line("c", ""))
	s.load("e.jsonl")
	assert.Zero(t, s.load("e.jsonl").Lines)
	assert.Equal(t, "a:e b:e c:e", s.events())
	assert.Equal(t, []string{
		"e.jsonl:2 the line is longer than 1 MiB", "e.jsonl:4 the JSON is nested more than 32 levels deep", "e.jsonl:5 the event has more than 500 properties",
	}, s.rejects())
}

func TestABadFileDoesNotHoldUpOthers(t *testing.T) {
	s := newSite(t)
	s.write("good", visit("a", "/1"))
	s.write("notes", "nothing to see\n")
	s.write("log.gz", longLog(5000, 1))
	packed, err := os.ReadFile(s.path("log.gz"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(s.path("log.gz"), packed[:len(packed)/2], 0o600))
	_, err = s.try("")
	require.ErrorContains(t, err, "notes: no column was found for: user, time, event")
	require.ErrorContains(t, err, "log.gz: the file is damaged or cut off")

	require.NoError(t, os.WriteFile(s.path("log.gz"), packed, 0o600))
	s.load("log.gz")
	assert.Equal(t, "5001", s.ask("SELECT count() FROM events"))
}

func TestKnownUsersCanBeUndone(t *testing.T) {
	s := newSite(t)
	s.options.Format.KnownUsers = true
	s.write("plain", "ann lee\n\n007\n")
	s.write("table", "first_day;User ID\n2020-01-01;bob\n")
	summary := s.load("plain", "table")
	assert.Equal(t, "(3,3)", s.ask("SELECT (count(), countIf(user IN (xxh3('ann lee'), xxh3('007'), xxh3('bob')))) FROM known_users"))
	s.unload(summary)
	assert.Equal(t, "0", s.ask("SELECT count() FROM known_users"))
}

func TestFilesThatAreNoTextAreNamed(t *testing.T) {
	s := newSite(t)
	var archive strings.Builder
	text, writer := longLog(100, 1), tar.NewWriter(&archive)
	require.NoError(t, writer.WriteHeader(&tar.Header{Name: "log", Size: int64(len(text))}))
	s.write("logs.tar.gz", archive.String()+text)
	_, err := s.try("logs.tar.gz")
	require.ErrorContains(t, err, "tar archive")

	s.write("cut.gz", "user,time,event\n")
	require.NoError(t, os.Truncate(s.path("cut.gz"), 22))
	_, err = s.try("cut.gz")
	assert.ErrorContains(t, err, "damaged or cut off")
}

func TestAnExportAroundAnEarlierOneAddsOnlyItsOwnRows(t *testing.T) {
	s := newSite(t)
	export := func(name, user string, first, last int) {
		text := "user,time,event\n"
		for day := first; day <= last; day++ {
			text += fmt.Sprintf("%s,2025-03-%02d,open\n", user, day)
		}
		s.write(name, text)
	}
	export("middle.csv", "a", 10, 20)
	export("month.csv", "a", 1, 31)
	export("other.csv", "b", 1, 31)
	assert.EqualValues(t, 31, s.load("middle.csv", "month.csv").Events)
	s.load("other.csv")
	assert.Equal(t, "62", s.ask("SELECT count() FROM events"))
}
