// Package segments keeps saved groups of users: rules, and fixed lists of members.
package segments

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/store"
)

// MaxNameLength bounds the name of a segment or an event, in letters.
const MaxNameLength = 80

// ErrSegmentName says that a name could not stand in a filter, where commas separate values.
var ErrSegmentName = errors.New("a segment's name has 1 to 80 letters and no comma")

// Segment is a saved group of users.
type Segment struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
	// Former names still find the segment, so that renaming breaks no link and no saved report.
	Former  []string  `json:"former,omitempty"`
	Created time.Time `json:"created"`
	// Rule is nil for a static segment, whose members are stored.
	Rule *Rule `json:"rule,omitempty"`
	// Buyers is set if those members are buyers, not users.
	Buyers store.BuyerIDs `json:"buyers,omitempty"`
	// Unit names the field of which they are values, if they are neither.
	Unit string `json:"unit,omitempty"`
}

// UnitField names the field whose values are the members. It is empty for users and buyers.
func (s Segment) UnitField() string {
	if s.Rule != nil {
		return s.Rule.Unit
	}
	return s.Unit
}

// Rule chooses users anew each time that it is used.
type Rule struct {
	// Unit names a field whose values the rule chooses in place of users.
	Unit string `json:"unit,omitempty"`
	// Any lets one condition suffice.
	Any     bool     `json:"any,omitempty"`
	Actions []Action `json:"actions,omitempty"`
	// Traits are filters on user properties, or on the dimensions of a user's first event.
	Traits []string `json:"traits,omitempty"`
}

// Action is the condition that a user did an event at least so many times, or that they did not.
type Action struct {
	Not bool `json:"not,omitempty"`
	// Event is empty for any event.
	Event string `json:"event,omitempty"`
	Times int    `json:"times"`
	// Metric, if set, names a saved metric that the user's own events must bring to AtLeast, in place of those two.
	Metric  string  `json:"metric,omitempty"`
	AtLeast float64 `json:"at_least,omitempty"`
	// Days end on the latest day with data. 0 is all time.
	Days    int      `json:"days,omitempty"`
	Filters []string `json:"filters,omitempty"`
}

// List holds the segments of one project.
type List []Segment

// Named finds a segment by its name, or else by a former one, in any letter case.
func (all List) Named(name string) *Segment {
	matches := func(other string) bool { return strings.EqualFold(other, name) }
	if found := all.find(func(s Segment) bool { return matches(s.Name) }); found != nil {
		return found
	}
	return all.find(func(s Segment) bool { return slices.ContainsFunc(s.Former, matches) })
}

// FreeName shortens a name to fit, and numbers it if it is taken.
func (all List) FreeName(name string) string {
	letters, number := []rune(strings.Join(strings.Fields(name), " ")), ""
	for next := 2; ; next++ {
		free := strings.TrimSpace(string(letters[:min(len(letters), MaxNameLength-len(number))])) + number
		if all.Named(free) == nil {
			return free
		}
		number = fmt.Sprintf(" (%d)", next)
	}
}

// WithID returns a segment, or nil.
func (all List) WithID(id uint64) *Segment {
	return all.find(func(s Segment) bool { return s.ID == id })
}

func (all List) find(is func(Segment) bool) *Segment {
	if i := slices.IndexFunc(all, is); i >= 0 {
		return &all[i]
	}
	return nil
}

// MembersSQL selects the users of a static segment.
func (s Segment) MembersSQL() string {
	if s.Buyers != "" {
		return s.Buyers.UsersSQL(s.KeysSQL())
	}
	if s.Unit != "" {
		return s.KeysSQL()
	}
	return WithOwnersSQL(s.KeysSQL())
}

// KeysSQL selects a static segment's members as they were saved.
func (s Segment) KeysSQL() string {
	return fmt.Sprint("SELECT user FROM segment_members WHERE segment = ", s.ID)
}

// WithOwnersSQL adds, to a selection of user keys, the known users that visitors among them were linked to.
func WithOwnersSQL(users string) string {
	return users + " UNION ALL SELECT owner FROM (" + store.OwnersSQL("visitor IN ("+users+")") + ")"
}
