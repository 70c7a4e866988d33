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
	// users holds every erased key, and says whether it is a person's, which also counts as an account.
	users map[uint64]bool
}

// PrivacyFilter reads the rules that hold now.
func (w *Writer) PrivacyFilter(ctx context.Context) (*PrivacyFilter, error) {
	rules := w.current.Privacy
	s := &PrivacyFilter{firstKept: rules.FirstKept(w.Location), truncateIPs: rules.TruncateIPs}
	if !rules.HasErasures {
		return s, nil
	}
	err := w.DB.Scan(ctx, `
		SELECT mapFromArrays(groupArray(key), groupArray(person))
		FROM (SELECT key, toBool(max(kind = 'person')) AS person FROM erased WHERE kind != 'order' GROUP BY key)`, nil,
		&s.users)
	return s, err
}

func (s *PrivacyFilter) erased(user uint64) bool {
	_, found := s.users[user]
	return found
}

// Apply returns the blocks that still hold events, without changing those it is given. It counts the
// events that it left out, and lists the users of the expired ones.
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
	if s.firstKept == 0 && len(s.users) == 0 {
		return nil
	}
	drop := make([]bool, b.Len())
	for row, account := range b.texts[accountField].all {
		drop[row] = len(account) > 0 && s.users[xxh3.Hash(account)]
	}
	for row, user := range b.users {
		drop[row] = drop[row] || s.erased(user)
		if !drop[row] && calendar.Day(b.days[row]) < s.firstKept {
			drop[row], expired[user] = true, true
		}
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
