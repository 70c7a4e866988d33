package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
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
	Buyers BuyerIDs `json:"buyers,omitempty"`
}

// Rule chooses users anew each time that it is used.
type Rule struct {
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
	// Days end on the latest day with data. 0 is all time.
	Days    int      `json:"days,omitempty"`
	Filters []string `json:"filters,omitempty"`
}

// Segments are those of one project.
type Segments []Segment

// Named finds a segment by its name, or else by a former one, in any letter case.
func (all Segments) Named(name string) *Segment {
	matches := func(other string) bool { return strings.EqualFold(other, name) }
	if found := all.find(func(s Segment) bool { return matches(s.Name) }); found != nil {
		return found
	}
	return all.find(func(s Segment) bool { return slices.ContainsFunc(s.Former, matches) })
}

// WithID returns a segment, or nil.
func (all Segments) WithID(id uint64) *Segment {
	return all.find(func(s Segment) bool { return s.ID == id })
}

func (all Segments) find(is func(Segment) bool) *Segment {
	if i := slices.IndexFunc(all, is); i >= 0 {
		return &all[i]
	}
	return nil
}

func (p *Project) segments() Records[Segment] { return RecordsOf[Segment](p.Store, "segment") }

func (p *Project) segmentKey(id uint64) string { return fmt.Sprint(p.Name, "/", id) }

// Segments lists the project's segments by name.
func (p *Project) Segments(ctx context.Context) (Segments, error) {
	all, err := p.segments().List(ctx, p.Name+"/")
	slices.SortFunc(all, func(a, b Segment) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return all, err
}

// CreateSegment saves a rule or, without one, the given users. A name in use is ErrExists.
func (p *Project) CreateSegment(ctx context.Context, name string, rule *Rule, users []uint64) (Segment, error) {
	return p.CreateSegmentOf(ctx, name, rule, Members{Keys: users})
}

// CreateSegmentOf is CreateSegment for users or buyers.
func (p *Project) CreateSegmentOf(ctx context.Context, name string, rule *Rule, members Members) (Segment, error) {
	segment, users := Segment{ID: 1 + rand.Uint64N(1<<50), Created: time.Now(), Rule: rule, Buyers: members.Buyers}, members.Keys
	create := func(ctx context.Context, _ *Writer) error {
		return p.segments().Locked(ctx, func() error {
			if err := p.giveName(ctx, &segment, name); err != nil {
				return err
			}
			// The members come first, so that no report ever sees a part of them.
			if err := p.insertMembers(ctx, segment.ID, users); err != nil {
				return err
			}
			return p.segments().Put(ctx, p.segmentKey(segment.ID), segment)
		})
	}
	var err error
	if len(users) == 0 {
		err = create(ctx, nil)
	} else { // whoever copies the project's tables holds the write lock
		err = p.Write(ctx, create)
	}
	return segment, err
}

func (p *Project) insertMembers(ctx context.Context, segment uint64, users []uint64) error {
	if len(users) == 0 {
		return nil
	}
	input := proto.Input{
		{Name: "segment", Data: proto.ColUInt64(slices.Repeat([]uint64{segment}, len(users)))},
		{Name: "user", Data: proto.ColUInt64(users)},
	}
	return p.DB.Columnar(ctx, ch.Query{Body: input.Into("segment_members"), Input: input})
}

// ChangeSegment renames a segment and, unless it is static, replaces its rule.
func (p *Project) ChangeSegment(ctx context.Context, id uint64, name string, rule *Rule) error {
	return p.segments().Update(ctx, p.segmentKey(id), func(segment *Segment) error {
		if segment.Rule != nil && rule != nil {
			segment.Rule = rule
		}
		return p.giveName(ctx, segment, name)
	})
}

func (p *Project) giveName(ctx context.Context, segment *Segment, name string) error {
	name = strings.Join(strings.Fields(name), " ")
	unfit := func(r rune) bool { return r == ',' || r == utf8.RuneError || unicode.IsControl(r) }
	if name == "" || utf8.RuneCountInString(name) > MaxNameLength || strings.ContainsFunc(name, unfit) {
		return ErrSegmentName
	}
	all, err := p.Segments(ctx)
	if err != nil {
		return err
	}
	if other := all.Named(name); other != nil && other.ID != segment.ID {
		if strings.EqualFold(other.Name, name) {
			return fmt.Errorf("segment %q %w", name, ErrExists)
		}
		other.Former = slices.DeleteFunc(other.Former, func(former string) bool { return strings.EqualFold(former, name) })
		if err := p.segments().Put(ctx, p.segmentKey(other.ID), *other); err != nil {
			return err
		}
	}
	if segment.Name != "" && segment.Name != name && !slices.Contains(segment.Former, segment.Name) {
		segment.Former = append(segment.Former, segment.Name)
	}
	segment.Name = name
	return nil
}

// DeleteSegment removes a segment. Reports no longer leave it out.
func (p *Project) DeleteSegment(ctx context.Context, id uint64) error {
	if err := p.LeaveOut(ctx, id, false); err != nil {
		return err
	}
	if err := p.segments().Locked(ctx, func() error { return p.segments().Delete(ctx, p.segmentKey(id)) }); err != nil {
		return err
	}
	return p.DB.Exec(ctx, fmt.Sprint("ALTER TABLE segment_members DELETE WHERE segment = ", id))
}

// LeaveOut makes a segment the one that reports leave out by default, or ends that.
func (p *Project) LeaveOut(ctx context.Context, id uint64, out bool) error {
	return p.Store.projects().Update(ctx, p.Name, func(info *ProjectInfo) error {
		if out {
			if _, err := p.segments().Get(ctx, p.segmentKey(id)); err != nil {
				return err
			}
			info.LeftOut = id
		} else if info.LeftOut == id {
			info.LeftOut = 0
		}
		p.LeftOut = info.LeftOut
		return nil
	})
}

// MembersSQL selects the users of a static segment.
func (s Segment) MembersSQL() string {
	if s.Buyers != "" {
		return s.Buyers.UsersSQL(s.KeysSQL())
	}
	return WithOwnersSQL(s.KeysSQL())
}

// KeysSQL selects a static segment's members as they were saved.
func (s Segment) KeysSQL() string {
	return fmt.Sprint("SELECT user FROM segment_members WHERE segment = ", s.ID)
}

// WithOwnersSQL adds, to a selection of user keys, the known users that visitors among them were linked to.
func WithOwnersSQL(users string) string {
	return users + " UNION ALL SELECT owner FROM (" + ownersSQL("visitor IN ("+users+")") + ")"
}
