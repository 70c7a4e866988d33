package identity

import (
	"cmp"
	"context"
	"slices"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

const aliasEndsSQL = "(SELECT arrayJoin([visitor, user]) FROM links WHERE kind != 0)"

// people says which ids are one person, by leading from each to the one that stands for them all.
type people struct {
	// parent has every id whose owner is decided here. One that stands for a person is its own parent.
	parent map[uint64]uint64
	known  map[uint64]bool
	ids    map[uint64]string
	// merged lists the known users who have become somebody else.
	merged []uint64
}

func (p *people) find(id uint64) uint64 {
	p.parent[id] = cmp.Or(p.parent[id], id)
	for p.parent[id] != id {
		p.parent[id] = p.parent[p.parent[id]]
		id = p.parent[id]
	}
	return id
}

// join leaves two known users apart, unless it is a merge.
func (p *people) join(visitor, user uint64, kind schema.LinkKind) {
	from, to := p.find(visitor), p.find(user)
	switch {
	case from == to:
	case !p.known[from]:
		p.parent[from] = to
	case kind == schema.Merge:
		p.parent[from], p.known[to], p.merged = to, true, append(p.merged, from)
	case !p.known[to]:
		p.parent[to] = from
	}
}

// readSignIns gives the visitors that a subquery lists to the users as whom they signed in.
func (p *people) readSignIns(ctx context.Context, db *clickhouse.Database, visitors string) error {
	return db.Each(ctx, dueOwnersSQL("visitor IN "+visitors, "user IN "+visitors), nil, func(row clickhouse.Row) error {
		var visitor, user uint64
		var id string
		err := row.Scan(&visitor, &user, &id)
		p.parent[visitor], p.known[user], p.ids[user] = p.find(user), true, id
		return err
	})
}

// readAliases applies aliases and merges in the order of their times, after all sign-ins.
func readAliases(ctx context.Context, db *clickhouse.Database) (*people, error) {
	p := &people{parent: map[uint64]uint64{}, known: map[uint64]bool{}, ids: map[uint64]string{}}
	if err := p.readSignIns(ctx, db, aliasEndsSQL); err != nil {
		return nil, err
	}
	err := db.Each(ctx, "SELECT DISTINCT user, user_id FROM links WHERE kind = 0 AND user IN "+aliasEndsSQL, nil,
		func(row clickhouse.Row) error {
			var user uint64
			var id string
			err := row.Scan(&user, &id)
			p.known[user], p.ids[user] = true, id
			return err
		})
	if err != nil {
		return nil, err
	}
	return p, db.Each(ctx, `
		SELECT visitor, user, user_id, kind FROM links WHERE kind != 0 AND visitor != 0
		ORDER BY time, seq, visitor, user, kind`, nil, func(row clickhouse.Row) error {
		var visitor, user uint64
		var id string
		var kind uint8
		err := row.Scan(&visitor, &user, &id, &kind)
		p.ids[user] = id
		p.join(visitor, user, schema.LinkKind(kind))
		return err
	})
}

// withAliases corrects the moves that sign-ins call for, wherever an alias or a merge has a say.
func withAliases(ctx context.Context, db *clickhouse.Database, moves []store.Move) ([]store.Move, error) {
	p, err := readAliases(ctx, db)
	if err != nil {
		return nil, err
	}
	affected := "visitor IN " + aliasEndsSQL
	if len(p.merged) > 0 {
		merged := clickhouse.NumberList(p.merged)
		theirVisitors := "(SELECT visitor FROM links WHERE kind = 0 AND user IN " + merged + " AND NOT " + affected + ")"
		if err := p.readSignIns(ctx, db, theirVisitors); err != nil {
			return nil, err
		}
		affected += " OR visitor IN " + merged + " OR visitor IN " + theirVisitors
	}
	present := map[uint64]uint64{}
	err = db.Each(ctx, "SELECT visitor, owner FROM ("+store.OwnersSQL(affected)+")", nil, func(row clickhouse.Row) error {
		var visitor, owner uint64
		err := row.Scan(&visitor, &owner)
		present[visitor] = owner
		return err
	})
	// A move back from an owner that was not asked for here is that of a user whom no alias touches any more.
	moves = slices.DeleteFunc(moves, func(m store.Move) bool {
		_, asked := present[m.Visitor]
		return p.parent[m.Visitor] != 0 && (asked || m.From == m.Visitor)
	})
	for id := range p.parent {
		move := store.Move{Visitor: id, From: cmp.Or(present[id], id), To: p.find(id)}
		if move.To != id {
			move.ToID = p.ids[move.To]
		}
		if move.From != move.To {
			moves = append(moves, move)
		}
	}
	return moves, err
}
