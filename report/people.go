package report

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2/ext"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/segments"
)

func init() {
	Register(Report{
		Name: "people", Title: "People", Group: Users, Position: 80,
		Summary: "Everyone, or exactly the people behind one number of another report.",
		Params: []Param{
			{Name: "of", Label: "Report", Kind: TextParam, Help: "The report that shows the number. Without it, everyone is listed."},
			{Name: "query", Label: "Its parameters", Kind: TextParam, Help: "That report's parameters, as a query string."},
			{Name: "count", Label: "Column", Kind: TextParam, Help: "The column that holds the number."},
			{Name: "at", Label: "Row", Kind: TextParam, Repeated: true, Help: "A key column of the number's row, as column:eq:value, or column:unset for a null."},
			{Name: "until", Label: "Until", Kind: TextParam, Help: "For a number of a comparison that was cut off, its meta.until."},
			{Name: "q", Label: "Search", Kind: TextParam, Help: "Text that a person's id, account or one of their properties must contain."},
			FilterBy,
		},
		Run: people,
	})
}

// PeopleTotal is the key, in the people report's Meta.Extra, of the number of people on all pages.
const PeopleTotal = "total"

// FindPeople returns the keys of everyone whom a request to the people report lists.
func FindPeople(ctx context.Context, request Request) (found store.Members, err error) {
	finder := *Find("people")
	finder.Run = func(ctx context.Context, q *Query) (_ *Table, err error) {
		found, err = choosePeople(ctx, q)
		return &Table{paged: true}, err
	}
	_, err = finder.Answer(ctx, request)
	return found, err
}

func choosePeople(ctx context.Context, q *Query) (chosen store.Members, err error) {
	switch {
	case q.Given("of"):
		chosen, err = countedPeople(ctx, q)
	case slices.ContainsFunc([]string{"query", "count", "at", "until"}, q.Given):
		err = Invalid("of", "is needed with query, count and at")
	default:
		if chosen, err = q.savedBuyers(ctx); err == nil && chosen.Buyers == "" {
			chosen.Keys, err = matchingPeople(ctx, q)
			return chosen, err
		}
	}
	if err != nil || len(q.Filters) == 0 && !q.Given("q") {
		return chosen, err
	}
	if chosen.Buyers != "" {
		chosen.Keys, err = matchingBuyers(ctx, q, chosen)
		return chosen, err
	}
	matching, err := matchingPeople(ctx, q)
	slices.Sort(matching)
	chosen.Keys = slices.DeleteFunc(chosen.Keys, func(user uint64) bool {
		_, matches := slices.BinarySearch(matching, user)
		return !matches
	})
	return chosen, err
}

// countedPeople leaves it to the other report's parameters whether a segment is left out.
func countedPeople(ctx context.Context, q *Query) (nobody store.Members, _ error) {
	source := Find(q.Text("of"))
	if source == nil || source.People.Find == nil {
		return nobody, Invalid("of", "%q is no report that counts users", q.Text("of"))
	}
	values, err := url.ParseQuery(q.Text("query"))
	if err != nil {
		return nobody, Invalid("query", "%v", err)
	}
	asked, err := source.NewQuery(ctx, Request{Project: q.Project, Values: values, Now: q.Now})
	if invalid, ok := errors.AsType[*ParamError](err); ok {
		return nobody, Invalid("query", "%s: %v", invalid.Param, invalid.Problem)
	} else if err != nil {
		return nobody, err
	}
	if q.Given("until") {
		if asked.cutoff, err = time.Parse(time.RFC3339, q.Text("until")); err != nil {
			return nobody, Invalid("until", "%q is not a time like 2025-06-14T12:00:00Z", q.Text("until"))
		}
		asked.cutoff = asked.cutoff.In(q.Project.Location)
	}
	if q.leftOut != "" {
		q.Filters, q.memberships = q.Filters[:len(q.Filters)-1], q.memberships[:len(q.memberships)-1]
	}
	q.leftOut, q.Span, q.cutoff = asked.leftOut, asked.Span, asked.cutoff
	return asked.findPeople(ctx, q.Text("count"), q.List("at"))
}

