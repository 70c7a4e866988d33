package store

import (
	"context"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"footfall/calendar"
)

// PrivacyFilter keeps out of a batch what the project's privacy rules forbid.
type PrivacyFilter struct {
	firstKept   calendar.Day
	truncateIPs bool
	// project says which units to remember. Only writers set it.
	project ProjectInfo
	// erasures holds the roles in which each key is erased.
	erasures map[uint64]roles
}

type roles uint8

const (
	userRole roles = 1 << iota
	accountRole
	buyerRole
)

var rolesOf = map[ErasureKind]roles{
	ErasedPerson: userRole | accountRole, ErasedUser: userRole, ErasedAccount: accountRole, ErasedBuyer: buyerRole,
}

// PrivacyFilter reads the rules that hold now.
func (w *Writer) PrivacyFilter(ctx context.Context) (*PrivacyFilter, error) {
	filter, err := w.FilterFor(ctx, w.current.Privacy)
	filter.project = w.current
	return filter, err
}

// FilterFor is Writer.PrivacyFilter for readers, which give the rules themselves.
func (p *Project) FilterFor(ctx context.Context, rules Privacy) (*PrivacyFilter, error) {
	s := &PrivacyFilter{firstKept: rules.FirstKept(p.Location), truncateIPs: rules.TruncateIPs}
	if !rules.HasErasures {
		return s, nil
	}
	erasures, err := readErasures(ctx, p.DB, "erased", "kind != 'order'")
	s.erasures = map[uint64]roles{}
	for kind, keys := range erasures {
		for _, key := range keys {
			s.erasures[key] |= rolesOf[kind]
		}
	}
	return s, err
}

func (s *PrivacyFilter) erased(user uint64) bool { return s.erasures[user]&userRole != 0 }

// Forbids reports whether an event with these keys, of which either may be 0, is of somebody erased.
func (s *PrivacyFilter) Forbids(user, account uint64) bool {
	role := s.erasures[account]
	return s.erased(user) || role&accountRole != 0 || role&buyerRole != 0 && user == 0
}

// Apply returns the blocks that still hold events, without changing those it is given. It counts the
// events that it left out, and lists the users and units whose activity has expired.
func (s *PrivacyFilter) Apply(blocks []*Block) (kept []*Block, withheld int, earlier []uint64) {
	expired := map[uint64]bool{}
	for _, block := range blocks {
		if drop := s.forbidden(block, expired); slices.Contains(drop, true) {
			block = block.without(drop)
			withheld += len(drop) - block.Len()
		}
		if s.truncateIPs {
			block = block.withTruncatedIPs()
		}
		if block.Len() > 0 {
			kept = append(kept, block)
		}
	}
	delete(expired, 0)
	return kept, withheld, slices.Collect(maps.Keys(expired))
}

func (s *PrivacyFilter) forbidden(b *Block, expired map[uint64]bool) []bool {
	if s.firstKept == 0 && len(s.erasures) == 0 {
		return nil
	}
	drop, wasActive := make([]bool, b.Len()), make([]bool, b.Len())
	for row, account := range b.texts[accountField].all {
		drop[row] = len(account) > 0 && s.Forbids(b.users[row], xxh3.Hash(account))
	}
	for row, user := range b.users {
		drop[row] = drop[row] || s.erased(user)
		if !drop[row] && calendar.Day(b.days[row]) < s.firstKept {
			if drop[row] = true; !b.passive[row] {
				expired[user], wasActive[row] = true, true
			}
		}
	}
	if slices.Contains(wasActive, true) {
		s.project.noteUnits(b, wasActive, expired)
	}
	return drop
}

func (b *Block) withTruncatedIPs() *Block {
	var ips textColumn
	for _, ip := range b.texts[ipField].all {
		ips.append(truncateIP(string(ip)))
	}
	truncated := *b
	truncated.texts = slices.Clone(b.texts)
	truncated.texts[ipField] = ips
	return &truncated
}
