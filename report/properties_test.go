package report_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/query"
	"footfall/report/reporttest"
	"footfall/store/schema"
	"footfall/store/storetest"
)

// props reads pairs such as "n=1 tags=[1,2]".
func props(pairs string) (all []schema.Prop) {
	for _, pair := range strings.Fields(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		all = append(all, schema.Prop{Name: name, Value: value})
	}
	return all
}

func TestFiltersFollowAPropertysType(t *testing.T) {
	project, at := storetest.Project(t, "Asia/Shanghai"), storetest.At("2025-03-01 10:00:00")
	storetest.Insert(t, project,
		schema.Event{Time: at, User: "a", Name: "x|y", City: "Washington, D.C.", Props: props(
			`conversion=0.25 n=1 zip=01234 sdk_version=1.9 tags=["bug","urgent"] paid=TRUE due=2025-03-01T17:00:00Z`)},
		schema.Event{Time: at, User: "b", Name: "x", City: "Rome", Props: props(
			`conversion=0.75 n=1.0 zip=1234 sdk_version=1.10 tags=bug paid=false due=2025-03-01`)},
		schema.Event{Time: at, User: "c", Name: "y", City: "Washington", Props: props(
			`n=2500 zip=01234 tags=["debug",7] paid=true due=2025-03-02T00:30:00`)},
		schema.Event{Time: at, User: "d", Name: "y", Props: props(`n=007 tags=[] a,b=1`)})
	for filters, want := range map[string]string{
		"filter=prop.conversion:gt:0.5": "b", "filter=prop.n:eq:1": "ab", "filter=prop.n:in:1e0,007": "abd",
		"filter=prop.n:ne:1.00": "cd", "filter=prop.n:gt:1e3": "c", "filter=prop.n:between:1,2500": "abc",
		"filter=prop.n:lte:1": "ab", "filter=prop.n:gte:2": "c", "filter=prop.zip:eq:1234": "b",
		"filter=prop.due:eq:2025-03-02": "ac", "filter=prop.due:not_in:2025-03-01,2025-03-02T00:30:00": "ad",
		"filter=prop.due:eq:2025-03-01": "b", "filter=prop.due:gte:2025-03-01T19:00+0200": "a", "filter=prop.tags:eq:7.0": "c",
		`filter=prop.a\,b:set`: "d", "filter=prop.a,b:set": "d",
		"filter=prop.sdk_version:gt:1.9": "b", "filter=prop.sdk_version:eq:1.1": "",
		"filter=prop.tags:eq:bug": "ab", "filter=prop.tags:ne:bug": "cd", "filter=prop.tags:unset": "d",
		"filter=prop.tags:gt:5": "c", "filter=prop.tags:starts_with:UR": "a", "filter=prop.paid:eq:true": "ac",
		"filter=prop.due:between:2025-03-02,2025-03-02": "ac", "filter=prop.due:lte:2025-03-01": "b", "filter=prop.due:gt:2025-03-02 00:30": "a",
		"filter=prop.due:lt:2025-03-01T17:00:00Z": "bc", `filter=city:in:Washington\, D.C.,Rome`: "ab",
		"filter=city:eq:Washington, D.C.": "a", "filter=city:not_contains:WASH": "bd", `filter=event:not_matches:x\|y`: "bcd",
		"any=city:eq:Rome&any=prop.n:gt:5": "bc", "filter=event:eq:y&any=city:unset&any=prop.zip:eq:1234": "d",
	} {
		users := reporttest.Rows(t, reporttest.Run(t, project, "users", append(strings.Split(filters, "&"), "sort=user")...), "user")
		assert.Equal(t, want, strings.Join(users, ""), filters)
	}
	rows := func(columns, name string, args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, project, name, append(args, "days=1")...), columns)
	}
	assert.Equal(t, []string{"1,2", "007,1", "2500,1"}, rows("prop.n,value", "trends", "by=prop.n"))
	assert.Equal(t, []string{"true,2", ",1", "false,1"}, rows("prop.paid,value", "trends", "by=prop.paid"))
	assert.Equal(t, []string{"2502"}, rows("value", "trends", "measure=sum", "field=prop.n"))
	assert.Equal(t, []string{"1"}, rows("value", "trends", `event=x\|y`))
	assert.Equal(t, []string{"3", "0"}, rows("users", "funnel", `step=x\|y|y`, "step=x"))
	assert.Equal(t, []string{"2", "0"}, rows("users", "funnel", "step=x|y", "any1=city:eq:Rome", "any1=city:unset", "step=x"))

	assert.Equal(t, []string{
		"The project has no property called “prop.zpi”. Check its spelling.",
		"The project has no property called “user.n”. Check its spelling.",
	}, reporttest.Run(t, project, "trends", "filter=prop.zpi:eq:1", "by=user.n,prop.n").Meta.Notes)

	for _, filter := range []string{"prop.n:gt:1,5", "prop.n:between:1", "prop.due:gt:03/01/2025", "segment:gte:1", "version:gt:abc"} {
		_, err := reporttest.Try(t, project, "trends", "any="+filter)
		var invalid *query.ParamError
		require.ErrorAs(t, err, &invalid, filter)
		assert.Equal(t, "any", invalid.Param)
	}
}

