package report_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/report"
	"footfall/report/funnel"
	"footfall/report/people"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

// busyProject has sessions, upgrades, errors and values, so that every report has counts of users.
func busyProject(t *testing.T) *store.Project {
	random := rand.New(rand.NewPCG(7, 0))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	project := storetest.Project(t, "Asia/Shanghai")
	var events []schema.Event
	for range 400 {
		user := random.IntN(70)
		at := storetest.At("2025-05-25 14:00:00").AddDate(0, 0, user/5+random.IntN(8)).Add(time.Duration(random.IntN(4)) * time.Hour)
		for step := range 1 + random.IntN(6) {
			events = append(events, schema.Event{
				Time: at.Add(time.Duration(step) * time.Minute), Seq: uint64(len(events) + 1), User: fmt.Sprint("u", user),
				Name: pick("page_view", "page_view", "page_view", "cart", "buy", "install", "error"), Page: pick("/", "/a", "/b", "/c/1", "/c/2"),
				OS: pick("ios", "android", ""), Version: pick("1.9", "1.10", "2"), Platform: pick("app", "web"), Item: pick("x", "y", "z"),
				Value: int64(random.IntN(3)) * 1_500_000, HasValue: random.IntN(2) == 0, NotNew: random.IntN(12) == 0,
			})
		}
	}
	storetest.Insert(t, project, events...)
	return project
}

func askFor(project *store.Project, values url.Values) report.Request {
	return report.Request{Project: project, Values: values, Now: reporttest.Now}
}

func peopleBehind(t *testing.T, project *store.Project, name, query, column string, keys ...string) []uint64 {
	t.Helper()
	users, err := people.Finder(reports.Find).Members(t.Context(), askFor(project, url.Values{"of": {name}, "query": {query}, "count": {column}, "at": keys}))
	require.NoError(t, err, "%s?%s %s %v", name, query, column, keys)
	return users.Keys
}

// checkCounts opens some of the cells above zero in each column, and in the hours as if they were one.
func checkCounts(t *testing.T, project *store.Project, table *report.Table, random *rand.Rand, most int) (drawn map[string]int) {
	drawn = map[string]int{}
	for _, n := range random.Perm(len(table.Rows)) {
		row := table.Rows[n]
		for i, column := range table.Columns {
			kind := strings.TrimRight(column.Name, "0123456789")
			if report.Float(row[i]) == 0 || drawn[kind] == most || !table.Report.CountsPeople(table.Asked, column.Name, table.KeysOf(row)) {
				continue
			}
			drawn[kind]++
			values := reporttest.PeopleOf(table, column.Name, row)
			found, err := people.Finder(reports.Find).Members(t.Context(), askFor(project, values))
			require.NoError(t, err, values)
			assert.EqualValues(t, row[i], len(found.Keys), values)
		}
	}
	return drawn
}

