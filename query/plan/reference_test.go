package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/identity"
	"footfall/store/schema"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var firstDay = calendar.DayOf(storetest.At("2025-03-01 00:00:00"))

// history is the naive reference. Its events are in order.
type history struct {
	project *store.Project
	random  *rand.Rand
	events  []schema.Event
}

// newHistory has properties in columns of every kind and in the overflow, and equal times. Since it was built,
// one day has got more events and some visitors have signed in. With an even seed its sessions have ids.
func newHistory(t *testing.T, seed uint64) *history {
	h := &history{project: storetest.Project(t, "UTC"), random: rand.New(rand.NewPCG(seed, 0))}
	for seq := range 2500 {
		e := h.randomEvent(seq + 1)
		if seed%2 == 0 {
			e.Session = sessionOf(e)
		}
		h.events = append(h.events, e)
	}
	h.identify(t)
	var built, late []schema.Event
	signIns := h.project.NewBlock()
	for _, e := range h.events {
		if strings.HasSuffix(e.User, "7") && e.Seq%3 > 0 {
			e.Anonymous = fmt.Sprint(e.User, "-device-", e.Seq%3)
			signIns.Identify(&e, nil)
			e.User = ""
		}
		if calendar.DayOf(e.Time) == firstDay+2 && e.Seq%2 == 0 {
			late = append(late, e)
		} else {
			built = append(built, e)
		}
	}
	storetest.Insert(t, h.project, built...)
	storetest.Write(t, h.project, late...)
	h.insert(t, signIns)
	require.NoError(t, derive.Run(t.Context(), h.project, identity.Derivation, identity.TraitsDerivation))
	slices.SortStableFunc(h.events, func(a, b schema.Event) int { return a.Time.Compare(b.Time) })
	return h
}

// sessionOf counts on the events' hours lying far apart.
func sessionOf(e schema.Event) string {
	return fmt.Sprint(e.User, calendar.DayOf(e.Time), e.Time.Hour())
}

const (
	users   = 120
	passive = "$exposure"
)

func seatsOf(user string) string { return []string{"", "5", "5.0", "20"}[user[len(user)-1]%4] }

func (h *history) identify(t *testing.T) {
	block := h.project.NewBlock()
	for n := range users {
		user := fmt.Sprint("u", n)
		block.Identify(&schema.Event{Time: firstDay.Time(), User: user}, []schema.Prop{{Name: "seats", Value: seatsOf(user)}})
	}
	h.insert(t, block)
}

func (h *history) insert(t *testing.T, block *store.Block) {
	require.NoError(t, h.project.Write(t.Context(), func(ctx context.Context, w *store.Writer) error {
		_, err := w.Insert(ctx, store.Batch{Blocks: []*store.Block{block}})
		return err
	}))
}

func (h *history) pick(values ...string) string { return values[h.random.IntN(len(values))] }

func (h *history) randomEvent(seq int) schema.Event {
	user := h.random.IntN(users)
	day := firstDay + calendar.Day(user/40+h.random.IntN(4))
	e := schema.Event{
		Time: day.Time().Add(time.Duration(9+2*h.random.IntN(3)) * time.Hour).Add(time.Duration(h.random.IntN(3)) * time.Minute),
		Seq:  uint64(seq), User: fmt.Sprint("u", user), Name: h.pick("a", "a", "b", "c", "a", "b", "c", passive),
		OS: h.pick("ios", "android"), Page: h.pick("/", "/x"), Referrer: h.pick("", "ad"),
	}
	visit := schema.Key(sessionOf(e))
	if h.random.IntN(600) == 0 { // steady properties change now and then
		visit++
	}
	if user%2 == 0 { // where a dimension changes, every event is an opening one
		e.OS = []string{"ios", "android"}[visit/7%2]
	}
	for _, prop := range []schema.Prop{
		{Name: "theme", Value: []string{"light", "dark", ""}[visit%3]},
		{Name: "width", Value: []string{"360", "360.0", "720", ""}[visit%4]},
		{Name: "plan", Value: h.pick("free", "pro", "")},
		{Name: "mixed", Value: h.pick("1", "1.0", "2.50", "1e1", "n/a", "")},
		{Name: "units", Value: h.pick("1", "2", "10", "")},
		{Name: "price", Value: fmt.Sprintf("%d.%d", h.random.IntN(900), 1+h.random.IntN(9))},
		{Name: "tags", Value: h.pick(`["x","y"]`, `["y"]`, "z", "[]", "")},
		{Name: "note", Value: fmt.Sprint("note ", h.random.IntN(2000))},
		{Name: "coupon", Value: map[bool]string{true: fmt.Sprint("c", seq%3)}[e.Name == "b" || seq%50 == 2]},
		{Name: "size", Value: map[bool]string{true: fmt.Sprint(seq % 3)}[e.Name == "c"]},
		{Name: "rare", Value: map[bool]string{true: h.pick("3", "3.0", "4")}[h.random.IntN(40) == 0]},
	} {
		if prop.Value != "" {
			e.Props = append(e.Props, prop)
		}
	}
	return e
}

