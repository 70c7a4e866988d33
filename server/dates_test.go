package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// regulars are 70 users who each come on their own weekday, from Monday 5 May to Tuesday 3 June.
func regulars() (events []schema.Event) {
	for day := range 30 {
		for user := range 10 {
			events = append(events, schema.Event{
				User: fmt.Sprint(day%7, "-", user), Name: "open", OS: "ios", Page: fmt.Sprint("/", (day/28+user/6)%2),
				Time: storetest.At("2025-05-05 10:00:00").AddDate(0, 0, day),
			})
		}
	}
	return events
}

func TestALogThatEndsOnATuesdayIsNoCollapse(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, regulars()...)
	open := func(path string) element { return parsePage(t, s.Get("/p/{project}/"+path)).one("main") }
	value := func(page element, label string) string { return page.figure(label).one(".value").text() }

	retention := open("retention?interval=week&kind=active&days=9")
	assert.Equal(t, "100.0%", value(open("retention?interval=week&kind=active&days=16"), "Week 1 retention"))
	assert.Equal(t, "–", value(retention, "Week 1 retention"))
	assert.Equal(t, "0", value(open("lifecycle?interval=week"), "Dormant"))
	assert.Equal(t, "–", value(open("lifecycle?interval=week&days=1"), "Dormant"))
	assert.Equal(t, "70", value(open("active?interval=week"), "Active per week"))

	for _, dates := range []string{"interval=week&days=1", "range=this_week", "from=2025-06-02&to=2025-06-08"} {
		page := open("active?" + dates)
		assert.Equal(t, "vs May 26 – May 27", page.one("#against").text(), dates)
		assert.Equal(t, "20", value(page, "Active users"), dates)
		assert.Equal(t, "20", page.figure("Active users").previous(), dates)
	}
	after := open("active?from=2025-06-04&to=2025-06-08")
	assert.Equal(t, "No data to compare", after.one("#against").text())
	assert.Empty(t, after.all(".change"))

	// The largest page is another than the week before, and is still compared with itself.
	solid, dotted := open("trends?by=page&top=1&days=2").chart(t).lines()
	assert.Equal(t, map[int]float64{0: 6, 1: 6}, solid["/1"])
	assert.Equal(t, map[string]map[int]float64{"/1": {0: 4, 1: 4}, "(other)": {0: 6, 1: 6}}, dotted)
}

func TestASavedBaselineYieldsToEarlierDates(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, regulars()...)
	postForm(t, s, "/saved", "name", "Why", "report", "why", "query", "days=7&baseline=2025-05-14",
		"dashboard", "health")
	panel := "/p/{project}/dashboards/health/panels/" + lastSaved(t, s).ID
	assert.Contains(t, s.Get(panel), "Against May 14 – May 20, 2025")
	assert.Contains(t, s.Get(panel+"?range=last_week"), "May 26 – Jun 1, 2025 · Against May 14 – May 20, 2025")
	assert.Contains(t, s.Get(panel+"?from=2025-05-12&to=2025-05-18"), "Against May 5 – May 11, 2025")
	assert.Contains(t, s.Get("/p/{project}/why?from=2025-05-12&to=2025-05-18&baseline=2025-05-14"),
		"The chosen baseline does not lie before these dates")
}