func TestNumbersThatDifferInTheirLastDigitStayApart(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, n := range strings.Fields(`123456789012345.001 123456789012345.002 123456789012345.00200 0.1 1e-1
		0.100000000000000000000 0.10000000000000000001 0.30000000000000004 3.0000000000000004e-1 100000000000000.0`) {
		events = append(events, schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: "a", Props: props("n=" + n)})
	}
	storetest.Insert(t, project, events...)
	assert.ElementsMatch(t, []string{
		"123456789012345.001,1", "123456789012345.002,2", "0.1,3", "0.10000000000000000001,1", "0.30000000000000004,2",
		"100000000000000,1",
	}, reporttest.Rows(t, reporttest.Run(t, project, "trends", "days=1", "by=prop.n"), "prop.n,value"))
	table := reporttest.Run(t, project, "trends", "days=1", "filter=prop.n:eq:123456789012345.002")
	assert.Equal(t, []string{"2"}, reporttest.Rows(t, table, "value"))
}

func TestNumbersAreSortedByValue(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, n := range []string{"10", "9", "-2.5", "few", "1e2", ""} {
		events = append(events, schema.Event{Time: storetest.At("2025-03-01 10:00:00"), User: "u" + n, Name: schema.PageView, Props: props("n=" + n)})
	}
	storetest.Insert(t, project, events...)
	for _, name := range []string{"trends", "active", "visits", "stickiness"} {
		assert.Equal(t, []string{"", "-2.5", "9", "10", "100", "few"},
			reporttest.Rows(t, reporttest.Run(t, project, name, "days=1", "by=prop.n"), "prop.n"), name)
		assert.Equal(t, []string{"few", "100", "10"},
			reporttest.Rows(t, reporttest.Run(t, project, name, "days=1", "by=prop.n", "sort=-prop.n", "limit=3"), "prop.n"), name)
	}
}

// Each user keeps one list, so a breakdown's row for an element must equal the report filtered by that element.
func TestABreakdownByAListCountsUnderEachElement(t *testing.T) {
	project, random := storetest.Project(t, "UTC"), rand.New(rand.NewPCG(3, 0))
	lists := []string{`["a","b"]`, `["b","c","b"]`, "a", "[]"}
	var events []schema.Event
	for i := range 300 {
		user := random.IntN(30)
		events = append(events, schema.Event{
			Time: storetest.At("2025-06-05 10:00:00").AddDate(0, 0, random.IntN(4)).Add(time.Duration(i) * time.Second),
			User: fmt.Sprint("u", user), Name: []string{schema.PageView, "buy", "error"}[random.IntN(3)], Page: fmt.Sprint("/", i%2),
			OS: "ios", Version: fmt.Sprint(random.IntN(3)), Item: "x", Value: 1e6, HasValue: true, Props: props("tags=" + lists[user%4]),
		})
	}
	storetest.Insert(t, project, events...)
	for address, columns := range map[string]string{
		"trends?": "period,value", "trends?measure=users&cumulative=true": "period,value", "trends?measure=sessions": "period,value",
		"trends?measure=p90&event=buy": "period,value", "active?": "period,active_users,new_users",
		"active?window=3": "period,active_users,new_users", "retention?start=buy": "cohort,size,period,retained",
		"cube?dims=os": "day,mask,users", "stickiness?": "active_days,users", "funnel?step=buy&step=buy": "step,users,median_seconds",
		"visits?": "visitors,sessions", "pages?": "page,views,entries,exits", "paths?": "step,source,target,sessions",
		"upgrades?": "day,from_version,to_version,users", "hourly?split=none": "day,kpi,hour10", "errors?": "version,events,users",
		"favorites?list=items": "item,fans,score",
	} {
		name, rest, _ := strings.Cut(address, "?")
		args := append(strings.FieldsFunc(rest, func(r rune) bool { return r == '&' }), "days=4")
		table := reporttest.Run(t, project, name, append(args, "by=prop.tags")...)
		var got []string
		for _, row := range reporttest.Rows(t, table, "prop.tags,"+columns) {
			if cells, ok := strings.CutPrefix(row, "b,"); ok {
				got = append(got, cells)
			}
		}
		want := reporttest.Rows(t, reporttest.Run(t, project, name, append(args, "filter=prop.tags:eq:b")...), columns)
		assert.NotEmpty(t, want, address)
		assert.ElementsMatch(t, want, got, address)
		if name != "paths" && (name != "trends" || strings.Contains(rest, "measure=users")) {
			checkCounts(t, project, table, random, 2)
		}
	}
	assert.Equal(t, []string{"0,null,30", "1,b,16", "1,a,15", "1,c,8", "1,,7"},
		reporttest.Rows(t, reporttest.Run(t, project, "cube", "interval=none", "dims=prop.tags"), "mask,prop.tags,users"))
}

