package plan_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store/property"
	"footfall/store/schema"
	"footfall/store/storetest"
	"footfall/store/stream"
)

func TestEverySourceGivesWhatTheEventsWould(t *testing.T) {
	h, tables := newHistory(t, 1), map[string]bool{}
	for range 90 {
		q := h.randomQuestion(t)
		for _, sql := range []string{h.checkEvents(t, q), h.checkSeries(t, q), h.checkEarliest(t, q)} {
			for _, match := range regexp.MustCompile(`FROM (\w+)`).FindAllStringSubmatch(sql, -1) {
				tables[match[1]] = true
			}
		}
		h.checkTimelines(t, q)
	}
	assert.ElementsMatch(t,
		[]string{"events", "events_by_name", "event_sums", "property_sums", "user_days", "user_hours", "first_events", "user_traits",
			"owners"},
		slices.Collect(maps.Keys(tables)))
}

func TestSessionsAreChosenByTheirEvents(t *testing.T) {
	histories := []*history{newHistory(t, 2), newHistory(t, 3)}
	for n := range 40 {
		h := histories[n%2]
		h.checkSessions(t, h.randomQuestion(t))
	}
}

func (h *history) checkSessions(t *testing.T, q question) {
	sessions, err := q.Sessions(t.Context())
	require.NoError(t, err)
	firsts, chosen := map[string]schema.Event{}, map[string]bool{}
	for _, e := range h.events {
		key := sessionOf(e)
		if _, begun := firsts[key]; !begun && e.Name != passive {
			firsts[key] = e
		}
		_, begun := firsts[key]
		chosen[key] = chosen[key] || (begun || e.Session != "") && q.chooses(e)
	}
	var want, wantWalked []string
	for key, first := range firsts {
		if chosen[key] && q.inRange(first) && passes(first, q.onUsers) {
			want = append(want, q.lines(first, first.Seq)...)
			wantWalked = append(wantWalked, q.lines(first, schema.Key(first.User), q.period(first))...)
		}
	}
	slices.Sort(want)
	require.Equal(t, want, q.read(t, "seq $by", sessions.Rows("seq")), q)
	require.ElementsMatch(t, wantWalked, q.walk(t, sessions), q)
}

// walk gives a line for each session, with its user, its period and its group.
func (q question) walk(t *testing.T, sessions *plan.Sessions) (lines []string) {
	rows, found := q.NewPeriodRows(), make([][]stream.Event[plan.Session], stream.Workers)
	require.NoError(t, sessions.Walk(t.Context(), rows, "1", func() error { return nil },
		func(worker int, sessions []stream.Event[plan.Session]) {
			found[worker] = append(found[worker], sessions...)
		}))
	for _, session := range slices.Concat(found...) {
		cells := []string{fmt.Sprint(session.User), fmt.Sprint(rows.Period(session.Data.Row))}
		lines = append(lines, strings.Join(append(cells, rows.Groups.Texts(rows.Group(session.Data.Row))...), ","))
	}
	return lines
}

func TestAFilterOnASparsePropertyReadsOnlyTheNamesThatCarryIt(t *testing.T) {
	h := newHistory(t, 4)
	for _, c := range conditions {
		if !strings.HasPrefix(c.text, "prop.size") && !strings.HasPrefix(c.text, "prop.coupon") {
			continue
		}
		q := h.onlyFiltered(t, c)
		needsValue := c.text == "prop.size:lt:2" || c.text == "prop.coupon:eq:c2"
		assert.Equal(t, needsValue, regexp.MustCompile(`AND event (=|IN) `).MatchString(q.Events(plan.EachEvent, q.selector, "1")), c.text)
		h.checkSeries(t, q)
		h.checkEarliest(t, q)
		h.checkSessions(t, q)
	}
}

// onlyFiltered is a question over all days with one filter on events and nothing else.
func (h *history) onlyFiltered(t *testing.T, c condition) question {
	q := h.randomQuestion(t)
	filters, err := q.ParseFilters(t.Context(), plan.EventFields, []string{c.text})
	require.NoError(t, err)
	return question{Plan: q.GroupedBy().Filtered(filters).Days(firstDay, firstDay+5), onEvents: []condition{c}}
}

