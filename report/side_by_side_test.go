package report_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl/shop/shoptest"
	"footfall/report"
	"footfall/report/reports"
	"footfall/report/reporttest"
	"footfall/store"
	"footfall/store/schema"
	"footfall/store/segments"
	"footfall/store/storetest"
)

// shopWithVisitors has twelve days of a shop and of its accounts' events.
func shopWithVisitors(t *testing.T, random *rand.Rand) (*store.Project, []schema.Event) {
	var events []schema.Event
	names := []string{"page_view", "page_view", "page_view", "impression", "favorite", "cart_add", "error"}
	for visit := range 150 {
		user := 1 + random.IntN(40)
		e := schema.Event{
			User: fmt.Sprint("u", user), Account: fmt.Sprint(user), OS: []string{"ios", "android"}[user%2], Item: "1",
			Time:    storetest.At("2025-06-03 00:00:00").Add(time.Duration(visit) * 110 * time.Minute),
			Version: fmt.Sprint("1.", visit/40),
		}
		for range 1 + random.IntN(5) {
			e.Name, e.Page = names[random.IntN(len(names))], fmt.Sprint("/", random.IntN(12))
			e.Time = e.Time.Add(time.Minute)
			events = append(events, e)
		}
	}
	p := storetest.Project(t, "UTC")
	storetest.Insert(t, p, events...)
	shoptest.Load(t, p, shoptest.Generate(t, 200, 12))
	return p, events
}

// saveUsers saves those who had an event that passes a test, and returns the filter for them.
func saveUsers(t *testing.T, p *store.Project, name string, events []schema.Event, did func(schema.Event) bool) string {
	var users []uint64
	for _, e := range events {
		if did(e) {
			users = append(users, schema.Key(e.User))
		}
	}
	slices.Sort(users)
	_, err := segments.Of(p).Create(t.Context(), name, nil, slices.Compact(users))
	require.NoError(t, err)
	return "filter=segment:eq:" + name
}

func rowsOfSegment(table *report.Table, segment string) (rows [][]any) {
	at := table.Index("segment")
	for _, row := range table.Rows {
		if row[at] == segment {
			rows = append(rows, slices.Concat(row[:at], row[at+1:]))
		}
	}
	return rows
}

func TestEachSegmentHasTheRowsOfTheReportForItAlone(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(18, 1))
	p, events := shopWithVisitors(t, random)
	failed := saveUsers(t, p, "Failed", events, func(e schema.Event) bool { return e.Name == "error" })
	sawOne := saveUsers(t, p, "Saw one", events, func(e schema.Event) bool { return e.Page == "/1" })
	onIOS := saveUsers(t, p, "On iOS", events, func(e schema.Event) bool { return e.OS == "ios" })
	rowsSeen, countsOpened := 0, 0
	for _, r := range reports.All() {
		if !r.Takes("segment") {
			require.Contains(t, []string{"people", "timeline", "unit"}, r.Name)
			continue
		}
		alone := map[string][]string{
			"all": nil, "Failed": {failed}, "os:eq:ios": {onIOS},
			"page:eq:/1 and event:ne:error": {sawOne, "filter=segment:ne:Failed"},
		}
		if set := r.FieldsFor(nil); set.Has("os") && set.Source.FromLogs() {
			alone["os:eq:ios"] = []string{"filter=os:eq:ios"}
		}
		names := []string{"all", "Failed", "os:eq:ios", "page:eq:/1 and event:ne:error"}
		random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
		names, question := names[:2], randomQuestion(r, random)
		t.Run(fmt.Sprint(r.Name, question, names), func(t *testing.T) {
			together := reporttest.Run(t, p, r.Name, append(question, "segment="+names[0], "segment="+names[1])...)
			for _, name := range names {
				want := reporttest.Run(t, p, r.Name, slices.Concat(question, alone[name])...)
				require.Equal(t, want.Rows, rowsOfSegment(together, name), name)
				if want.Previous != nil {
					require.Equal(t, want.Previous.Rows, rowsOfSegment(together.Previous, name), name)
				}
				rowsSeen += len(want.Rows)
				countsOpened += comparePeople(t, p, want, together, name, random)
			}
		})
	}
	assert.Greater(t, rowsSeen, 500)
	assert.Greater(t, countsOpened, 25)
}

func randomQuestion(r *report.Report, random *rand.Rand) []string {
	question := map[string][]string{
		"funnel": {"step=page_view", "step=cart_add"}, "trends": {"measure=users", "top=1"},
		"experiment": {"exposure=page_view", "variant=os"}, "attribution": {"event=cart_add", "by=page"},
		"drop-off": {"step=page_view", "step=cart_add"},
	}[r.Name]
	question = append(question, "to=2025-06-14", "days=5")
	if r.Takes("compare") && random.IntN(2) == 0 {
		question = append(question, "compare=previous")
	}
	if r.Takes("by") && r.FieldsFor(nil).Has("city") && r.Name != "cube" && r.Name != "attribution" && random.IntN(2) == 0 {
		question = append(question, "by=os")
	}
	return slices.Clip(question)
}

