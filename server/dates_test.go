package server_test

import (
	"fmt"
	"testing"
	"time"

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
	cells := open("lifecycle?interval=week&days=1").one("tbody").all("td")
	assert.Equal(t, []string{"20", "–"}, []string{cells[2].text(), cells[4].text()}, "returning and dormant")
	assert.Equal(t, "70", value(open("active?interval=week"), "Active per week"))

	for _, dates := range []string{"interval=week&days=1", "range=this_week", "from=2025-06-02&to=2025-06-08"} {
		page := open("active?" + dates)
		assert.Equal(t, "vs May 26 – May 27", page.one("#against").text(), dates)
		assert.Equal(t, "20", value(page, "Active users"), dates)
		assert.Equal(t, "20", page.figure("Active users").previous(), dates)
	}
	assert.Equal(t, "May 2025 · since May 5", open("active?interval=month").chart(t).Titles[0])
	after := open("active?from=2025-06-04&to=2025-06-08")
	assert.Equal(t, "No data to compare", after.one("#against").text())
	assert.Empty(t, after.all(".change"))

	// The largest page is another than the week before, and is still compared with itself.
	solid, dotted := open("trends?by=page&top=1&days=2").chart(t).lines()
	assert.Equal(t, map[int]float64{0: 6, 1: 6}, solid["/1"])
	assert.Equal(t, map[string]map[int]float64{"/1": {0: 4, 1: 4}, "(other)": {0: 6, 1: 6}}, dotted)
}

func TestALogThatBreaksOffAtNightIsNoCollapse(t *testing.T) {
	t.Parallel()
	// Each hour has its own two users, from 20 May to 10 June, 02:00.
	hourly := func(keep func(time.Time) bool) *servertest.Server {
		var events []schema.Event
		for n := range 2 * (21*24 + 3) {
			if at := storetest.At("2025-05-20 00:00:00").Add(time.Duration(n/2) * time.Hour); keep(at) {
				events = append(events, schema.Event{User: fmt.Sprint("u", n%48), Name: "open", Time: at})
			}
		}
		return servertest.Start(t, events...)
	}
	s := hourly(func(time.Time) bool { return true })
	assert.Contains(t, s.Get(reportsAPI+"active.csv?days=2"), "2025-06-09,48,0,true\n2025-06-10,6,0,false\n")
	assert.Contains(t, s.Get(reportsAPI+"active"), `"data_until":"2025-06-10T02:00:00.001Z"`)
	page := parsePage(t, s.Get("/p/{project}/active?days=7")).one("main")
	assert.Equal(t, "48", page.figure("Active per day").one(".value").text())
	last := parsePage(t, s.Get("/p/{project}/active?days=1")).figure("Active users")
	assert.Equal(t, []string{"6", "6"}, []string{last.one(".value").text(), last.previous()})
	assert.Contains(t, s.Get(reportsAPI+"why?days=1&against=weekdays"), `"before":6,"now":6`)

	quietTuesdays := hourly(func(at time.Time) bool { return at.Weekday() != time.Tuesday || at.Hour() <= 2 })
	assert.Contains(t, quietTuesdays.Get(reportsAPI+"active.csv?days=1"), "2025-06-10,6,0,true\n")
}

func TestALogThatBeginsLateIsNoGrowth(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, regulars()[20:]...) // from Wednesday 7 May
	open := func(path string) element { return parsePage(t, s.Get("/p/{project}/"+path)) }
	for _, name := range []string{"trends", "retention", "stickiness", "pages"} {
		page := open(name + "?days=21&compare=previous")
		assert.Equal(t, "Not enough earlier data", page.one("#against").text(), name)
		assert.Empty(t, page.all(".change"), name)
	}
	why := open("why?days=21&metric=new")
	assert.Equal(t, "Not enough earlier data", why.one(".findings").text())
	assert.Empty(t, why.all(".change"))
	assert.Equal(t, "140", open("trends?days=14&compare=previous").figure("Events").previous())
	assert.Equal(t, "70", open("trends?interval=week").figure("Weekly average").one(".value").text())
}

func TestPanelsShowTheComparisonThatTheyName(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, regulars()...)
	open := func(path string) element {
		return parsePage(t, s.Get("/p/{project}/panels/"+path+"&days=7&compare=previous"))
	}
	ranking := open("trends?show=ranking&by=page&interval=none&sort=-value").one("tbody").one(".number")
	assert.Equal(t, []string{"38", "42"}, []string{ranking.text(), ranking.previous()})
	bars, _ := open("cube?dims=os&mask=1").chart(t).lines()
	assert.Equal(t, map[string]map[int]float64{"Users": {0: 70}, "Previous period": {0: 70}}, bars)
	assert.Empty(t, open("hourly?show=table").all(".change"))
}

func TestRevenueByAgeHasItsComparison(t *testing.T) {
	t.Parallel()
	var events []schema.Event
	for day := range 23 { // a new user a day up to Tuesday 3 June, who orders on their first day and on their next
		for age := range min(2, 23-day) {
			events = append(events, schema.Event{
				User: fmt.Sprint(day), Name: "purchase", Channel: "ads", Value: int64(1+day/21) * 1e6, HasValue: true,
				Time: storetest.At("2025-05-12 10:00:00").AddDate(0, 0, day+age),
			})
		}
	}
	s := servertest.Start(t, events...)
	draw := func(query string) (solid, dotted map[string]map[int]float64) {
		return parsePage(t, s.Get("/p/{project}/revenue?compare=previous&"+query)).chart(t).lines()
	}
	solid, dotted := draw("range=this_week")
	assert.Equal(t, map[int]float64{0: 2, 1: 4}, solid["ads"])
	assert.Equal(t, map[int]float64{0: 1, 1: 2}, dotted["ads"])
	solid, _ = draw("range=this_week&by=none")
	assert.Equal(t, map[int]float64{0: 1, 1: 2}, solid["Previous period"])
	solid, _ = draw("days=1&interval=day")
	assert.Equal(t, map[string]map[int]float64{"Day 0": {0: 2}, "Previous period": {0: 1}}, solid)

	// The earlier week is cut off on its Tuesday, when only its first user has had a second day.
	assert.Contains(t, s.Get("/api/v1/projects/{project}/reports/revenue.csv?range=this_week&ages=true&compare=rows"),
		"2025-05-26,ads,1,1,,2.00\n")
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
