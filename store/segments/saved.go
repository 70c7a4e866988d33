package segments

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"

	"footfall/store"
	"footfall/store/catalog"
)

// Saved gives access to the segments of one project.
type Saved struct {
	project *store.Project
	records catalog.Records[Segment]
}

// Of returns a project's segments.
func Of(project *store.Project) Saved {
	return Saved{project, catalog.RecordsOf[Segment](project.Store.Catalog, "segment")}
}

func (s Saved) key(id uint64) string { return fmt.Sprint(s.project.Name, "/", id) }

// All lists the project's segments by name.
func (s Saved) All(ctx context.Context) (List, error) {
	all, err := s.records.List(ctx, s.project.Name+"/")
	slices.SortFunc(all, func(a, b Segment) int {
		return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	return all, err
}

// Create saves a rule or, without one, the given users. A name in use is ErrExists.
func (s Saved) Create(ctx context.Context, name string, rule *Rule, users []uint64) (Segment, error) {
	return s.CreateOf(ctx, name, rule, store.Members{Keys: users})
}

// CreateOf is Create for users, buyers or units.
func (s Saved) CreateOf(ctx context.Context, name string, rule *Rule, members store.Members) (Segment, error) {
	segment := Segment{
		ID: 1 + rand.Uint64N(1<<50), Created: time.Now(), Rule: rule, Buyers: members.Buyers, Unit: members.Unit,
	}
	users := members.Keys
	create := func(ctx context.Context, _ *store.Writer) error {
		return s.records.Locked(ctx, func() error {
			if err := s.giveName(ctx, &segment, name); err != nil {
				return err
			}
			// The members come first, so that no report ever sees a part of them.
			if err := s.insertMembers(ctx, segment.ID, users); err != nil {
				return err
			}
			return s.records.Put(ctx, s.key(segment.ID), segment)
		})
	}
	var err error
	if len(users) == 0 {
		err = create(ctx, nil)
	} else { // whoever copies the project's tables holds the write lock
		err = s.project.Write(ctx, create)
	}
	return segment, err
}

func (s Saved) insertMembers(ctx context.Context, segment uint64, users []uint64) error {
	if len(users) == 0 {
		return nil
	}
	input := proto.Input{
		{Name: "segment", Data: proto.ColUInt64(slices.Repeat([]uint64{segment}, len(users)))},
		{Name: "user", Data: proto.ColUInt64(users)},
	}
	return s.project.DB.Columnar(ctx, ch.Query{Body: input.Into("segment_members"), Input: input})
}

// Change renames a segment and, unless it is static, replaces its rule.
func (s Saved) Change(ctx context.Context, id uint64, name string, rule *Rule) error {
	return s.records.Update(ctx, s.key(id), func(segment *Segment) error {
		if segment.Rule != nil && rule != nil {
			segment.Rule = rule
		}
		return s.giveName(ctx, segment, name)
	})
}

func (s Saved) giveName(ctx context.Context, segment *Segment, name string) error {
	name = strings.Join(strings.Fields(name), " ")
	unfit := func(r rune) bool { return r == ',' || r == utf8.RuneError || unicode.IsControl(r) }
	if name == "" || utf8.RuneCountInString(name) > MaxNameLength || strings.ContainsFunc(name, unfit) {
		return ErrSegmentName
	}
	all, err := s.All(ctx)
	if err != nil {
		return err
	}
	if other := all.Named(name); other != nil && other.ID != segment.ID {
		if strings.EqualFold(other.Name, name) {
			return fmt.Errorf("segment %q %w", name, catalog.ErrExists)
		}
		other.Former = slices.DeleteFunc(other.Former, func(former string) bool {
			return strings.EqualFold(former, name)
		})
		if err := s.records.Put(ctx, s.key(other.ID), *other); err != nil {
			return err
		}
	}
	if segment.Name != "" && segment.Name != name && !slices.Contains(segment.Former, segment.Name) {
		segment.Former = append(segment.Former, segment.Name)
	}
	segment.Name = name
	return nil
}

// Delete removes a segment. Reports no longer leave it out.
func (s Saved) Delete(ctx context.Context, id uint64) error {
	if err := s.LeaveOut(ctx, id, false); err != nil {
		return err
	}
	if err := s.records.Locked(ctx, func() error { return s.records.Delete(ctx, s.key(id)) }); err != nil {
		return err
	}
	return s.project.DB.Alter(ctx, "segment_members",
		fmt.Sprint("ALTER TABLE segment_members DELETE WHERE segment = ", id))
}

// LeaveOut makes a segment the one that reports leave out by default, or ends that.
func (s Saved) LeaveOut(ctx context.Context, id uint64, out bool) error {
	return s.project.Store.UpdateProject(ctx, s.project.Name, func(info *store.ProjectInfo) error {
		if out {
			if _, err := s.records.Get(ctx, s.key(id)); err != nil {
				return err
			}
			info.LeftOut = id
		} else if info.LeftOut == id {
			info.LeftOut = 0
		}
		s.project.LeftOut = info.LeftOut
		return nil
	})
}
