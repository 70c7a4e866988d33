package store

import (
	"bytes"
	"slices"

	"github.com/ClickHouse/ch-go/proto"
)

// shadows spares the views most of a batch. An event is shadowed, and can change no view, if an earlier
// one of the same batch has its user, local hour, platform and version. Missing a shadow costs only
// time, so a user's slot simply remembers the last event that was not shadowed.
type shadows [1 << 14]struct {
	user              uint64
	time              int64
	day               proto.Date
	hour              uint8
	platform, version []byte
}

var (
	platformField = slices.IndexFunc(textFields, func(f Field) bool { return f.Column == "platform" })
	versionField  = slices.IndexFunc(textFields, func(f Field) bool { return f.Column == "version" })
)

func (s *shadows) mark(b *Block) proto.ColBool {
	shadowed := make(proto.ColBool, b.Len())
	platforms, versions := b.texts[platformField].wire, b.texts[versionField].wire
	for row, user := range b.users {
		platform, version := nextText(&platforms), nextText(&versions)
		slot := &s[user%uint64(len(s))]
		shadowed[row] = slot.user == user && slot.time < b.times[row] && slot.day == b.days[row] && slot.hour == b.hours[row] &&
			bytes.Equal(slot.platform, platform) && bytes.Equal(slot.version, version)
		if !shadowed[row] {
			slot.user, slot.time, slot.day, slot.hour, slot.platform, slot.version = user, b.times[row], b.days[row], b.hours[row], platform, version
		}
	}
	return shadowed
}
