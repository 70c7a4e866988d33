package etl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
)

// threeDays is an export with bare dates.
func threeDays(user string, first, second, third int) string {
	const rows = "%[1]s1,2025-03-01,buy,%[2]d\n%[1]s2,2025-03-03,buy,%[3]d\n%[1]s3,2025-03-06,buy,%[4]d\n"
	return purchases + fmt.Sprintf(rows, user, first, second, third)
}

func TestReplacingTouchesOnlyTheEarlierVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	web := func(name string, amount int) { s.write(name, threeDays("w", 10, amount, 30)) }
	web("web.csv", 20)
	s.write("app.csv", purchases+"a1,2025-03-02,buy,1000\na2,2025-03-04,buy,2000\n")
	s.load("web.csv")
	web("web.csv", 25)
	summary, err := s.try("web.csv", "app.csv")
	require.ErrorContains(t, err, "web.csv brought from 2025-03-01 00:00:00 to 2025-03-06 00:00:00 (3)")
	assert.Equal(t, []int64{2, 2, 2}, []int64{int64(summary.Number), summary.Lines, summary.Events})
	web("fixed.csv", 27)
	_, err = s.try("fixed.csv")
	require.ErrorContains(t, err, "fixed.csv: it looks like a changed copy of "+s.path("web.csv"))
	assert.Equal(t, "(5,3060)", s.ask(revenue))

	var before []string
	s.options.Replace = true
	s.options.Notify = func(string) { before = append(before, s.ask("SELECT sum(value = 20) FROM events")) }
	second := s.load("web.csv")
	assert.Equal(t, []string{"1"}, before, "it says what goes while that is still there")
	assert.Equal(t, []int64{3, 3, 3}, []int64{int64(second.Number), second.Events, second.Replaced})
	assert.Equal(t, "(5,3065)", s.ask(revenue))
}

func TestReplacingGoesBackToAVersionThatWasReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := sales("u", "buy", march, 1, 2, 3)
	s.write("e.csv", first)
	s.write("fixed.csv", strings.Replace(first, "buy,2", "buy,20", 1))
	s.load("e.csv")
	s.options.Replace = true
	s.load("fixed.csv")
	assert.Zero(t, s.load("e.csv", "fixed.csv").Lines, "a folder with both versions keeps the later one")
	_, err := etl.Load(t.Context(), s.project, []string{s.path("e.csv")}, etl.Options{AskIfShorter: true})
	require.ErrorContains(t, err, "remove the events that "+s.path("fixed.csv"))

	back := s.load("e.csv")
	assert.Equal(t, []int64{3, 3}, []int64{back.Events, back.Replaced})
	assert.Zero(t, s.load("e.csv").Lines)
	assert.Equal(t, "(3,6)", s.ask(revenue))
	s.unload(back)
	assert.Equal(t, "(3,24)", s.ask(revenue))
}

func TestReplacingSparesAnotherFileThatHadTheSameName(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	export := func(user string, amount int) {
		s.write("export.csv", threeDays(user, 1, amount, 1))
	}
	export("web", 100)
	s.load("export.csv")
	export("app", 10)
	s.load("export.csv")
	export("app", 20)
	s.options.Replace = true
	s.load("export.csv")
	assert.Equal(t, "(6,124)", s.ask(revenue))
}

func TestReplacingTakesTheWholeEarlierVersion(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var notes []string
	s.options = etl.Options{Replace: true, Notify: func(note string) { notes = append(notes, note) }}
	version := func(rows ...int) etl.Summary {
		s.write("e.csv", sales("u", "buy", march, rows...))
		return s.load("e.csv")
	}
	version(upTo(10)...)
	// An export that begins later and has nothing newer has not moved on: its first rows were taken out.
	narrower := version(3, 4, 5, 6, 10)
	assert.Contains(t, notes, "Replacing the events that "+s.path("e.csv")+
		" brought from 2025-03-01 10:01:01 to 2025-03-01 10:11:40 (10).")
	assert.Equal(t, "(5,28)", s.ask(revenue))

	s.write("e.csv", sales("u", "buy", march, 3, 4))
	_, err := etl.Load(t.Context(), s.project, []string{s.path("e.csv")}, etl.Options{AskIfShorter: true})
	require.ErrorContains(t, err, "brought from 2025-03-01 10:03:09 to 2025-03-01 10:11:40 (5)")
	s.write("copy.csv", sales("u", "buy", march, 3, 4))
	assert.Zero(t, s.load("copy.csv").Replaced, "a shorter copy is another file")
	cut := s.load("e.csv")
	assert.Equal(t, "(2,7)", s.ask(revenue))
	assert.Zero(t, s.load("e.csv").Lines)
	s.unload(narrower)
	assert.Equal(t, "(2,7)", s.ask(revenue))
	s.unload(cut)
	assert.Equal(t, "(10,55)", s.ask(revenue))
}

func TestReplacingKeepsWhatAnExportHasMovedPast(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.options.Replace = true
	for _, rows := range [][]int{{1, 2, 3, 4, 5}, {3, 5, 6, 7}} {
		s.write("week.csv", sales("u", "buy", march, rows...))
		s.load("week.csv")
	}
	assert.Equal(t, "(6,24)", s.ask(revenue))
	// The first row's time was a mistake, which is no moving on.
	s.write("week.csv", strings.Replace(sales("u", "buy", march, 3, 5, 6, 7), "10:03:09", "10:30:09", 1))
	s.load("week.csv")
	assert.Equal(t, "(6,24)", s.ask(revenue))
}

func TestReplacedLinesNeitherLinkNorDescribeUsers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	version := func(user string) {
		s.write("e.jsonl", `{"anonymous_id":"v","time":1740823200,"event":"open"}`+"\n"+
			`{"event_id":"e1","user":"`+user+`","anonymous_id":"v","time":1740823300,"event":"login",`+
			`"traits":{"name":"`+user+`"}}`+"\n")
	}
	const names = "SELECT groupArray(value) FROM user_traits"
	version("ann")
	s.load("e.jsonl")
	version("bob")
	s.options.Replace = true
	second := s.load("e.jsonl")
	assert.Equal(t, []int64{2, 0}, []int64{second.Events, second.Repeats})
	assert.Equal(t, "bob:login bob:open ['bob']", s.events()+" "+s.ask(names))
	s.unload(second)
	assert.Equal(t, "ann:login ann:open ['ann']", s.events()+" "+s.ask(names))
}