func TestAnEventCountsOnceAmongTheOtherElements(t *testing.T) {
	project, at := storetest.Project(t, "UTC"), storetest.At("2025-03-01 10:00:00")
	storetest.Insert(t, project,
		schema.Event{Time: at, User: "a", OS: "ios", Props: props(`tags=["a","b","x"] n=9e28`)},
		schema.Event{Time: at, User: "b", OS: "ios", Props: props(`tags=["x"] n=9e28`)},
		schema.Event{Time: at, User: "b", OS: "ios", Props: props(`tags=["x"] n=9e28`)})
	for measure, want := range map[string][]string{
		"events": {"x,3", "(other),1"}, "users": {"x,2", "(other),1"},
		"sum": {"x,27" + strings.Repeat("0", 28), "(other),9" + strings.Repeat("0", 28)},
	} {
		for _, by := range []string{"prop.tags", "os,prop.tags"} {
			table := reporttest.Run(t, project, "trends", "days=1", "top=1", "field=prop.n", "measure="+measure, "by="+by)
			assert.Equal(t, want, reporttest.Rows(t, table, "prop.tags,value"), measure)
		}
	}
}

func TestDaysFromBeforeAPropertyCountWithoutIt(t *testing.T) {
	project, at := storetest.Project(t, "UTC"), storetest.At("2025-03-01 10:00:00")
	storetest.Insert(t, project, slices.Repeat([]schema.Event{{Time: at, User: "a", Name: "open"}}, 10)...)
	later := schema.Event{Time: at.AddDate(0, 0, 1), User: "a", Name: "open", Props: props("plan=pro")}
	storetest.Insert(t, project, slices.Repeat([]schema.Event{later}, 300)...)
	assert.Equal(t, []string{"2025-03-01,,10", "2025-03-02,pro,300"},
		reporttest.Rows(t, reporttest.Run(t, project, "trends", "by=prop.plan"), "period,prop.plan,value"))
}

func TestVersionsAreSortedPartByPart(t *testing.T) {
	project := storetest.Project(t, "UTC")
	var events []schema.Event
	for _, version := range []string{"1.10", "dev", "1.9", "2", ""} {
		events = append(events, schema.Event{
			Time: storetest.At("2025-03-01 10:00:00"), User: "u" + version, Name: schema.PageView, Version: version,
		})
	}
	storetest.Insert(t, project, events...)
	versions := func(name string, args ...string) []string {
		return reporttest.Rows(t, reporttest.Run(t, project, name, append(args, "days=1", "by=version")...), "version")
	}
	for _, name := range []string{"trends", "active", "visits", "retention"} {
		assert.Equal(t, []string{"", "dev", "1.9", "1.10", "2"}, versions(name), name)
		assert.Equal(t, []string{"2", "1.10", "1.9"}, versions(name, "sort=-version", "limit=3"), name)
	}
	assert.Equal(t, []string{"1.9"}, versions("trends", "filter=version:lt:1.10"))
	assert.Equal(t, []string{"2", "1.10"}, reporttest.Rows(t,
		reporttest.Run(t, project, "cube", "days=1", "dims=version", "sort=-version", "limit=2"), "version"))
}