func TestOpeningEventsAnswerForSteadyProperties(t *testing.T) {
	h := newHistory(t, 4)
	for _, c := range conditions[3:] {
		q := h.onlyFiltered(t, c)
		isSteady := strings.HasPrefix(c.text, "prop.theme") || strings.HasPrefix(c.text, "prop.width")
		assert.Equal(t, isSteady, strings.Contains(q.ActiveDays(query.Events()), "is_opening"), c.text)
		if isSteady {
			h.checkEarliest(t, q)
			h.checkSessions(t, q)
		}
	}
}

func TestVersionsAreOrderedAlikeInGoAndSQL(t *testing.T) {
	versions := []string{"", "dev", "0.9", "1", "1.0", "v1.9", "1.9.1-beta", "1.10", "1..11", "01.20", "10",
		"99999999999999999999.1"}
	want := []string{"", "dev", "0.9", "1", "1.0", "1..11", "v1.9", "1.9.1-beta", "1.10", "01.20", "10", versions[11]}
	assert.Equal(t, want, slices.SortedFunc(slices.Values(versions), query.Version.Compare))

	p, err := plan.New(t.Context(), storetest.Project(t, "UTC"), time.Now())
	require.NoError(t, err)
	var got []string
	require.NoError(t, p.Scan(t.Context(), fmt.Sprintf("SELECT arraySort(v -> %s, splitByChar(' ', %s))",
		plan.OrderSQL(query.Field{Type: query.Version}, "v"), p.Bind(strings.Join(versions, " "))), &got))
	assert.Equal(t, want, got)
}

func (h *history) matching(q question, asActivity bool) []schema.Event {
	asActivity = asActivity && !slices.Contains(q.by, "event")
	return slices.DeleteFunc(slices.Clone(h.events), func(e schema.Event) bool {
		return !q.inRange(e) || !q.selects(e) || !passes(e, q.onUsers, q.onEvents) || asActivity && !q.isActivity(e)
	})
}

func (h *history) checkEvents(t *testing.T, q question) string {
	detail := plan.Detail(h.random.IntN(3))
	columns := []string{"day, user", "day, user, hour", "day, user, hour, seq"}[detail]
	var want []string
	for _, e := range h.matching(q, detail < plan.EachEvent) {
		want = append(want, q.lines(e, []any{calendar.DayOf(e.Time), schema.Key(e.User), e.Time.Hour(), e.Seq}[:detail+2]...)...)
	}
	slices.Sort(want)
	sql := q.Events(detail, q.selector, columns)
	got := q.read(t, columns+" $by", sql)
	if detail < plan.EachEvent {
		want, got = slices.Compact(want), slices.Compact(got)
	}
	require.Equal(t, want, got, q)
	return sql
}

func (h *history) checkSeries(t *testing.T, q question) string {
	measure, _ := query.FindMeasure(h.pick("events", "events", "users", "sum", "p50"))
	metric := query.Metric{Events: q.selector, Measure: measure}
	if measure.NeedsField() {
		metric.Field = h.field(t, q.Plan, h.pick("prop.price", "prop.mixed", "prop.units", "prop.rare"))
	}
	groups := map[string][]schema.Event{}
	for _, e := range h.matching(q, measure.Unit == query.Users) {
		for _, line := range q.lines(e, q.period(e)) {
			groups[line] = append(groups[line], e)
		}
	}
	for _, period := range q.Periods() {
		if line := period.String(); len(q.By) == 0 && groups[line] == nil {
			groups[line] = nil
		}
	}
	var want []string
	for line, events := range groups {
		want = append(want, line+","+measured(metric, events))
	}
	slices.Sort(want)
	metrics := []*query.Metric{&metric}
	sql, err := q.Amounts(t.Context(), metrics, plan.Measuring{})
	require.NoError(t, err)
	amount := "ifNull(toString(" + plan.FormulaSQL(&query.Formula{Metric: &metric}, metrics) + "), 'none')"
	require.Equal(t, want, q.read(t, "period $by, "+amount, sql), "%s of %s %s", measure.Name, metric.Field.Name, q)
	return sql
}

