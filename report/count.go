package report

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/calendar"
	"footfall/store"
)

// People declares which of a report's numbers count users, and finds those users with the report's own SQL.
type People struct {
	// Counts gives the English name of each such number, by its column.
	Counts map[string]string
	// Applies, if set, says whether the number counts users under some parameters and in some row.
	Applies func(url.Values, *Count) bool
	// Find may list a user twice.
	Find func(context.Context, *Query, *Count) ([]uint64, error)
}

// Count names one number of a report, by its column and the keys of its row. A key that is left out narrows nothing.
type Count struct {
	Column string
	// Buyers is set by a Find that returns the keys of buyers.
	Buyers store.BuyerIDs
	// keys holds nil for a null.
	keys map[string]*string
	read map[string]bool
	err  error
}

// KeyFilter writes one key of a row, as the parameter at of the people report takes it.
func KeyFilter(column Column, cell any) string {
	if cell == nil {
		return column.Name + ":unset"
	}
	return column.Name + ":eq:" + column.Format(cell)
}

// KeysOf lists what a row is about.
func (t *Table) KeysOf(row []any) (keys []string) {
	for i, column := range t.Columns {
		if column.Key {
			keys = append(keys, KeyFilter(column, row[i]))
		}
	}
	return keys
}

func newCount(column string, keys []string) *Count {
	c := &Count{Column: column, keys: map[string]*string{}, read: map[string]bool{}}
	for _, key := range keys {
		switch name, operator, value, _ := SplitFilter(key); operator {
		case "eq":
			c.keys[name] = &value
		case "unset":
			c.keys[name] = nil
		default:
			c.fail("%q is not column:eq:value or column:unset", key)
		}
	}
	return c
}

// CountsPeople reports whether a number of the report, under some parameters, is a count of users that can be opened.
func (r *Report) CountsPeople(values url.Values, column string, keys []string) bool {
	return r.People.Counts[column] != "" && (r.People.Applies == nil || r.People.Applies(values, newCount(column, keys)))
}

// findPeople returns the users or buyers behind a number, each once.
func (q *Query) findPeople(ctx context.Context, column string, keys []string) (store.Members, error) {
	r := q.report
	if !r.CountsPeople(q.values, column, keys) {
		return store.Members{}, Invalid("count", "%q is not a count of users in %s, which may have: %s",
			column, r.Name, strings.Join(slices.Sorted(maps.Keys(r.People.Counts)), ", "))
	}
	c := newCount(column, keys)
	users, err := r.People.Find(ctx, q, c)
	if err != nil && c.err == nil {
		return store.Members{}, err
	}
	for name := range c.keys {
		if !c.read[name] {
			c.fail("%s has no key column %q", r.Name, name)
		}
	}
	slices.Sort(users)
	return store.Members{Keys: slices.Compact(users), Buyers: c.Buyers}, c.err
}

func (c *Count) fail(format string, args ...any) {
	if c.err == nil {
		c.err = Invalid("at", format, args...)
	}
}

// key returns a key's value, which is nil for a null.
func (c *Count) key(name string) (value *string, given bool) {
	value, given = c.keys[name]
	c.read[name] = true
	return value, given
}

// text returns a key's value, which is empty for a null.
func (c *Count) text(name string) (string, bool) {
	value, given := c.key(name)
	if value == nil {
		return "", given
	}
	return *value, true
}

// number returns a key that the count cannot do without.
func (c *Count) number(name string, least, most int) (number int) {
	text, _ := c.text(name)
	if _, err := fmt.Sscan(text, &number); err != nil || number < least || number > most {
		c.fail("needs %s, from %d to %d", name, least, most)
		return least
	}
	return number
}

// is gives the condition that an expression has the value of a key.
func (c *Count) is(q *Query, name, expression string) string {
	if value, given := c.text(name); given {
		return "ifNull(toString(" + expression + "), '') = " + q.Bind(value)
	}
	return "1"
}

// within returns the query narrowed to the period that a key names.
func (c *Count) within(q *Query, name string) *Query {
	text, given := c.text(name)
	if !given {
		return q
	}
	day, err := calendar.ParseDay(text)
	if err != nil || !slices.Contains(q.Periods(), day) {
		c.fail("%s: %q begins no period of the range", name, text)
		return q
	}
	return q.With(func(period *Query) { period.From, period.To = day, q.Shift(day, 1)-1 })
}

// byKey names the column of a field of the breakdown, as Query.Columns does.
func (c *Count) byKey(field Field) string {
	if _, renamed := c.keys["by_"+field.Name]; renamed {
		return "by_" + field.Name
	}
	return field.Name
}

// inGroup is the condition, on the breakdown's aliases, for the count's row.
func (c *Count) inGroup(q *Query) string {
	sql := "1"
	for i, field := range q.By {
		sql += " AND " + c.is(q, c.byKey(field), fmt.Sprint("by", i))
	}
	return sql
}

// groupTest is inGroup for a report that streams its input into Go.
func (c *Count) groupTest(groups *Groups) func(group uint32) bool {
	wanted, known := map[int]string{}, map[uint32]bool{}
	for i, field := range groups.fields {
		if value, given := c.text(c.byKey(field)); given {
			wanted[i] = value
		}
	}
	return func(group uint32) bool {
		matches, seen := known[group]
		if !seen {
			matches = true
			for i, value := range wanted {
				matches = matches && groups.fields[i].Column().Format(groups.Cells(group)[i]) == value
			}
			known[group] = matches
		}
		return matches
	}
}

// usersOf reads the users of those rows, with the breakdown's aliases, that are in the count's group and meet a condition.
func (c *Count) usersOf(ctx context.Context, q *Query, rows, condition string) ([]uint64, error) {
	return q.selectUsers(ctx, "SELECT DISTINCT user FROM ("+rows+") WHERE user != 0 AND "+c.inGroup(q)+" AND "+condition)
}

func (q *Query) selectUsers(ctx context.Context, sql string) (users []uint64, err error) {
	var block proto.ColUInt64
	err = q.Columnar(ctx, ch.Query{Body: sql, Result: proto.Results{{Data: &block}}, OnResult: func(context.Context, proto.Block) error {
		users = append(users, block...)
		return nil
	}})
	return users, err
}