// comparePeople opens one count of a segment, and says whether there was one.
func comparePeople(t *testing.T, p *store.Project, alone, together *report.Table, name string, random *rand.Rand) int {
	open := func(values url.Values) [][]any {
		table, err := reports.Find("people").Answer(t.Context(), report.Request{Project: p, Values: values, Now: reporttest.Now})
		require.NoError(t, err, values)
		return table.Rows
	}
	for _, n := range random.Perm(len(alone.Rows)) {
		row := alone.Rows[n]
		for i, column := range alone.Columns {
			if report.Float(row[i]) > 0 && alone.Report.CountsPeople(alone.Asked, column.Name, alone.KeysOf(row)) {
				wide := slices.Insert(slices.Clone(row), together.Index("segment"), any(name))
				assert.Equal(t, open(reporttest.PeopleOf(alone, column.Name, row)),
					open(reporttest.PeopleOf(together, column.Name, wide)), "%s %s %v", name, column.Name, row)
				return 1
			}
		}
	}
	return 0
}

func threeUsers(t *testing.T) *store.Project {
	p := storetest.Project(t, "UTC")
	event := func(day, user, os, name, page string) schema.Event {
		return schema.Event{Time: storetest.At("2025-06-" + day + " 09:00:00"), User: user, OS: os, Name: name, Page: page}
	}
	storetest.Insert(t, p,
		event("01", "ann", "ios", "signup", "/a"), event("13", "ann", "ios", "page_view", "/b"),
		event("14", "ann", "ios", "buy", "/b"), event("13", "bob", "android", "buy", "/a"),
		event("14", "bob", "android", "page_view", "/a"), event("14", "cy", "ios", "page_view", "/Q and A"))
	return p
}

func TestWhatAnUnsavedSegmentMeans(t *testing.T) {
	t.Parallel()
	p := threeUsers(t)
	for segment, want := range map[string]string{
		"all": "3", "os:eq:ios": "2", "event:eq:signup": "1", "event:ne:signup": "2", "page:eq:/Q and A": "1",
		"event:eq:buy and page:eq:/a": "1", "event:eq:signup and page:eq:/b": "0",
		"event:eq:signup and event:eq:buy and page:eq:/b": "1", "os:eq:ios and event:ne:buy": "1",
	} {
		table := reporttest.Run(t, p, "active", "days=2", "interval=none", "segment="+segment)
		assert.Equal(t, []string{segment + "," + want}, reporttest.Rows(t, table, "segment,active_users"))
	}
	for arguments, problem := range map[string]string{
		"segment=Nobody": `no segment called "Nobody"`, "segment=all&segment=all": "names all twice",
		"segment=colour:eq:red": `unknown field "colour"`, strings.Repeat("segment=all&", 10) + "segment=all": "10 times",
	} {
		_, err := reporttest.Try(t, p, "active", strings.Split(arguments, "&")...)
		assert.ErrorContains(t, err, problem)
	}
}

func TestSegmentsArePagedSortedAndStreamedAsOneTable(t *testing.T) {
	t.Parallel()
	p := threeUsers(t)
	for sort, want := range map[string][]string{
		"":              {"2025-06-13,os:eq:ios,1", "2025-06-13,all,2", "2025-06-14,os:eq:ios,2", "2025-06-14,all,3"},
		"-active_users": {"2025-06-14,all,3", "2025-06-14,os:eq:ios,2", "2025-06-13,all,2", "2025-06-13,os:eq:ios,1"},
		"segment":       {"2025-06-13,all,2", "2025-06-14,all,3", "2025-06-13,os:eq:ios,1", "2025-06-14,os:eq:ios,2"},
	} {
		const columns = "period,segment,active_users"
		question := []string{"days=2", "segment=os:eq:ios", "segment=all", "sort=" + sort}
		var paged, streamed []string
		for offset := range want {
			page := reporttest.Run(t, p, "active", append(question, "limit=1", fmt.Sprint("offset=", offset))...)
			assert.Equal(t, offset < 3, page.Meta.Truncated)
			paged = append(paged, reporttest.Rows(t, page, columns)...)
		}
		values, _ := url.ParseQuery(strings.Join(question, "&"))
		request := report.Request{Project: p, Values: values, Now: reporttest.Now}
		for part, err := range reports.Find("active").Stream(t.Context(), request) {
			require.NoError(t, err)
			streamed = append(streamed, reporttest.Rows(t, part, columns)...)
		}
		assert.Equal(t, want, paged, sort)
		assert.Equal(t, want, streamed, sort)
	}
}

func TestOnlyASideThatAsksHasTheSegmentThatIsLeftOut(t *testing.T) {
	t.Parallel()
	p := threeUsers(t)
	staff, err := segments.Of(p).Create(t.Context(), "Staff", nil, []uint64{schema.Key("ann")})
	require.NoError(t, err)
	require.NoError(t, segments.Of(p).LeaveOut(t.Context(), staff.ID, true))
	p.LeftOut = staff.ID
	users := func(args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, p, "active", append(args, "days=1")...), "active_users")
	}
	assert.Equal(t, []string{"2", "1"}, users("segment=all", "segment=os:eq:ios"))
	assert.Equal(t, []string{"2", "1", "1"}, users("segment=all", "segment=Staff", "segment=os:eq:ios"))
	assert.Equal(t, []string{"3", "1"}, users("segment=all", "segment=Staff", "everyone=true"))
}