// measured counts in hundredths, which are exact.
func measured(metric query.Metric, events []schema.Event) string {
	users, sum, numbers := map[string]bool{}, 0, []int{}
	for _, e := range events {
		users[e.User] = true
		if number, err := strconv.ParseFloat(groupsOf(e, metric.Field.Name)[0], 64); err == nil {
			numbers = append(numbers, int(number*100+0.5))
			sum += numbers[len(numbers)-1]
		}
	}
	switch slices.Sort(numbers); {
	case metric.Measure.Aggregate == query.Count:
		return strconv.Itoa(len(events))
	case metric.Measure.Aggregate == query.Distinct:
		return strconv.Itoa(len(users))
	case metric.Measure.Aggregate == query.Sum:
		return strconv.FormatFloat(float64(sum)/100, 'f', -1, 64)
	case len(numbers) == 0:
		return "none"
	}
	return strconv.FormatFloat(float64(numbers[(len(numbers)-1)/2]+numbers[len(numbers)/2])/200, 'f', -1, 64)
}

func (h *history) checkEarliest(t *testing.T, q question) string {
	onlyNew := h.random.IntN(2) == 0
	hasEvent, seen := map[string]bool{}, map[string]bool{}
	for _, e := range h.events {
		key := fmt.Sprint(e.User, q.period(e))
		hasEvent[key] = hasEvent[key] || q.inRange(e) && q.chooses(e)
	}
	var want []string
	for _, e := range h.events {
		if !q.isActivity(e) {
			continue
		}
		key := fmt.Sprint(e.User, q.period(e))
		if q.selects(e) && q.inRange(e) && !seen[key] && !seen[e.User] && hasEvent[key] && passes(e, q.onUsers) {
			want = append(want, q.lines(e, q.period(e), schema.Key(e.User))...)
		}
		if q.selects(e) {
			seen[key], seen[e.User] = true, onlyNew
		}
	}
	slices.Sort(want)
	sql := q.Earliest(q.selector)
	if onlyNew {
		sql = q.Newcomers(q.selector)
	}
	require.Equal(t, want, q.read(t, "period, user $by", sql), "only new: %v %s", onlyNew, q)
	return sql
}

func (h *history) checkTimelines(t *testing.T, q question) {
	want, got := map[uint64][]string{}, map[uint64][]string{}
	for _, e := range h.events {
		var marks uint32
		if q.selects(e) && q.isActivity(e) && passes(e, q.onUsers, q.onEvents) {
			marks |= 1
		}
		if e.Name == "c" {
			marks |= 2
		}
		if marks != 0 && q.inRange(e) {
			want[schema.Key(e.User)] = append(want[schema.Key(e.User)], q.lines(e, e.Time.UnixMilli(), marks)...)
		}
	}
	var visiting sync.Mutex
	asked := plan.Timelines{
		Marks: []*query.EventSelector{new(q.selector.Where(q.Filters...)), new(query.Events("c"))}, Needed: 3, Groups: q.NewGroups(),
	}
	require.NoError(t, q.Filtered(nil).Walk(t.Context(), asked, func(_ int, events []stream.Event[plan.Marked]) {
		visiting.Lock()
		defer visiting.Unlock()
		for _, e := range events {
			for _, group := range asked.Groups.Elements(e.Data.Group) {
				line := fmt.Sprint(e.Time, ",", e.Data.Marks&3)
				for _, text := range asked.Groups.Texts(group) {
					line += "," + text
				}
				got[e.User] = append(got[e.User], line)
			}
		}
	}), q)
	require.Equal(t, want, got, q)
}

func TestAPlanIsStaleOnceReplacedBuildsAreDeleted(t *testing.T) {
	project := storetest.Project(t, "UTC")
	storetest.Insert(t, project, schema.Event{Time: firstDay.Time(), User: "u", Name: "a"})
	p, err := plan.New(t.Context(), project, time.Now())
	require.NoError(t, err)
	assert.False(t, p.Stale())
	require.NoError(t, property.DeleteReplacedBuilds(t.Context(), project))
	assert.True(t, p.Stale(), "though it names no property")
}
