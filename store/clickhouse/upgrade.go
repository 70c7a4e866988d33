package clickhouse

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
)

// ErrNoRoomToUpgrade says that an upgrade was not begun, because it might fill a disk.
var ErrNoRoomToUpgrade = errors.New("there is too little disk space to upgrade, and nothing has been changed")

// lastOfFormat1 is the last migration before properties had columns.
const lastOfFormat1 = 9

// beginUpgrade notes, before a database of an earlier version is migrated, that its derivations must follow.
func (db *Database) beginUpgrade(ctx context.Context) error {
	version, err := db.Version(ctx)
	if errorCode(err) == codeUnknownTable || err == nil && version < lastOfFormat1 { // it is only being created
		return nil
	}
	if err == nil && version == lastOfFormat1 {
		err = db.Everywhere(func(holder *Database) error { return holder.checkRoom(ctx) })
	}
	if err != nil {
		return err
	}
	return os.WriteFile(db.upgradeMark(), nil, 0o600)
}

// roomFactor asks for twice the size of events: once for the rewritten files, which lie beside the old ones
// for a while, and once for events_by_name.
var roomFactor = 2

func (db *Database) checkRoom(ctx context.Context) error {
	var needed, free uint64
	err := db.Scan(ctx, `
		SELECT toUInt64(sum(bytes_on_disk) * ?), assumeNotNull((SELECT sum(free_space) FROM system.disks))
		FROM system.parts WHERE database = currentDatabase() AND table = 'events' AND active`,
		[]any{roomFactor}, &needed, &free)
	if IsDenied(err) { // a full disk only interrupts the upgrade, so this is no reason to refuse
		return nil
	}
	if err == nil && free < needed {
		return fmt.Errorf("%w: it needs %d MB, and %d MB are free", ErrNoRoomToUpgrade, needed/1e6+1, free/1e6)
	}
	return err
}

func (db *Database) upgradeMark() string { return db.server.lockPath(db.name + ".upgrade") }

// FinishUpgrade runs work if the database has been migrated from an earlier version, and work has not succeeded
// since. It does not wait for somebody else who is at it, because reports are right throughout.
func (db *Database) FinishUpgrade(work func() error) error {
	mark := flock.New(db.upgradeMark(), flock.SetFlag(os.O_RDONLY))
	defer mark.Close()
	if free, err := mark.TryLock(); errors.Is(err, os.ErrNotExist) || err == nil && !free {
		return nil
	} else if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return os.RemoveAll(mark.Path())
}
