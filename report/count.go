package report

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"footfall/calendar"
	"footfall/query"
	"footfall/query/plan"
	"footfall/store"
)

// People declares which of a report's numbers count users, and finds those users with the report's own plan.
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
		switch name, operator, value, _ := query.SplitFilter(key); operator {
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
	return r.People.Counts[column] != "" && values.Get(CountBy.Name) != query.Sessions.Name &&
		(r.People.Applies == nil || r.People.Applies(values, newCount(column, keys)))
}

// FindPeople returns the users, buyers or units behind a number, each once.
func (q *Query) FindPeople(ctx context.Context, column string, keys []string) (store.Members, error) {
	r := q.report
	if !r.CountsPeople(q.values, column, keys) {
		return store.Members{}, query.Invalid("count", "%q is not a count of users in %s, which may have: %s",
			column, r.Name, strings.Join(slices.Sorted(maps.Keys(r.People.Counts)), ", "))
	}
	c := newCount(column, keys)
	users, err := q.findOnSides(ctx, c)
	if err != nil && c.err == nil {
		return store.Members{}, err
	}
	for name := range c.keys {
		if !c.read[name] {
			c.fail("%s has no key column %q", r.Name, name)
		}
	}
	slices.Sort(users)
	return store.Members{Keys: slices.Compact(users), Buyers: c.Buyers, Unit: q.Plan.Unit.Name}, c.err
}

func (c *Count) fail(format string, args ...any) {
	if c.err == nil {
		c.err = query.Invalid("at", format, args...)
	}
}

// Key returns a key's value, which is nil for a null.
func (c *Count) Key(name string) (value *string, given bool) {
	value, given = c.keys[name]
	c.read[name] = true
	return value, given
}

// Text returns a key's value, which is empty for a null.
func (c *Count) Text(name string) (string, bool) {
	value, given := c.Key(name)
	if value == nil {
		return "", given
	}
	return *value, true
}

// Number returns a key that the count cannot do without.
func (c *Count) Number(name string, least, most int) (number int) {
	text, _ := c.Text(name)
	if _, err := fmt.Sscan(text, &number); err != nil || number < least || number > most {
		c.fail("needs %s, from %d to %d", name, least, most)
		return least
	}
	return number
}

// Is gives the condition that an expression has the value of a key.
func (c *Count) Is(p *plan.Plan, name, expression string) string {
	if value, given := c.Text(name); given {
		return plan.TextSQL(expression) + " = " + p.Bind(value)
	}
	return "1"
}

// Within returns the plan narrowed to the period that a key names.
func (c *Count) Within(p *plan.Plan, name string) *plan.Plan {
	text, given := c.Text(name)
	if !given {
		return p
	}
	day, err := calendar.ParseDay(text)
	if err != nil || !slices.Contains(p.Periods(), day) {
		c.fail("%s: %q begins no period of the range", name, text)
		return p
	}
	return p.Days(day, p.Shift(day, 1)-1)
}

// ByKey names the column of a field of the breakdown, as Columns does.
func (c *Count) ByKey(field query.Field) string {
	if _, renamed := c.keys["by_"+field.Name]; renamed {
		return "by_" + field.Name
	}
	return field.Name
}

// InGroup is the condition, on the breakdown's aliases, for the count's row.
func (c *Count) InGroup(p *plan.Plan) string {
	sql := "1"
	for i, field := range p.By {
		sql += " AND " + c.Is(p, c.ByKey(field), plan.Alias(i))
	}
	return sql
}

// GroupTest is InGroup for a report that streams its input into Go.
func (c *Count) GroupTest(groups *plan.Groups) func(group uint32) bool {
	wanted, known := map[int]string{}, map[uint32]bool{}
	for i, field := range groups.Fields {
		if value, given := c.Text(c.ByKey(field)); given {
			wanted[i] = value
		}
	}
	isWanted := func(element uint32) bool {
		for i, value := range wanted {
			if ColumnOf(groups.Fields[i]).Format(groups.Cells(element)[i]) != value {
				return false
			}
		}
		return true
	}
	return func(group uint32) bool {
		if _, seen := known[group]; !seen {
			known[group] = slices.ContainsFunc(groups.Elements(group), isWanted)
		}
		return known[group]
	}
}

// UsersOf reads the users of those rows, with the breakdown's aliases, that are in the count's group and meet a
// condition.
func (c *Count) UsersOf(ctx context.Context, p *plan.Plan, rows, condition string) ([]uint64, error) {
	return p.Keys(ctx, "SELECT DISTINCT user FROM ("+rows+") WHERE user != 0 AND "+c.InGroup(p)+" AND "+condition)
}