func TestEveryCountOfUsersOpensThatManyPeople(t *testing.T) {
	project := busyProject(t)
	_, err := segments.Of(project).Create(t.Context(), "Buyers", &segments.Rule{Actions: []segments.Action{{Event: "buy", Times: 2}}}, nil)
	require.NoError(t, err)
	const checkout = "funnel?step=page_view&step=cart&step=buy&window=3d"
	random, tested := rand.New(rand.NewPCG(1, 0)), map[string]bool{}
	for _, address := range []string{
		"active?days=14&by=os", "active?interval=week&by=value&filter=event:eq:buy", "active?days=12&window=3&by=os&filter=event:eq:cart&filter=segment:eq:Buyers",
		"active?interval=none&days=9&filter=os:eq:ios&filter=segment:ne:Buyers",
		"cube?dims=os,version&days=9&metric=retained", "cube?dims=os,page&interval=none&by=platform&metric=new",
		"retention?days=20&by=os", "retention?interval=week&kind=active&start=cart&return=buy&filter=segment:eq:Buyers", "retention?mode=on_or_after&days=20",
		"lifecycle?days=14&by=os", "lifecycle?interval=week&filter=event:eq:buy&filter=segment:ne:Buyers", "stickiness?by=os&event=cart&filter=segment:eq:Buyers",
		"trends?measure=users&days=14&by=page&top=2&event=buy", "trends?measure=users&cumulative=true&days=14&by=os&filter=segment:eq:Buyers",
		"visits?interval=week&by=is_new,os&filter=segment:eq:Buyers", "pages?group=/c/*&by=os&filter=segment:ne:Buyers", "upgrades?interval=week&by=os&filter=segment:eq:Buyers",
		"hourly?days=9", "hourly?days=9&split=none&by=os&filter=segment:eq:Buyers", "errors?by=os", "favorites?list=items&by=os&filter=segment:eq:Buyers",
		"experiment?exposure=install&variant=platform&event=buy&window=3d&filter=segment:ne:Buyers",
		"why?days=7&to=2025-06-15", "why?days=5&metric=new&baseline=2025-05-26&to=2025-06-07", "why?days=9&to=2025-06-15&metric=retention&filter=segment:ne:Buyers",
		checkout + "&by=os,value", checkout + "&order=any&filter=segment:eq:Buyers", checkout + "&order=independent&by=os&filter2=segment:ne:Buyers",
	} {
		name, query, _ := strings.Cut(address, "?")
		table := reporttest.Run(t, project, name, strings.Split(query, "&")...)
		assert.NotEmpty(t, checkCounts(t, project, table, random, 5), address)
		if table.Report.Takes("compare") { // the earlier period is cut off at noon
			earlier := append(strings.Split(regexp.MustCompile(`days=\d+`).ReplaceAllString(query, "limit="), "&"), "days=7", "to=2025-06-15", "compare=previous")
			checkCounts(t, project, reporttest.Run(t, project, name, earlier...).Previous, random, 2)
		}
		tested[name] = true
	}
	tested["drivers"], tested["drop-off"], tested["attribution"] = true, true, true // in their own packages
	for _, r := range reports.All() {
		// Paths count sessions, and impressions share their definition with errors. Package commerce tests its own.
		assert.True(t, tested[r.Name] || r.People.Find == nil || r.Name == "paths" || r.Name == "impressions" || r.Group == report.Commerce, r.Name)
	}

	steps := reporttest.Run(t, project, "funnel", strings.Split(checkout[len("funnel?"):], "&")...)
	for i, row := range steps.Rows[:2] {
		users, open := steps.Index("users"), steps.Index("open")
		dropped := peopleBehind(t, project, "funnel", checkout[len("funnel?"):], funnel.Dropped, steps.KeysOf(row)...)
		assert.EqualValues(t, row[users].(int64)-row[open].(int64)-steps.Rows[i+1][users].(int64), len(dropped))
	}
}

func TestPathsOpenThePeopleOfTheirSessions(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for user, pages := range map[string]string{"ann": "/ /a /b", "bob": "/ /a", "cy": "/ /b", "di": "/x /c"} {
		for i, page := range strings.Fields(pages) {
			events = append(events, schema.Event{Time: storetest.At("2025-06-10 10:00:00"), Seq: uint64(i + 1), User: user, Name: schema.PageView, Page: page})
		}
	}
	storetest.Insert(t, project, events...)
	for keys, want := range map[string][]string{
		"step:eq:1 source:eq:/ target:eq:/a": {"ann", "bob"}, "step:eq:2 source:eq:/a target:unset": {"bob"},
		"step:eq:1 source:eq:/": {"ann", "bob", "cy"}, "step:eq:1 target:eq:(other)": {"cy", "di"},
	} {
		args := append(strings.Fields("at="+strings.ReplaceAll(keys, " ", " at=")), "of=paths", "query=top=1", "count=sessions", "sort=user")
		assert.Equal(t, want, reporttest.Rows(t, reporttest.Run(t, project, "people", args...), "user"), keys)
	}
	for keys, want := range map[string][]string{
		"step:eq:-1 target:eq:/b": {"ann", "cy"}, "step:eq:-1 source:eq:/a": {"ann"}, "step:eq:-2 source:unset target:eq:/": {"cy"},
		"step:eq:-3 source:unset": {"ann"},
	} {
		args := append(strings.Fields("at="+strings.ReplaceAll(keys, " ", " at=")), "of=paths", "query=end=/b&anchor=end", "count=sessions", "sort=user")
		assert.Equal(t, want, reporttest.Rows(t, reporttest.Run(t, project, "people", args...), "user"), keys)
	}
	assert.Empty(t, peopleBehind(t, project, "paths", "end=/a", "sessions", "step:eq:2", "target:unset"), "nothing follows the end")
	_, err := reporttest.Try(t, project, "paths", "anchor=end")
	assert.ErrorContains(t, err, "anchor: needs an end")
}

