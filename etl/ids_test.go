package etl_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