// groupsOf gives an event's groups in a breakdown by a field.
func groupsOf(e schema.Event, field string) []string {
	text := map[string]string{"os": e.OS, "event": e.Name, "page": e.Page, "referrer": e.Referrer, "user.seats": seatsOf(e.User)}[field]
	for _, prop := range e.Props {
		if "prop."+prop.Name == field {
			text = prop.Value
		}
	}
	var list []string
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		text = fmt.Sprint(number)
	} else if json.Unmarshal([]byte(text), &list) == nil && len(list) > 0 {
		return list
	}
	return []string{strings.TrimPrefix(text, "[]")}
}

type condition struct {
	text   string
	passes func(schema.Event) bool
}

func where(text string, negated bool, test func(group string) bool) condition {
	field, _, _ := strings.Cut(text, ":")
	return condition{text, func(e schema.Event) bool { return slices.ContainsFunc(groupsOf(e, field), test) != negated }}
}

func among(values ...string) func(string) bool {
	return func(group string) bool { return slices.Contains(values, group) }
}

func within(least, most float64) func(string) bool {
	return func(group string) bool {
		number, err := strconv.ParseFloat(group, 64)
		return err == nil && least <= number && number <= most
	}
}

// conditions begins with three on dimensions.
var conditions = []condition{
	where("os:eq:ios", false, among("ios")), where("user.seats:eq:5", false, among("5")),
	where("user.seats:not_in:,20", true, among("", "20")),
	where("event:in:a,c", false, among("a", "c")),
	where("page:ne:/", true, among("/")), where("referrer:set", false, among("ad")),
	where("prop.plan:eq:pro", false, among("pro")), where("prop.plan:unset", false, among("")),
	where("prop.mixed:in:1.00,n/a", false, among("1", "n/a")), where("prop.mixed:gte:2.5", false, within(2.5, 99)),
	where("prop.mixed:ne:10", true, among("10")), where("prop.units:between:2,1e1", false, within(2, 10)),
	where("prop.units:not_in:1,2", true, among("1", "2")), where("prop.price:lte:450.5", false, within(0, 450.5)),
	where("prop.tags:eq:y", false, among("y")), where("prop.tags:not_contains:X", true, among("x")),
	where("prop.note:starts_with:NOTE 1", false, func(note string) bool { return strings.HasPrefix(note, "note 1") }),
	where("prop.rare:eq:3", false, among("3")), where("prop.coupon:eq:c2", false, among("c2")),
	where("prop.size:lt:2", false, within(0, 1)), where("prop.size:ne:1", true, among("1")),
	where("prop.size:in:,1", false, among("", "1")),
	where("prop.theme:eq:dark", false, among("dark")), where("prop.theme:ne:light", true, among("light")),
	where("prop.width:lt:500", false, within(0, 499)), where("prop.width:unset", false, among("")),
}

// question is a plan, with what the reference needs to answer it.
type question struct {
	*plan.Plan
	selector          query.EventSelector
	by                []string
	onUsers, onEvents []condition
}

func (h *history) field(t *testing.T, p *plan.Plan, name string) query.Field {
	field, err := p.Field(t.Context(), plan.EventFields, name)
	require.NoError(t, err)
	return field
}

