package etl_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestCopiesAddOnlyTheirNewLines(t *testing.T) {
	s := newSite(t)
	short := visit("a", "/1") + visit("a", "/1")
	s.write("log", short+visit("b", "/2"))
	s.write("shorter", short)
	s.write("cut", short+"192.0.2.1,b,20")
	s.write("longer.gz", short+visit("b", "/2")+visit("c", "/3"))
	s.write("empty", "")
	assert.EqualValues(t, 4, s.load("log", "shorter", "cut", "longer.gz", "empty").Events)
	again := s.load("longer.gz")
	assert.Equal(t, []int64{0, 4}, []int64{again.Lines, again.Earlier})
	assert.Equal(t, "a:/1 a:/1 b:/2 c:/3", s.events())

	s.write("other", visit("a", "/1")+visit("z", "/9"))
	s.load("other", "log", "other")
	assert.Equal(t, "a:/1 a:/1 a:/1 b:/2 c:/3 z:/9", s.events())
}

func TestShorterCopiesOfALongExport(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header = "ip,user,time,page\n"
	s.write("whole.csv", header+longLog(2000, 3))
	s.load("whole.csv")
	assert.Equal(t, "490", s.ask("SELECT sum(length(line_hashes)) FROM spans"))
	for _, lines := range []int{127, 128, 129, 1999} {
		text := header + longLog(lines, 3)
		s.write("copy.csv", text)
		s.write("unended.csv", strings.TrimSuffix(text, "\n"))
		copies := s.load("copy.csv", "unended.csv")
		assert.Zero(t, copies.Events)
		assert.Equal(t, lines > 128, copies.Lines > 0, "rows beyond the last hash are compared by content")
		s.write("edited.csv", text[:len(text)-2]+"x\n")
		_, err := s.try("edited.csv")
		assert.ErrorContains(t, err, "--replace", lines)
	}
	assert.Equal(t, "2000", s.ask("SELECT count() FROM events"))
}

func TestALogThatWasEditedIsNotDoubled(t *testing.T) {
	s := newSite(t)
	s.write("log", longLog(20, 3)+visit("secret", "/")+visit("a", "/"))
	s.write("other-server", visit("b", "/"))
	s.load("log", "other-server")
	s.write("log", longLog(20, 3)+visit("a", "/"))
	_, err := s.try("log")
	require.ErrorContains(t, err, "changed after it was loaded")
	s.options.Replace = true
	assert.EqualValues(t, 22, s.load("log").Replaced)
	assert.Equal(t, "22", s.ask("SELECT count() FROM events"))
}

func TestALogThatWasTruncatedUnderItsWriter(t *testing.T) {
	s := newSite(t)
	text := strings.Repeat("\x00", 3<<20) + visit("a", "/1")
	s.write("log", text)
	s.write("log.1.gz", text+visit("b", "/2"))
	s.load("log", "log.1.gz")
	assert.Equal(t, "a:/1 b:/2", s.events())
}

func TestALogThatIsTruncatedWhileItIsRead(t *testing.T) {
	s := newSite(t)
	old, successor := longLog(100_000, 1), strings.Repeat(visit("new", "/"), 120_000)
	s.write("log", old)
	s.write("log.1", old)
	s.options.Progress = func(int64, int64) { s.write("log", successor) }
	_, err := s.try("log")
	require.ErrorContains(t, err, "emptied")
	s.options.Progress = nil
	s.load("log.1", "log")
	assert.Equal(t, "(220000,120000)", s.ask("SELECT (count(), countIf(user_id = 'new')) FROM events"))
}

func TestHalfALineIsReplaced(t *testing.T) {
	s := newSite(t)
	whole := visit("a", "/first") + visit("b", "/second") + visit("c", "/third")
	for _, step := range []struct{ upTo, events string }{
		{"/fir", "a:/fir"},
		{"/first", "a:/first"},
		{"b,2025", "a:/first"},
		{"/sec", "a:/first b:/sec"},
		{"/second", "a:/first b:/second"},
		{"/third\n", "a:/first b:/second c:/third"},
	} {
		s.write("log", whole[:strings.Index(whole, step.upTo)+len(step.upTo)])
		s.load("log")
		assert.Equal(t, step.events, s.events(), step.upTo)
	}
	assert.Empty(t, s.rejects())
	assert.Equal(t, "3", s.ask("SELECT sum(lines) FROM spans"))
}

func TestAnyCutsInAnyOrderEqualTheWholeFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const start = "\ufeffReport\r\nuser;time;event;note\r\nu;2025-03-01 09:00:00;open;\r\n"
	text := start
	for i := range 12 {
		text += fmt.Sprintf("u%d;2025-03-01 10:00:%02d;open;%s\r\n", i%3, i/2, []string{"plain text", "\"two\r\nlines; \"\"quoted\"\"\""}[i%2])
	}
	const contents = "SELECT (count(), sum(cityHash64(user, time, seq, event, props))) FROM events"
	clean, s := newSite(t), newSite(t)
	clean.write("whole.csv", text)
	assert.EqualValues(t, 13, clean.load("whole.csv").Events)
	for end := len(start); end < len(text); end += 1 + random.IntN(90) {
		s.write("growing.csv", text[:end])
		s.write("copy.csv", text[:strings.LastIndex(text[:len(start)+random.IntN(end-len(start)+1)], "\n")+1])
		s.load("growing.csv", "copy.csv")
	}
	s.write("growing.csv", text)
	s.load("growing.csv")
	assert.Equal(t, clean.ask(contents), s.ask(contents))
	assert.Empty(t, s.rejects())
}

func TestAGrownFileKeepsItsLinesUntilItsLastLoadIsUndone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("log", visit("a", "/1")+"broken\n")
	s.write("other", visit("z", "/9"))
	first := s.load("log", "other")
	s.extend("log", visit("b", "/2"))
	second := s.load("log")
	s.unload(first)
	assert.Equal(t, "a:/1 b:/2", s.events())
	assert.Equal(t, "2", s.ask("SELECT count() FROM first_events FINAL"))
	assert.Len(t, s.rejects(), 1)
	assert.Zero(t, s.load("log").Lines)
	s.unload(second)
	assert.Empty(t, s.events())
	assert.Empty(t, s.rejects())
	assert.EqualValues(t, 3, s.load("log").Number)
	assert.Equal(t, "a:/1 b:/2", s.events())
}

func TestLoadersSideBySideDoNotDouble(t *testing.T) {
	s := newSite(t)
	s.write("log", longLog(100_000, 3))
	var loaders errgroup.Group
	for range 3 {
		loaders.Go(func() error {
			_, err := s.try("log")
			return err
		})
	}
	require.NoError(t, loaders.Wait())
	assert.Equal(t, "(100000,100000)", s.ask("SELECT (count(), uniqExact(seq)) FROM events"))
}

func TestTenYearsInRandomOrder(t *testing.T) {
	s := newSite(t)
	s.write("log", longLog(3650, 3650))
	s.load("log")
	assert.Equal(t, "(3650,3650)", s.ask("SELECT (count(), uniqExact(day)) FROM events"))
}