func TestRetentionOverAllCohortsOpensThoseOfCompletePeriods(t *testing.T) {
	project := busyProject(t)
	for _, query := range []string{"days=20&to=2025-06-15&by=os", "interval=week&to=2025-06-15&mode=on_or_after&by=os"} {
		table, retained := reporttest.Run(t, project, "retention", strings.Split(query, "&")...), map[[2]string]int64{}
		for _, row := range table.Rows {
			if keys := table.KeysOf(row); row[table.Index("complete")] == true && row[table.Index("period")].(int64) < 3 {
				retained[[2]string(keys[1:])] += row[table.Index("retained")].(int64)
			}
		}
		require.Greater(t, len(retained), 3)
		for keys, want := range retained {
			assert.Len(t, peopleBehind(t, project, "retention", query, "retained", keys[:]...), int(want), "%s %s", query, keys)
		}
	}
}

func TestSearchPutsTheUserWithThatIDFirst(t *testing.T) {
	project, at := storetest.Project(t, "UTC"), storetest.At("2025-06-01 10:00:00")
	storetest.Insert(t, project,
		schema.Event{Time: at, User: "12", Name: "open"},
		schema.Event{Time: at.AddDate(0, 0, 1), User: "112", Name: "open"},
		schema.Event{Time: at.AddDate(0, 0, 2), User: "120", Name: "open"},
		schema.Event{Time: at.AddDate(0, 0, 3), User: "device-7", Anonymous: "device-7", Name: "open"},
		schema.Event{Time: at.AddDate(0, 0, 4), User: "ann", Anonymous: "device-7", Name: "sign_in"})
	found := func(args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, project, "people", args...), "user")
	}
	assert.Equal(t, []string{"12", "120", "112"}, found("q= 12"))
	assert.Equal(t, []string{"12"}, found("q=12", "limit=1"))
	assert.Equal(t, []string{"120", "112", "12"}, found("q=12", "sort=-last_day"))
	assert.Equal(t, []string{"ann"}, found("q=device-7"))
}

func TestPeopleArePagedAndSearched(t *testing.T) {
	project := busyProject(t)
	all := reporttest.Run(t, project, "people")
	var paged []string
	for offset := 0; offset < len(all.Rows); offset += 30 {
		page := reporttest.Run(t, project, "people", "limit=30", fmt.Sprint("offset=", offset))
		assert.EqualValues(t, len(all.Rows), page.Meta.Extra[report.Total])
		paged = append(paged, reporttest.Rows(t, page, "user")...)
	}
	assert.Equal(t, reporttest.Rows(t, all, "user"), paged)
	assert.Equal(t, []string{"u42"}, reporttest.Rows(t, reporttest.Run(t, project, "people", "q=U42", "of=active", "count=active_users"), "user"))

	for problem, args := range map[string]string{
		"not a count of users": "of=trends count=period", "no key column": "of=active count=new_users at=os:eq:ios",
		"begins no period": "of=active count=new_users at=period:eq:2020-01-01", "query: days": "of=active count=new_users query=days=x",
	} {
		_, err := reporttest.Try(t, project, "people", strings.Fields(args)...)
		assert.ErrorContains(t, err, problem)
	}
}

func TestTimelineGroupsEventsIntoSessions(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project,
		schema.Event{Time: storetest.At("2025-06-01 23:50:00"), User: "ann", Name: "open", OS: "ios"},
		schema.Event{Time: storetest.At("2025-06-02 00:05:00"), User: "ann", Name: "buy", Props: []schema.Prop{{Name: "to", Value: "/a"}}},
		schema.Event{Time: storetest.At("2025-06-09 09:00:00"), User: "ann", Name: "open"},
		schema.Event{Time: storetest.At("2025-06-09 09:01:00"), User: "bob", Name: "open"})
	table := reporttest.Run(t, project, "timeline", "user=ann")
	assert.Equal(t, []string{"open,2025-06-09T09:00:00Z,0,", `buy,2025-06-01T23:50:00Z,900,{"to":"/a"}`, "open,2025-06-01T23:50:00Z,900,"},
		reporttest.Rows(t, table, "event,session_start,session_seconds,properties"))
	person := table.Meta.Extra["person"].(*people.Person)
	assert.Equal(t, []any{"open", map[string]string{"os": "ios"}, 3, uint64(3)}, []any{person.FirstEvent, person.First, person.ActiveDays, person.Events})
	assert.Equal(t, []string{"buy"}, reporttest.Rows(t, reporttest.Run(t, project, "timeline", "user=ann", "limit=1", "offset=1"), "event"))
	_, err := reporttest.Try(t, project, "timeline", "user=cy")
	assert.ErrorContains(t, err, "nobody")
}
