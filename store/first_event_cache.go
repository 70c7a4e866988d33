package store

import "github.com/ClickHouse/ch-go/proto"

// firstEventCache spares the views most of a batch. An event is shadowed, and can change no view, if an earlier
// one of the same batch has its user and day. Missing a shadow costs only time, so a user's slot simply
// remembers the last event that was neither shadowed nor passive.
type firstEventCache [1 << 14]struct {
	user uint64
	time int64
	day  proto.Date
}

func (s *firstEventCache) mark(b *Block) proto.ColBool {
	shadowed := make(proto.ColBool, b.Len())
	for row, user := range b.users {
		slot := &s[user%uint64(len(s))]
		shadowed[row] = slot.user == user && slot.time < b.times[row] && slot.day == b.days[row]
		if !shadowed[row] && !b.passive[row] {
			slot.user, slot.time, slot.day = user, b.times[row], b.days[row]
		}
	}
	return shadowed
}