func matchingPeople(ctx context.Context, q *Query) ([]uint64, error) {
	sql := usersPassing(q.Filters)
	if q.Given("q") {
		sql += " AND " + AmongUsers(q.usersFound())
	}
	return q.selectUsers(ctx, sql)
}

// usersPassing applies filters on dimensions to a user's first event, and the others to any of their events.
func usersPassing(filters []Filter) string {
	onDimensions, onEvents := SplitFilters(filters)
	sql := "SELECT user FROM first_events FINAL WHERE " + AllOf(onDimensions)
	if onEvents != nil {
		sql += " AND " + AmongUsers("SELECT user FROM events WHERE "+AllOf(onEvents))
	}
	return sql
}

// usersFound selects the users whom the search finds.
func (q *Query) usersFound() string {
	return "SELECT user FROM events WHERE " + q.holdsTyped("user_id") + " OR " + q.holdsTyped("account") +
		" UNION ALL " + segments.WithOwnersSQL("SELECT user FROM traits WHERE "+q.holdsTyped("value"))
}

func (q *Query) holdsTyped(column string) string {
	return "positionCaseInsensitiveUTF8(" + column + ", " + q.Bind(strings.TrimSpace(q.Text("q"))) + ") > 0"
}

// peopleOrders are the sorts that the views can answer, so that only one page of people need be read from events.
var peopleOrders = map[string]string{
	"": "last_day DESC", "last_day": "last_day", "-last_day": "last_day DESC", "active_days": "active_days", "-active_days": "active_days DESC",
	"first_time": "time", "-first_time": "time DESC",
}

const chosenPeople = `
	SELECT user, day, time, last_day, active_days FROM first_events AS firsts FINAL JOIN (
		SELECT user, toDate(max(word * 64 + arrayMax(bitPositionsToArray(bits)))) AS last_day, sum(bitCount(bits)) AS active_days
		FROM day_masks FINAL WHERE user IN chosen GROUP BY user
	) AS activity USING user WHERE user IN chosen`

func people(ctx context.Context, q *Query) (*Table, error) {
	chosen, err := choosePeople(ctx, q)
	if err != nil {
		return nil, err
	}
	var table *Table
	if chosen.Buyers != "" {
		table, err = listBuyers(ctx, q, chosen)
	} else {
		table, err = listPeople(ctx, q, chosen.Keys)
	}
	if err == nil {
		table.Meta.Extra = map[string]any{PeopleTotal: int64(len(chosen.Keys))}
	}
	return table, err
}

func listPeople(ctx context.Context, q *Query, users []uint64) (*Table, error) {
	const order = "last_day DESC, active_days DESC, user"
	if first, early := peopleOrders[q.Text("sort")]; early && len(users) > q.Int("offset")+q.Int("limit") {
		sql := fmt.Sprintf("SELECT groupArray(user) FROM (%s ORDER BY %s, %s LIMIT %d)", chosenPeople, first, order, q.Int("offset")+q.Int("limit")+1)
		if err := q.Project.DB.Scan(withChosen(ctx, users), sql, nil, &users); err != nil {
			return nil, err
		}
	}
	columns, fields := withFields([]Column{
		userColumn,
		{Name: "first_time", Label: "First seen", Type: Time, Help: "The time of the user's first event ever."},
		{Name: "last_day", Label: "Last seen", Type: Date},
		{Name: "active_days", Label: "Active days", Type: Integer, Help: "Days with an event, over all time."},
	}, func(f Field) bool { return f.Dimension })
	return q.SelectPage(withChosen(ctx, users), columns, q.SQL(`
		SELECT user_id, time, last_day, active_days $fields, user FROM ($chosen) AS listed JOIN (
			SELECT user, user_id $fields FROM events
			WHERE user IN chosen AND (day, user, precedence) IN (SELECT day, user, precedence FROM first_events FINAL WHERE user IN chosen)
			LIMIT 1 BY user
		) AS named USING user`, Parts{"fields": fields, "chosen": chosenPeople}), order)
}

// withChosen sends users along with each query, as the table chosen.
func withChosen(ctx context.Context, users []uint64) context.Context {
	table, _ := ext.NewTable("chosen", ext.Column("key", "UInt64")) // neither call can fail for this type
	_, _ = table.Block().Columns[0].Append(users)
	return clickhouse.WithExternalTable(ctx, table)
}
