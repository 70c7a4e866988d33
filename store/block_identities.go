package store

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"footfall/store/schema"
)

// Placeholders are what programs send when they have no id. Linking one would merge strangers.
var Placeholders = []string{
	"", "null", "nil", "undefined", "none", "nan", "0", "anonymous", "guest", "[object Object]",
	"00000000-0000-0000-0000-000000000000",
}

// IsPlaceholder reports whether an id stands for nobody in particular.
func IsPlaceholder(id string) bool {
	id = strings.TrimSpace(id)
	return slices.ContainsFunc(Placeholders, func(p string) bool { return len(p) == len(id) && strings.EqualFold(p, id) })
}

type linkEnds struct {
	visitor, user uint64
	kind          schema.LinkKind
}

type link struct {
	userID string
	at     int64
	seq    uint64
}

type trait struct {
	schema.Prop
	user uint64
	rank int64
	seq  uint64
}

// Identify records a row that is no event and makes nobody active. It says that e.Anonymous is e.User,
// or without e.Anonymous that e.User is a known user, and gives the user traits.
func (b *Block) Identify(e *schema.Event, traits []schema.Prop) {
	user, visitor := b.readIDs(e)
	if e.Anonymous == "" && visitor == "" && !IsPlaceholder(user) {
		b.link("", e)
	}
	b.SetTraits(e, traits)
}

// SetTraits gives properties to the user of an event, as of its time. An empty value removes one.
func (b *Block) SetTraits(e *schema.Event, traits []schema.Prop) {
	b.addTraits(e, traits, e.Time.UnixMilli())
}

// SetTraitsOnce is SetTraits for values of which the earliest counts, until SetTraits replaces it.
func (b *Block) SetTraitsOnce(e *schema.Event, traits []schema.Prop) {
	b.addTraits(e, traits, -e.Time.UnixMilli())
}

func (b *Block) addTraits(e *schema.Event, traits []schema.Prop, rank int64) {
	user, _ := idsOf(e)
	if IsPlaceholder(user) || e.RepeatsTraits && b.renewTraits(user, traits, rank, e.Seq) {
		return
	}
	for _, prop := range traits {
		b.traits = append(b.traits, trait{schema.Prop{Name: strings.Clone(prop.Name), Value: strings.Clone(prop.Value)},
			schema.Key(user), rank, e.Seq})
		b.textLength += len(prop.Name) + len(prop.Value) + 56
	}
}

// renewTraits reports whether the block has these very traits already, which it then gives the higher rank.
// Otherwise it notes that they come next. An export would else store each trait once for every event.
func (b *Block) renewTraits(user string, traits []schema.Prop, rank int64, seq uint64) bool {
	sum := xxh3.HashStringSeed(user, uint64(rank>>63))
	for _, prop := range traits {
		sum = xxh3.HashStringSeed(prop.Value, xxh3.HashStringSeed(prop.Name, sum))
	}
	first, seen := b.traitSets[sum]
	if !seen {
		if b.traitSets == nil {
			b.traitSets = map[uint64]int{}
		}
		b.traitSets[sum] = len(b.traits)
		return false
	}
	for i := range traits {
		if t := &b.traits[first+i]; rank >= t.rank {
			t.rank, t.seq = rank, seq
		}
	}
	return true
}

// idsOf returns the id that an event is stored under, and the same again as visitor if a link may
// later give the event to somebody else.
func idsOf(e *schema.Event) (user, visitor string) {
	switch {
	case e.Anonymous == "" || IsPlaceholder(e.Anonymous):
		return e.User, ""
	case e.User == e.Anonymous || IsPlaceholder(e.User):
		return e.Anonymous, e.Anonymous
	default:
		return e.User, ""
	}
}

// readIDs is idsOf, and records the link of an event that has both ids.
func (b *Block) readIDs(e *schema.Event) (user, visitor string) {
	user, visitor = idsOf(e)
	if visitor == "" && e.Anonymous != "" && !IsPlaceholder(e.Anonymous) {
		b.link(e.Anonymous, e)
	}
	return user, visitor
}

// link keeps only the earliest claim for each pair, since no later one can decide anything.
func (b *Block) link(visitor string, e *schema.Event) {
	ends, at := linkEnds{schema.Key(visitor), schema.Key(e.User), e.Link}, e.Time.UnixMilli()
	earlier, seen := b.links[ends]
	switch {
	case !seen:
		if b.links == nil {
			b.links = map[linkEnds]link{}
		}
		b.links[ends] = link{strings.Clone(e.User), at, e.Seq}
		b.textLength += len(e.User) + 64
	case at < earlier.at || at == earlier.at && e.Seq < earlier.seq:
		b.links[ends] = link{earlier.userID, at, e.Seq}
	}
}

func (w *Writer) sendIdentities(ctx context.Context, blocks []*Block, stored Stored) error {
	var links, traits [][]any
	for _, block := range blocks {
		for ends, l := range block.links {
			if !stored.Privacy.erased(ends.visitor) && !stored.Privacy.erased(ends.user) {
				links = append(links,
					[]any{ends.visitor, ends.user, l.userID, time.UnixMilli(l.at), l.seq, stored.Number, uint8(ends.kind)})
			}
		}
		for _, t := range block.traits {
			if !stored.Privacy.erased(t.user) {
				traits = append(traits, []any{t.Name, t.user, t.Value, t.rank, t.seq, stored.Number})
			}
		}
	}
	if err := w.DB.Insert(ctx, "links (visitor, user, user_id, time, seq, batch, kind)", links...); err != nil {
		return err
	}
	return w.DB.Insert(ctx, "traits (name, user, value, rank, seq, batch)", traits...)
}