func (h *history) randomQuestion(t *testing.T) (q question) {
	p, err := plan.New(t.Context(), h.project, storetest.At("2025-04-01 00:00:00"))
	require.NoError(t, err)
	p.From, p.To, p.Interval = firstDay+1, firstDay+4, query.Interval(h.pick("day", "day", "none"))
	if h.random.IntN(8) == 0 {
		p.Until = p.To.Time().Add(11*time.Hour + time.Minute)
	}
	if name := h.pick("", "", "", "a", "b", passive); name != "" {
		q.selector = query.Events(name)
	}
	for range h.random.IntN(3) {
		first, second := conditions[h.random.IntN(len(conditions))], conditions[3+h.random.IntN(len(conditions)-3)]
		filters, err := p.ParseFilters(t.Context(), plan.EventFields, []string{first.text, second.text})
		require.NoError(t, err)
		switch {
		case h.random.IntN(5) == 0:
			p.Filters = p.Filters.WithAnyOf(filters)
			q.onEvents = append(q.onEvents, condition{first.text + " or " + second.text,
				func(e schema.Event) bool { return first.passes(e) || second.passes(e) }})
		case filters[0].Field.Dimension:
			p.Filters, q.onUsers = p.Filters.With(filters[0]), append(q.onUsers, first)
		default:
			p.Filters, q.onEvents = p.Filters.With(filters[0]), append(q.onEvents, first)
		}
	}
	for range h.random.IntN(3) {
		name := h.pick("os", "user.seats", "event", "page", "referrer",
			"prop.plan", "prop.mixed", "prop.units", "prop.tags", "prop.rare", "prop.theme", "prop.width")
		if !slices.Contains(q.by, name) {
			q.by, p.By = append(q.by, name), append(p.By, h.field(t, p, name))
		}
	}
	q.Plan = p
	return q
}

func (q question) String() string {
	text := fmt.Sprint(q.selector.Names, " by ", q.by, " per ", q.Interval, " until ", q.Until)
	for _, c := range slices.Concat(q.onUsers, q.onEvents) {
		text += " where " + c.text
	}
	return text
}

func passes(e schema.Event, all ...[]condition) bool {
	return !slices.ContainsFunc(slices.Concat(all...), func(c condition) bool { return !c.passes(e) })
}

func (q question) inRange(e schema.Event) bool {
	return !e.Time.Before(q.From.Start(q.Now.Location())) && e.Time.Before(q.End())
}

func (q question) selects(e schema.Event) bool {
	return len(q.selector.Names) == 0 || q.selector.Names[0] == e.Name
}

// isActivity is false for a passive event that the question does not name.
func (q question) isActivity(e schema.Event) bool {
	return e.Name != passive || slices.Contains(q.selector.Names, passive)
}

// chooses reports whether an event makes its user or its session pass the filters on events.
func (q question) chooses(e schema.Event) bool {
	return len(q.onEvents) == 0 ||
		passes(e, q.onEvents) && (e.Name != passive || slices.ContainsFunc(q.onEvents, condition.asksForProperty))
}

func (c condition) asksForProperty() bool {
	return slices.ContainsFunc(strings.Split(c.text, " or "), func(text string) bool {
		field, name, _, _ := query.SplitFilter(text)
		operator, _ := query.FindOperator(name)
		return strings.HasPrefix(field, "prop.") && !operator.Negated
	})
}

func (q question) period(e schema.Event) calendar.Day { return q.Shift(calendar.DayOf(e.Time), 0) }

// lines gives a line for each group of an event, after some other cells.
func (q question) lines(e schema.Event, cells ...any) []string {
	lines := []string{strings.ReplaceAll(strings.TrimSpace(fmt.Sprintln(cells...)), " ", ",")}
	for _, field := range q.by {
		var longer []string
		for _, line := range lines {
			for _, group := range groupsOf(e, field) {
				longer = append(longer, line+","+group)
			}
		}
		lines = longer
	}
	return lines
}

// read gives the lines of some columns of SQL, in order.
func (q question) read(t *testing.T, columns, sql string) (lines []string) {
	t.Helper()
	sql = q.SQL("SELECT concatWithSeparator(',', $columns) FROM ($sql)", plan.Parts{"columns": q.SQL(columns, nil), "sql": sql})
	require.NoError(t, q.Each(t.Context(), sql, func(row clickhouse.Row) error {
		lines = append(lines, "")
		return row.Scan(&lines[len(lines)-1])
	}), q)
	slices.Sort(lines)
	return lines
}
