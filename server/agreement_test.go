package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/account"
	"footfall/calendar"
	"footfall/query"
	"footfall/report"
	"footfall/report/reports"
	"footfall/server/servertest"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/web/i18n"
)

// twoSprings has visits and orders in May and June of two years. It ends on a Tuesday, days before the clock.
func twoSprings() (events []schema.Event) {
	random := rand.New(rand.NewPCG(15, 1))
	newcomer := 10
	names := []string{"page_view", "impression", "page_view", "favorite", "purchase", "error"}
	for _, first := range []string{"2024-05-27", "2025-04-30"} {
		for day := range 42 {
			newcomer++
			for _, user := range append(random.Perm(newcomer)[:1+random.IntN(5)], newcomer) {
				e := schema.Event{
					User: fmt.Sprint("u", user), OS: []string{"ios", "android"}[user%2], Item: "pen",
					Time: storetest.At(first + " 01:00:00").Add(time.Duration(24*day+random.IntN(22)) * time.Hour),
				}
				for n, name := range names[:min(1+random.IntN(8), len(names))] {
					e.Name, e.Page, e.Version = name, fmt.Sprint("/", n), fmt.Sprint("1.", day/9)
					e.Time, e.Props = e.Time.Add(time.Minute), []schema.Prop{{Name: "team", Value: fmt.Sprint("t", user/3)}}
					e.Value, e.HasValue = int64(1+random.IntN(9))*1e6, name == "purchase"
					events = append(events, e)
				}
			}
		}
	}
	return events
}

func TestEveryPartOfAPageAgrees(t *testing.T) {
	t.Parallel()
	// While the subtests wait, other tests' sign-ins would push out a session of the shared administrator.
	a := &agreement{Server: servertest.Start(t, twoSprings()...).As(account.Viewer), checks: map[string]int{}}
	t.Cleanup(func() {
		for _, kind := range []string{"headline", "table", "people"} {
			assert.Greater(t, a.checks[kind], 10, "checks of %s", kind)
		}
		for name := range chartChecks {
			assert.Positive(t, a.checks["chart of "+name], "checks of the chart of %s", name)
		}
	})
	for n, r := range reports.All() {
		// Attribution has a table of its own, which its test reads.
		if !r.Takes("compare") && !r.Takes("baseline") || r.Name == "attribution" {
			continue
		}
		t.Run(r.Name, func(t *testing.T) {
			t.Parallel()
			for _, values := range agreementCases(r, n) {
				t.Run(values.Encode(), func(t *testing.T) { a.check(t, r, values) })
			}
		})
	}
}

// agreementCases gives each interval with each comparison. The ranges, the breakdown and the unit take turns.
func agreementCases(r *report.Report, turn int) (cases []url.Values) {
	intervals := []string{""}
	if interval, takes := r.Param("interval"); takes {
		intervals = interval.Choices
	}
	for _, interval := range intervals {
		for _, against := range []string{"", "period", "year"} {
			if against == "period" && (interval == "week" || interval == "month") { // the same as the default
				continue
			}
			turn++
			ranges := []string{"days=9", "range=this_month", "from=2025-06-04&to=2025-06-13"}
			values, _ := url.ParseQuery(ranges[turn%len(ranges)])
			for name, value := range map[string]string{"interval": interval, "against": against, "compare": "previous"} {
				if value != "" && r.Takes(name) {
					values.Set(name, value)
				}
			}
			if turn%4 == 0 && r.Takes("by") && r.FieldsFor(nil).Has("os") && r.Name != "cube" {
				values.Set("by", "os")
			}
			if len(cases)%3 == len(cases)/3%3 && r.Takes("unit") {
				values.Set("unit", "prop.team")
			}
			if r.Name == "funnel" {
				values["step"] = []string{"page_view", "purchase"}
			}
			if r.Name == "retention" && turn%2 == 0 {
				values.Set("mode", "on_or_after")
			}
			cases = append(cases, values)
		}
	}
	return cases
}

type agreement struct {
	*servertest.Server
	people sync.Map
	mutex  sync.Mutex
	checks map[string]int
}

// same compares a number of a page, which is rounded, with that of another part.
func (a *agreement) same(t *testing.T, kind string, want, shown float64, what ...any) {
	t.Helper()
	a.mutex.Lock()
	a.checks[kind]++
	a.mutex.Unlock()
	assert.InDelta(t, want, shown, 0.0051, "%s %v", kind, what)
}

// download is the file that a page offers, cut into its two ranges.
type download struct {
	Columns           []report.Column
	Rows              []map[string]any
	Meta              report.Meta
	current, previous []map[string]any
}

func (a *agreement) download(t *testing.T, page element) (file download) {
	for _, link := range page.all("a") {
		if address := link.attr("href"); strings.Contains(address, ".csv?") {
			require.NoError(t, json.Unmarshal([]byte(a.Get(strings.Replace(address, ".csv?", ".json?", 1))), &file))
		}
	}
	require.NotEmpty(t, file.Columns)
	for _, row := range file.Rows {
		if row["range"] == "previous" {
			file.previous = append(file.previous, row)
		} else {
			file.current = append(file.current, row)
		}
	}
	return file
}

