package etl_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/privacy"
)

const (
	purchases = "user,time,event,amount\n"
	revenue   = "SELECT (count(), sum(value)) FROM events"
)

func TestALogThatGrowsIntoAnotherPieceAddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	lines := slices.Collect(strings.Lines(longLog(40, 1)))
	s.write("start", strings.Join(lines[:10], ""))
	s.write("middle", strings.Join(lines[20:30], ""))
	s.write("whole", strings.Join(lines, ""))
	s.load("start", "middle")
	whole := s.load("whole")
	assert.Equal(t, []int64{10, 20, 10}, []int64{whole.Earlier, whole.Events, whole.Shared})
	assert.Equal(t, "(40,40)", s.ask("SELECT (count(), uniqExact(time)) FROM events"))
}

func TestEqualRowsOfPartsAllCount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header = "user,date,event\n"
	rows := func(first, last int) (text string) {
		for user := first; user <= last; user++ {
			text += fmt.Sprintf("u%d,2025-03-01,view\n", user)
		}
		return text
	}
	s.write("part-0.csv", header+rows(1, 20))
	s.write("part-1.csv", header+rows(18, 40))
	assert.EqualValues(t, 43, s.load("part-0.csv", "part-1.csv").Events)
	s.write("whole.csv", header+rows(30, 40)+rows(1, 20)+rows(18, 29))
	assert.Zero(t, s.load("whole.csv").Events)

	s.write("half.csv", header+rows(31, 50))
	_, err := s.try("half.csv")
	require.ErrorContains(t, err, "half.csv: 10 of its rows are also in "+s.folder)
	assert.Equal(t, "43", s.ask("SELECT count() FROM events"))
	s.options.Replace = true
	assert.EqualValues(t, 10, s.load("half.csv").Events)
}

func TestAMendedCopyDoesNotDoubleTheRejectedLines(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const good = "a,2025-03-01,buy,1\nb,2025-03-03,buy,2\n"
	s.write("e.csv", purchases+"c,soon,buy,4\n"+good+"d,never,buy,8\n")
	s.write("mended.csv", purchases+"c,2025-03-02,buy,4\n"+good+"d,never,buy,8\n")
	s.load("e.csv")
	mended := s.load("mended.csv")
	assert.Equal(t, "(3,7)", s.ask(revenue))
	assert.Equal(t, []string{"mended.csv:5 the time is unreadable"}, s.rejects())
	s.write("end.csv", purchases+"b,2025-03-03,buy,2\nd,never,buy,8\n")
	end := s.load("end.csv")
	assert.Len(t, s.rejects(), 1)
	s.unload(end)
	s.unload(mended)
	assert.Equal(t, []string{"e.csv:2 the time is unreadable", "e.csv:5 the time is unreadable"}, s.rejects())
}

func TestHeldEventsComeBackWhole(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var lines []string
	for i := range 300 {
		lines = append(lines, fmt.Sprintf(`{"anonymous_id":"v%d","time":%d,"event":"buy","value":"-1.25","duration":2,`+
			`"ip":"192.0.2.9","session":"s","size":"%d.0","rare%d":"x"}`+"\n", i%7, 1740823200+i, i%3, i))
	}
	withID := `{"event_id":"e1","user":"ann","time":1740823200,"event":"open"}` + "\n"
	link := `{"user":"ann","anonymous_id":"v1","time":1740823300,"event":"login","traits":{"plan":"pro"}}` + "\n"
	const contents = `SELECT (count(), countIf(user_id = 'ann'), sum(cityHash64(user, user_id, anonymous_id, session, day,
		hour, time, event, event_key, ifNull(value, 0), ifNull(duration_ms, 0), ip, toString(mapSort(props))))) FROM events`
	s.write("first.jsonl", strings.Join(lines, "")+withID+link)
	first := s.load("first.jsonl")
	s.write("second.jsonl", link+withID+strings.Join(lines[100:], "")+strings.Join(lines[:100], ""))
	second := s.load("second.jsonl")
	assert.Equal(t, []int64{0, 301, 1}, []int64{second.Events, second.Shared, second.Repeats})
	require.NoError(t, privacy.SetRules(t.Context(), s.project, 0, true))
	assert.Equal(t, "0", s.ask("SELECT countIf(ip = '192.0.2.9') FROM held_events"))
	want := s.ask(contents)
	assert.Contains(t, want, "(302,45,")

	undone, err := etl.Unload(t.Context(), s.project, first.Number)
	require.NoError(t, err)
	assert.Equal(t, etl.Undone{Removed: 302, Restored: 302}, undone)
	assert.Equal(t, want, s.ask(contents))
	assert.Equal(t, "('pro',0,0)", s.ask(`SELECT ((SELECT value FROM user_properties), (SELECT count() FROM held_events),
		(SELECT countIf(mapContains(other_props, 'size')) FROM events))`))
}

func TestServingFinishesAnInterruptedUndo(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("a.csv", purchases+"a,2025-03-01,buy,1\nb,2025-03-02,buy,2\n")
	s.write("b.csv", purchases+"b,2025-03-02,buy,2\n")
	s.load("a.csv")
	s.load("b.csv")
	require.NoError(t, s.project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		var batches []uint64
		require.NoError(t, w.DB.Scan(ctx, "SELECT groupArray(batch) FROM spans WHERE load = 1", nil, &batches))
		require.NoError(t, overlap.NoteRemoval(ctx, w, "load = 1"))
		return w.Undo(ctx, batches)
	}))
	require.NoError(t, etl.Derivation.Run(t.Context(), s.project))
	assert.Equal(t, "b:buy", s.events())
}

