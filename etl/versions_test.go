package etl_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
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
	narrower := version(3, 4, 5, 6, 7)
	assert.Contains(t, notes, "Replacing the events that "+s.path("e.csv")+
		" brought from 2025-03-01 10:01:01 to 2025-03-01 10:11:40 (10).")
	assert.Equal(t, "(5,25)", s.ask(revenue))

	s.write("e.csv", sales("u", "buy", march, 3, 4))
	_, err := etl.Load(t.Context(), s.project, []string{s.path("e.csv")}, etl.Options{AskIfShorter: true})
	require.ErrorContains(t, err, "brought from 2025-03-01 10:03:09 to 2025-03-01 10:07:49 (5)")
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

func TestRowsWithOtherIDsAreOtherEvents(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header, row = "id,user,time,event\n", ",2025-03-01 10:00:00,buy\n"
	s.write("a.csv", header+"1,bob,2025-03-01 09:00:00,buy\n2,ann"+row)
	s.write("b.csv", header+"3,ann"+row+"4,cy,2025-03-01 11:00:00,buy\n")
	s.write("c.csv", header+"9,ann"+row)
	s.write("again.csv", header+"3,ann"+row+"2,ann"+row)
	s.load("a.csv", "b.csv", "c.csv")
	s.load("again.csv")
	assert.Equal(t, "['1','2','3','4','9']", s.ask("SELECT arraySort(groupArray(props['id'])) FROM events"))
}

func TestAnIDThatRepeatsIsNoEventID(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header, concert = "event_id,user,time,event,session_id\n", "5b0c1f0e-7d0a-4c55-9d57-0d6c1c0f6a11"
	rows := func(id string, uses ...string) (text string) {
		for _, use := range uses {
			text += id + "," + use + ",-1\n"
		}
		return text
	}
	// Each of these shows only one use of its id.
	s.write("phone.csv", header+rows("1", "ann,2025-03-01 10:00:00,open", "ann,2025-03-01 10:00:00,open"))
	s.write("laptop.csv", header+rows("1", "ann,2025-03-01 10:00:09,open"))
	s.write("bob.csv", header+rows("1", "bob,2025-03-01 10:00:20,open"))
	s.write("first.csv", header+rows(concert, "cy,2025-03-05 10:00:00,view"))
	s.write("concert.csv", header+rows(concert, "dee,2025-03-05 09:00:00,view", "cy,2025-03-05 10:00:00,view",
		"cy,2025-03-05 11:00:00,view"))
	s.write("retry.csv", header+rows("e-7", "eve,2025-03-09 10:00:00,pay", "eve,2025-03-09 10:00:02,pay"))
	phone := s.load("phone.csv")
	s.load("laptop.csv", "bob.csv", "concert.csv", "first.csv", "retry.csv")
	const all = "ann:open ann:open bob:open cy:view cy:view dee:view eve:pay"
	assert.Equal(t, all, s.events())
	assert.Equal(t, "0", s.ask("SELECT countIf(session != 0 OR session_id != '') FROM events"))
	s.write("joined.csv", header+rows("2", "fay,2025-03-01 08:00:00,open")+rows("1", "ann,2025-03-01 10:00:00,open"))
	s.load("joined.csv")
	s.unload(phone)
	assert.Equal(t, all+" fay:open", s.events())
}

func TestAnOrdersIDDoesNotMakeItsEventsOne(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const header, order = "event_id,user,time,event,amount\n", "order-2025-000001,"
	s.write("buy.csv", header+order+"ann,2025-03-01 10:00:00,buy,1\n")
	s.write("retry.csv", header+order+"ann,2025-03-01 10:05:00,buy,1\n")
	s.write("ship.csv", header+order+"ann,2025-03-01 11:00:00,ship,2\n")
	s.write("gift.csv", header+order+"bob,2025-03-01 12:00:00,buy,4\n")
	line := "order-2025-000002,cy,2025-03-02 10:00:00,buy,"
	s.write("lines.csv", header+line+"8\n"+line+"16\n")
	first := s.load("buy.csv")
	s.load("retry.csv", "ship.csv", "gift.csv", "lines.csv")
	assert.Equal(t, "(5,31)", s.ask(revenue))
	s.unload(first)
	assert.Equal(t, "(5,31)", s.ask(revenue))
}

func TestAnEditedRowWithAnEventIDStopsTheLoad(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const text = "event_id,user,time,event,amount\n" +
		"e1,a,2025-03-01 10:00:00,buy,1\ne2,b,2025-03-01 11:00:00,buy,20\ne3,c,2025-03-01 12:00:00,buy,300\n"
	s.write("e.csv", text)
	s.load("e.csv")
	edits := map[string][2]string{
		"amount.csv": {"y,20", "y,25"}, "e.csv": {"y,20", "y,26"},
		"user.csv": {",b,", ",z,"}, "time.csv": {"12:00", "12:30"},
	}
	for name, edit := range edits {
		s.write(name, strings.Replace(text, edit[0], edit[1], 1))
		_, err := s.try(name)
		require.ErrorContains(t, err, "remove the events that "+s.path("e.csv"), name)
	}
	assert.Equal(t, "(3,321)", s.ask(revenue))
	s.options.Replace = true
	s.load("amount.csv")
	assert.Equal(t, "(3,326)", s.ask(revenue))
}
