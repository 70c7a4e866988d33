package store

import (
	"context"
	"fmt"
	"time"

	"footfall/store/catalog"
	"footfall/store/clickhouse"
)

// ErasureKind says in which role an id is erased, since a user's id may equal a stranger's account.
type ErasureKind string

// The kinds, as the table erased names them.
const (
	// ErasedPerson is the id in any role.
	ErasedPerson ErasureKind = "person"
	// ErasedUser is the id of a user or a visitor.
	ErasedUser ErasureKind = "device"
	// ErasedAccount is the id of an account, on whoever's rows it stands.
	ErasedAccount ErasureKind = "account"
	// ErasedBuyer is the id of an account, but only on rows that name no user.
	ErasedBuyer ErasureKind = "buyer"
	// ErasedOrder is the id of an order in the business tables.
	ErasedOrder ErasureKind = "order"
	// ErasedValue is a value that only somebody erased had, in a field that a lookup table joins on.
	ErasedValue ErasureKind = "value"
)

// Erasures are the hashes of erased ids.
type Erasures map[ErasureKind][]uint64

// readErasures takes the name of the table, which may lie in another database.
func readErasures(ctx context.Context, db *clickhouse.Database, table, condition string) (Erasures, error) {
	erasures := Erasures{}
	sql := "SELECT toString(kind), groupUniqArray(key) FROM " + table + " WHERE " + condition + " GROUP BY kind"
	return erasures, db.Each(ctx, sql, nil, func(row clickhouse.Row) error {
		var kind string
		var keys []uint64
		err := row.Scan(&kind, &keys)
		erasures[ErasureKind(kind)] = keys
		return err
	})
}

// InsertInto records the erasures in a project's database.
func (e Erasures) InsertInto(ctx context.Context, db *clickhouse.Database) error {
	var rows [][]any
	for kind, keys := range e {
		for _, key := range keys {
			rows = append(rows, []any{string(kind), key})
		}
	}
	return db.Insert(ctx, "erased (kind, key)", rows...)
}

// NoteErasure makes writers heed the table erased, and the next derivations apply it.
func (info *ProjectInfo) NoteErasure() { info.Privacy.HasErasures, info.Privacy.Pending = true, true }

// pastErasures outlive a project that is deleted or replaced, since its backups still hold those people.
type pastErasures struct {
	Project  string    `json:"project"`
	Database string    `json:"database"`
	Dropped  time.Time `json:"dropped"`
	Erasures Erasures  `json:"erasures"`
}

func pastErasuresIn(db *clickhouse.Database) catalog.Records[pastErasures] {
	return catalog.RecordsOf[pastErasures](db, "past-erasures")
}

// keepErasures notes in a catalogue the erasures of a project that is about to be dropped.
func (s *Store) keepErasures(ctx context.Context, info ProjectInfo, in *clickhouse.Database) error {
	if !info.Privacy.HasErasures {
		return nil
	}
	erasures, err := readErasures(ctx, s.Catalog, info.Database+".erased", "1")
	if err != nil {
		return fmt.Errorf("reading who was erased from project %s: %w", info.Name, err)
	}
	return pastErasuresIn(in).Put(ctx, info.Database, pastErasures{info.Name, info.Database, time.Now(), erasures})
}

// carryErasures gives restored projects the erasures of their namesakes. One that was dropped before the backup
// was made is another project, whose ids mean other people.
func (s *Store) carryErasures(ctx context.Context, replaced []ProjectInfo, images []Image, made time.Time) error {
	restored := images[0].DB
	past, err := pastErasuresIn(s.Catalog).List(ctx, "")
	if err != nil {
		return err
	}
	for _, record := range past {
		if err := pastErasuresIn(restored).Put(ctx, record.Database, record); err != nil {
			return err
		}
	}
	for _, info := range replaced {
		if err := s.keepErasures(ctx, info, restored); err != nil {
			return err
		}
	}
	if past, err = pastErasuresIn(restored).List(ctx, ""); err != nil {
		return err
	}
	for _, record := range past {
		if err := record.applyTo(ctx, images, made); err != nil {
			return err
		}
	}
	return nil
}

func (past pastErasures) applyTo(ctx context.Context, images []Image, made time.Time) error {
	for _, image := range images[1:] {
		if image.Project != past.Project || past.Dropped.Before(made) {
			continue
		}
		if err := past.Erasures.InsertInto(ctx, image.DB); err != nil {
			return err
		}
		return projectsIn(images[0].DB).Update(ctx, image.Project, func(info *ProjectInfo) error {
			info.NoteErasure()
			return nil
		})
	}
	return nil
}