func TestHeldEventsExpire(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	recent := fmt.Sprintf("b,%d,buy,2\n", time.Now().Unix())
	s.write("a.csv", purchases+"a,2020-03-01,buy,1\n"+recent)
	s.write("b.csv", purchases+recent+"a,2020-03-01,buy,1\n")
	s.load("a.csv", "b.csv")
	require.NoError(t, privacy.SetRules(t.Context(), s.project, 90, false))
	assert.Equal(t, "['b']", s.ask("SELECT groupArray(user_id) FROM held_events"))
}

func TestAPanicCostsOnlyItsLineOrFile(t *testing.T) {
	s := newSite(t)
	etl.PanicOn(t, "boom")
	s.write("log", visit("a", "/1")+visit("b", "/boom")+visit("c", "/3"))
	s.load("log")
	assert.Equal(t, "a:/1 c:/3", s.events())
	assert.Equal(t, []string{"log:2 a fault in Footfall kept it from reading the line"}, s.rejects())

	s.write("bad", visit("x", "/"))
	s.write("good", visit("d", "/4"))
	s.options.Progress = func(int64, int64) {
		if s.options.Progress != nil {
			s.options.Progress = nil
			panic("index out of range")
		}
	}
	_, err := s.try("bad", "good")
	require.ErrorContains(t, err, "bad: a fault in Footfall")
	assert.Equal(t, "a:/1 c:/3 d:/4", s.events())
}

func TestLinesThatAreEqualByChanceAllCount(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	lines := func(user string, day, from, to int) (text string) {
		for second := from; second < to; second++ {
			text += fmt.Sprintf("192.0.2.1,%s,2025-03-%02d 10:%02d:%02d,/\n", user, day, second/60, second%60)
		}
		return text
	}
	twice := lines("x", 1, 80, 81) + lines("y", 1, 80, 81)
	s.write("access.log.1", lines("a", 1, 0, 80)+twice)
	s.write("access.log", twice+lines("a", 1, 81, 160))
	assert.EqualValues(t, 163, s.load("access.log.1", "access.log").Events, "rotation has parted equal lines")

	for _, server := range []string{"b", "c"} {
		s.write(server, lines(server, 2, 0, 40)+lines("x", 2, 40, 42)+lines(server, 2, 42, 80))
	}
	assert.EqualValues(t, 160, s.load("b", "c").Events, "a double click has reached two servers")
}

func TestPiecesThatShareAFewRowsAtTheirJointCountThemOnce(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var rows []string
	for user := range 1000 {
		rows = append(rows, fmt.Sprintf("u%03d,2025-03-01 10:%02d:%02d,buy,1\n", user, user*7%60, user%59))
	}
	s.write("a.csv", purchases+strings.Join(rows[:504], ""))
	s.write("b.csv", purchases+strings.Join(rows[496:], ""))
	s.write("c.csv", purchases+rows[999]+"v,2025-03-01 10:20:01,buy,1\nw,2025-03-01 10:40:01,buy,1\n")
	assert.EqualValues(t, 1002, s.load("a.csv", "b.csv", "c.csv").Events)
}

func TestLogsThatShareOneLine(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	log := func(day int, seconds ...int) (text string) {
		for _, second := range seconds {
			text += fmt.Sprintf("192.0.2.1,a,2025-03-%02d 10:00:%02d,/\n", day, second)
		}
		return text
	}
	for name, text := range map[string]string{
		"head": log(1, 1, 2, 3, 4), "tail": log(1, 4, 5, 6),
		"access.log.1": log(2, 1, 2, 3, 4), "access.log": log(2, 4, 5, 6),
		"xaa": log(3, 1, 1, 3, 4), "xab": log(3, 4, 5, 6),
	} {
		s.write(name, text)
	}
	const perDay = "SELECT sumMap([toDayOfMonth(day)], [1]).2 FROM events"
	_, err := s.try("")
	require.ErrorContains(t, err, "xab: 1 of its rows are also in "+s.path("xaa"), "this log does repeat lines")
	assert.Equal(t, "[6,7,4]", s.ask(perDay))

	s.write("whole", log(1, 5, 6, 1, 2, 3, 4, 4)+log(2, 1, 2, 3, 4, 5, 6)+log(3, 1, 1, 3, 4, 5, 6))
	whole := s.load("xab", "whole")
	assert.Equal(t, "[7,6,6]", s.ask(perDay), "the whole log says how often each line was written")
	s.unload(whole)
	assert.Equal(t, "[6,7,4]", s.ask(perDay))
}

func TestLogsOverlapWhateverThePageParameters(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	log := func(name string, ids ...int) {
		text := ""
		for _, id := range ids {
			text += fmt.Sprintf(`192.0.2.1 - ann [01/Mar/2025:10:00:%02d +0000] "GET /p?id=%d HTTP/1.1" 200 1 "-" `+
				`"Mozilla/5.0 Firefox/120.0"`+"\n", id/10, id)
		}
		s.write(name, text)
	}
	log("a", 10, 20, 30, 40, 50, 60, 70)
	log("b", 50, 60, 70, 80, 90, 100, 110)
	log("c", 111, 120, 130)
	s.load("a")
	s.project.PageParameters = []string{"id"}
	assert.EqualValues(t, 7, s.load("b", "c").Events, "under one setting, parameters do tell lines apart")
}
