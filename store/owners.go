package store

import (
	"context"
	"slices"

	"github.com/ClickHouse/ch-go"
	"github.com/ClickHouse/ch-go/proto"
)

// OwnersSQL selects the present owner, as owner and owner_id, of each visitor who meets a condition
// and was ever linked.
func OwnersSQL(condition string) string {
	return "SELECT visitor, argMax(user, batch) AS owner, argMax(user_id, batch) AS owner_id FROM owners WHERE " +
		condition + " GROUP BY visitor"
}

type owner struct {
	key uint64
	id  string
}

// giveToOwners stores the new events of visitors who are linked already under the known user at once.
// All events of a visitor therefore lie with one owner, and move only when the owner changes.
func (w *Writer) giveToOwners(ctx context.Context, blocks []*Block) ([]*Block, error) {
	const recentVisitors = 1 << 12 // leaves out most repeats, which the engine would only have to hash
	var recent [recentVisitors]uint64
	var wanted proto.ColUInt64
	for _, block := range blocks {
		for row, visitor := range block.texts[anonymousField].all {
			if key := block.users[row]; len(visitor) > 0 && recent[key%recentVisitors] != key {
				wanted, recent[key%recentVisitors] = append(wanted, key), key
			}
		}
	}
	if len(wanted) == 0 {
		return blocks, nil
	}
	owners, err := w.ownersOf(ctx, wanted)
	if err != nil || len(owners) == 0 {
		return blocks, err
	}
	given := make([]*Block, len(blocks))
	for i, block := range blocks {
		given[i] = block.withOwners(owners)
	}
	return given, nil
}

func (w *Writer) ownersOf(ctx context.Context, visitors proto.ColUInt64) (map[uint64]owner, error) {
	owners := map[uint64]owner{}
	var found, keys proto.ColUInt64
	var ids proto.ColStr
	return owners, w.DB.Columnar(ctx, ch.Query{
		Body:          OwnersSQL("visitor IN wanted") + " HAVING owner != visitor",
		ExternalTable: "wanted",
		ExternalData:  []proto.InputColumn{{Name: "key", Data: visitors}},
		Result: proto.Results{{Name: "visitor", Data: &found}, {Name: "owner", Data: &keys},
			{Name: "owner_id", Data: &ids}},
		OnResult: func(context.Context, proto.Block) error {
			for row, visitor := range found {
				owners[visitor] = owner{keys[row], ids.Row(row)}
			}
			return nil
		},
	})
}

// withOwners returns a copy, so that a caller can try the same block again after an error.
func (b *Block) withOwners(owners map[uint64]owner) *Block {
	given := *b
	given.users, given.texts = slices.Clone(b.users), slices.Clone(b.texts)
	ownerIDs := make([]string, b.Len())
	for row, visitor := range b.texts[anonymousField].all {
		if len(visitor) == 0 {
			continue
		}
		if found, linked := owners[b.users[row]]; linked {
			given.users[row], ownerIDs[row] = found.key, found.id
		}
	}
	var ids textColumn
	for row, id := range b.texts[userField].all {
		if ownerIDs[row] != "" {
			ids.append(ownerIDs[row])
		} else {
			ids.appendBytes(id)
		}
	}
	given.texts[userField] = ids
	return &given
}
