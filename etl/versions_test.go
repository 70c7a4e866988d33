package etl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/store/rebuild"
	"footfall/store/storetest"
)

// sales is an export of some rows, from a moment on and at uneven pauses. Its amounts add up to the rows' numbers.
func sales(user, event string, start time.Time, rows ...int) string {
	text := purchases
	for _, i := range rows {
		at := start.Add(time.Duration(i*i+60*i) * time.Second)
		text += fmt.Sprintf("%s%d,%s,%s,%d\n", user, i%5, at.Format(time.DateTime), event, i)
	}
	return text
}

func upTo(last int) (rows []int) {
	for i := range last {
		rows = append(rows, i+1)
	}
	return rows
}

var march = storetest.At("2025-03-01 10:00:00")

func TestACopyWithOneColumnChangedStopsTheLoad(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	few, many := upTo(3), upTo(700)
	s.write("few.csv", sales("u", "buy", march, few...))
	s.write("many.csv", sales("m", "pay", march.AddDate(0, 2, 0), many...))
	s.load("few.csv", "many.csv")
	copies := map[string]string{
		"few-users.csv":   sales("id", "buy", march, few...),
		"few-events.csv":  sales("u", "purchase", march, few...),
		"few-hour.csv":    sales("u", "buy", march.Add(time.Hour), few...),
		"few-year.csv":    sales("u", "buy", march.AddDate(-1, 0, 0), few...),
		"many-users.csv":  sales("id", "pay", march.AddDate(0, 2, 0), many[10:]...),
		"many-grown.csv":  sales("key", "pay", march.AddDate(0, 2, 0), upTo(1000)...),
		"many-hour.csv":   sales("m", "pay", march.AddDate(0, 2, 0).Add(time.Hour), many...),
		"many-months.csv": sales("m", "pay", march.AddDate(0, 4, 0), many...),
	}
	var names []string
	for name, text := range copies {
		s.write(name, text)
		names = append(names, name)
	}
	_, err := s.try(names...)
	for name := range copies {
		assert.ErrorContains(t, err, name+": it looks like a changed copy of "+s.path(strings.Split(name, "-")[0]))
	}
	assert.Equal(t, "(703,245356)", s.ask(revenue))

	s.options.Replace = true
	replacing := s.load("few-hour.csv", "many-users.csv")
	assert.EqualValues(t, 703, replacing.Replaced)
	assert.Equal(t, "(693,245301)", s.ask(revenue))
	s.unload(replacing)
	assert.Equal(t, "(703,245356)", s.ask(revenue))
}

func TestTheNextExportAndTheNextLogAreNoCopies(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for step := range 2 {
		s.write("export.csv", sales("u", "renew", march.AddDate(0, 0, step), upTo(5)...))
		log := ""
		for minute := range 60 {
			log += fmt.Sprintf("192.0.2.1,probe%d,2025-04-01 1%d:%02d:07,/\n", minute%3, step, minute)
		}
		s.write("access.log", log)
		s.options.Replace = false
		s.load("export.csv", "access.log")
		s.options.Replace = true
		assert.Zero(t, s.load("export.csv", "access.log").Replaced)
	}
	assert.Equal(t, "130", s.ask("SELECT count() FROM events"))
}

func TestTimesWithoutAZoneAreKnownAgainInAnother(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("early.csv", sales("u", "buy", march, 3, 2, 1))
	s.write("june.csv", sales("u", "view", march.AddDate(0, 3, 0), upTo(60)...))
	s.load("early.csv", "june.csv")
	require.NoError(t, rebuild.InTimezone(t.Context(), s.project, "America/New_York"))
	var err error
	s.project, err = s.project.Store.Project(t.Context(), s.project.Name)
	require.NoError(t, err)
	s.write("wider.csv", sales("u", "buy", march, 500, 4, 3, 2, 1))
	_, err = s.try("wider.csv")
	require.ErrorContains(t, err, "changed copy of "+s.path("early.csv"))
	s.write("next.csv", sales("u", "view", march.AddDate(0, 3, 0), upTo(120)[57:]...))
	_, err = s.try("next.csv")
	require.ErrorContains(t, err, "changed copy of "+s.path("june.csv"))
	s.options.Replace = true
	s.load("wider.csv", "next.csv")
	assert.Equal(t, "(5,510)", s.ask(revenue+" WHERE event = 'buy'"))
	assert.Equal(t, "(120,7260)", s.ask(revenue+" WHERE event = 'view'"))
}

func TestAnExportThatHasLostItsSecondsIsKnownAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	export := func(name, layout string, from, to int) {
		text := purchases
		for i := from; i < to; i++ {
			text += fmt.Sprintf("u%d,%s,buy,1\n", i%7, march.Add(time.Duration(7+i*131)*time.Second).Format(layout))
		}
		s.write(name, text)
	}
	export("e.csv", time.DateTime, 0, 60)
	export("window.csv", "2006-01-02 15:04", 40, 100)
	export("grown.csv", "2006-01-02 15:04", 0, 130)
	s.load("e.csv")
	_, err := s.try("window.csv")
	require.ErrorContains(t, err, "window.csv: it looks like a changed copy of "+s.path("e.csv"))
	s.options.Replace = true
	window := s.load("window.csv")
	assert.Equal(t, "(100,100)", s.ask(revenue))
	s.unload(window)
	s.load("grown.csv")
	assert.Equal(t, "(130,130)", s.ask(revenue))
}

func TestACopyWithItsIDsRewrittenStopsTheLoad(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	export := func(name, user, id, layout string, shift time.Duration) {
		text := "user,session,event_id,time,event,amount\n"
		for i := range 12 {
			at := march.Add(shift + time.Duration(i*i+60*i)*time.Second + 250*time.Millisecond)
			text += fmt.Sprintf("%s%d,%[1]s%[2]d-1,%s-event-number-%[4]d,%s,buy,%[4]d\n", user, i%5, id, i, at.Format(layout))
		}
		s.write(name, text)
	}
	const exact = "2006-01-02 15:04:05.000"
	export("e.csv", "u", "a", exact, 0)
	export("spelled.csv", "u", "a", time.RFC3339Nano, 0)
	export("other.csv", "v", "b", exact, 7*time.Second)
	s.load("e.csv", "spelled.csv", "other.csv")
	export("users.csv", "U-", "c", exact, 0)
	export("events.csv", "u", "d", exact, 0)
	export("zone.csv", "u", "e", time.DateTime, -8*time.Hour)
	export("both.csv", "user", "f", time.DateTime, 330*time.Minute)
	for hour, name := range []string{"busy.log", "busy.utc.log"} {
		log := ""
		for i := range 600 {
			log += fmt.Sprintf("192.0.2.1,u%d,2025-04-01 1%d:00:%02d,/\n", i, hour, i/20)
		}
		s.write(name, log)
	}
	_, err := s.try("")
	for _, name := range []string{"users.csv", "events.csv", "zone.csv", "both.csv", "busy.utc.log"} {
		assert.ErrorContains(t, err, name+": it looks like a changed copy of ")
	}
	assert.Equal(t, "(624,132)", s.ask(revenue))
}