func (a *agreement) check(t *testing.T, r *report.Report, values url.Values) {
	page := parsePage(t, a.Get("/p/{project}/"+r.Name+"?"+values.Encode())).one("main")
	if page.one(".empty").Node != nil { // the project has no tables of a shop
		require.Contains(t, []string{"coupons", "activities"}, r.Name, page.one(".empty").text())
		return
	}
	file := a.download(t, page)
	if label := page.one("#against").text(); label != "" && file.previous != nil {
		from := mustParseDay(t, file.previous[0]["range_from"])
		assert.True(t, strings.HasPrefix(label, "vs "+i18n.English.ShortDay(from)), "%s from %s", label, from)
		if file.Meta.Interval == query.Daily && values.Get("against") != "period" {
			assert.Equal(t, file.Meta.From.Time().Weekday(), from.Time().Weekday())
		}
	}
	a.checkHeadline(t, page, file)
	if check := chartChecks[r.Name]; check != nil {
		check(chartCheck{a, t, page.charts(t), file, values.Has("by")})
	} else if r.Name != "revenue" { // its chart is of ages, which the table lacks
		assert.Empty(t, page.charts(t), "a chart needs an entry in chartChecks")
	}
	a.checkTable(t, page, file)
	a.checkPeople(t, page)
}

func mustParseDay(t *testing.T, text any) calendar.Day {
	day, err := calendar.ParseDay(text.(string))
	require.NoError(t, err)
	return day
}

// periodsBetween counts the periods from a range's first day to a day or an hour.
func periodsBetween(t *testing.T, span query.Span, from, period any) int {
	if hour, err := time.Parse(time.RFC3339, period.(string)); err == nil {
		return int(hour.Sub(mustParseDay(t, from).Time()).Hours())
	}
	return span.Number(mustParseDay(t, period)) - span.Number(mustParseDay(t, from))
}

// addsUp names the columns whose headline is the sum of their rows.
var addsUp = []string{"new_users", "value", "sessions", "page_views", "orders", "amount"}

func sumOf(rows []map[string]any, column string) (sum float64) {
	for _, row := range rows {
		number, _ := row[column].(float64)
		sum += number
	}
	return sum
}

func (a *agreement) checkHeadline(t *testing.T, page element, file download) {
	for _, column := range file.Columns {
		figure := page.figure(column.Label)
		// Lifecycle's figures are those of one period.
		if !slices.Contains(addsUp, column.Name) &&
			(len(file.current) > 1 || len(file.previous) > 1 || file.Meta.Report == "lifecycle") {
			continue
		}
		if shown, ok := shownNumber(figure.one(".value").text()); ok {
			a.same(t, "headline", sumOf(file.current, column.Name), shown, column.Name)
			before, _ := shownNumber(figure.previous())
			a.same(t, "headline", sumOf(file.previous, column.Name), before, column.Name, "before")
		}
	}
}

// checkTable finds each number of a plain table, and the one that it is compared with, in the download.
func (a *agreement) checkTable(t *testing.T, page element, file download) {
	table := page.one("table")
	rows := table.one("tbody").all("tr")
	if len(rows) != min(len(file.current), 50) || strings.Contains(table.attr("class"), "heat") {
		return
	}
	for i, heading := range table.one("thead").all("th") {
		at := slices.IndexFunc(file.Columns, func(c report.Column) bool { return c.Label == heading.text() })
		if at < 0 || !file.Columns[at].Type.Numeric() || file.Columns[at].Type == report.Seconds {
			continue
		}
		name := file.Columns[at].Name
		for n, row := range rows {
			cell := slices.Concat(row.all("th"), row.all("td"))[i]
			if shown, ok := shownNumber(cell.text()); ok {
				a.same(t, "table", sumOf(file.current[n:n+1], name), shown, name, n)
			}
			if before, ok := shownNumber(cell.previous()); ok {
				a.same(t, "table", sumOf(counterpart(t, file, file.current[n]), name), before, name, n, "before")
			}
		}
	}
}

// counterpart finds the previous range's row with the same keys, at the same place in time.
func counterpart(t *testing.T, file download, row map[string]any) []map[string]any {
	span := query.Span{Interval: file.Meta.Interval, WeekStart: time.Monday}
	if span.Interval == query.Whole {
		span.Interval = query.Daily
	}
	keyOf := func(row map[string]any) (key []any) {
		for _, column := range file.Columns[1:] {
			if column.Key && (column.Type == report.Date || column.Type == report.Time) {
				key = append(key, periodsBetween(t, span, row["range_from"], row[column.Name]))
			} else if column.Key {
				key = append(key, row[column.Name])
			}
		}
		return key
	}
	return slices.DeleteFunc(slices.Clone(file.previous), func(other map[string]any) bool {
		return !slices.Equal(keyOf(other), keyOf(row))
	})
}

// checkPeople opens the first headline figure's two lists, and the last list in the table.
func (a *agreement) checkPeople(t *testing.T, page element) {
	opening := func(part element) []element {
		return slices.DeleteFunc(part.all("a"), func(link element) bool {
			_, isNumber := shownNumber(strings.TrimPrefix(link.text(), "from "))
			return !isNumber || strings.HasSuffix(link.text(), "%") || !strings.Contains(link.attr("href"), "/people?")
		})
	}
	figures, cells := opening(page.one(".figures")), opening(page.one("table"))
	for _, link := range slices.Concat(figures[:min(len(figures), 2)], cells[max(len(cells)-1, 0):]) {
		_, asked, _ := strings.Cut(link.attr("href"), "?")
		count, known := a.people.Load(asked)
		if !known {
			var list struct{ Rows []any }
			require.NoError(t, json.Unmarshal([]byte(a.Get("/api/v1/projects/{project}/reports/people?"+asked)), &list))
			count = float64(len(list.Rows))
			a.people.Store(asked, count)
		}
		shown, _ := shownNumber(strings.TrimPrefix(link.text(), "from "))
		severalEach := []string{"count=orders", "count=sessions", "of=trends"}
		if slices.ContainsFunc(severalEach, func(part string) bool { return strings.Contains(asked, part) }) {
			assert.True(t, count.(float64) > 0 && count.(float64) <= shown, "%v people for %v: %s", count, shown, asked)
		} else {
			a.same(t, "people", count.(float64), shown, asked)
		}
	}
}
