package store

import (
	"context"
	"fmt"
	"time"
)

// MaxKeepDays is a hundred years.
const MaxKeepDays = 36500

// ErrKeepDays says that a period of keeping is out of range.
var ErrKeepDays = fmt.Errorf("events are kept for 1 to %d days, or with 0 for ever", MaxKeepDays)

// Privacy says what a project must not hold.
type Privacy struct {
	// KeepDays is how many whole days before today keep their events. 0 is all.
	KeepDays    int  `json:"keep_days,omitempty"`
	TruncateIPs bool `json:"truncate_ips,omitempty"`
	// HasErasures spares all other projects the look at the table erased.
	HasErasures bool `json:"has_erasures,omitempty"`
	// Pending is set from before a rule changes until the stored data obeys it.
	Pending bool `json:"pending,omitempty"`
}

// Check refuses a period of keeping that is out of range.
func (rules Privacy) Check() error {
	if rules.KeepDays < 0 || rules.KeepDays > MaxKeepDays {
		return ErrKeepDays
	}
	return nil
}

// FirstKept is the earliest day whose events have not expired.
func (rules Privacy) FirstKept(location *time.Location) Day {
	if rules.KeepDays <= 0 {
		return 0
	}
	return max(0, DayOf(time.Now().In(location))-Day(rules.KeepDays))
}

const privacyJob = "privacy"

func init() {
	RegisterDerivation(Derivation{Name: privacyJob, Stage: 0, Every: time.Minute, Run: keepPrivate})
}

// afterPrivacy lists the other derivations, which whoever holds the first one's lock may run or pause.
func afterPrivacy() []Derivation { return derivations[1:] }

// SetPrivacy changes the rules, and applies them to what is stored.
func (p *Project) SetPrivacy(ctx context.Context, keepDays int, truncateIPs bool) error {
	if err := (Privacy{KeepDays: keepDays}).Check(); err != nil {
		return err
	}
	return p.changePrivacy(ctx, func(ctx context.Context, _ *Writer) error {
		return p.update(ctx, func(info *ProjectInfo) {
			info.Privacy.KeepDays, info.Privacy.TruncateIPs, info.Privacy.Pending = keepDays, truncateIPs, true
		})
	})
}

// changePrivacy makes a change between two batches, so that each is either screened or cleaned up after.
func (p *Project) changePrivacy(ctx context.Context, change func(context.Context, *Writer) error) error {
	return p.Store.Locked(ctx, p.DB.name+"."+privacyJob, func() error {
		if err := p.freeze(ctx, afterPrivacy(), change); err != nil {
			return err
		}
		return keepPrivate(ctx, p)
	})
}

// keepPrivate removes what has expired, and finishes whatever was interrupted.
func keepPrivate(ctx context.Context, p *Project) error {
	if err := p.Store.dropLeftovers(ctx); err != nil {
		return err
	}
	info, err := p.Current(ctx)
	if err != nil {
		return err
	}
	rules := info.Privacy
	first := rules.FirstKept(p.Location)
	if !rules.Pending && first > 0 {
		if rules.Pending, err = p.hasExpired(ctx, first); err == nil && rules.Pending {
			err = p.update(ctx, func(info *ProjectInfo) { info.Privacy.Pending = true })
		}
	}
	if err != nil || !rules.Pending {
		return err
	}
	if err := p.enforce(ctx, rules, first); err != nil {
		return err
	}
	return p.update(ctx, func(info *ProjectInfo) { info.Privacy.Pending = false })
}

// enforce can be repeated from any point. The derivations run before the purge, so that sums and orders
// follow the events as after any other removal.
func (p *Project) enforce(ctx context.Context, rules Privacy, first Day) error {
	err := p.Write(ctx, func(ctx context.Context, w *Writer) error {
		if rules.HasErasures {
			if err := w.removeErased(ctx); err != nil {
				return err
			}
		}
		return w.expire(ctx, first)
	})
	if err != nil {
		return err
	}
	if err := p.deriveAll(ctx, afterPrivacy()); err != nil {
		return err
	}
	return p.freeze(ctx, afterPrivacy(), func(ctx context.Context, w *Writer) error { return w.purge(ctx, rules) })
}

// purge takes out of the files what the rules forbid.
func (w *Writer) purge(ctx context.Context, rules Privacy) error {
	if rules.HasErasures {
		if err := w.purgeErased(ctx); err != nil {
			return err
		}
	}
	if rules.TruncateIPs {
		if err := w.DB.rewrite(ctx, "events", "UPDATE ip = "+truncatedIPSQL, "ip != "+truncatedIPSQL); err != nil {
			return err
		}
	}
	if err := w.redactRejects(ctx); err != nil {
		return err
	}
	return w.DB.dropDeletedRows(ctx)
}

func (p *Project) storedBefore(day Day) string {
	return fmt.Sprint("toUnixTimestamp(stored) < ", day.Start(p.Location).Unix())
}

func (p *Project) hasExpired(ctx context.Context, first Day) (bool, error) {
	if found, err := p.DB.hasRows(ctx, "events", "day < "+first.SQL()); found || err != nil {
		return found, err
	}
	return p.DB.hasRows(ctx, "rejects", p.storedBefore(first))
}

// expire first notes the users as known, in a batch that no load has, so that no repair can make them new.
func (w *Writer) expire(ctx context.Context, first Day) error {
	if found, err := w.hasExpired(ctx, first); err != nil || !found {
		return err
	}
	expired := "day < " + first.SQL()
	err := w.DB.execAll(ctx, `
		INSERT INTO known_users (user, batch) SELECT DISTINCT user, 0 FROM user_days
		WHERE `+expired+` AND user NOT IN (SELECT user FROM known_users WHERE batch = 0)`,
		"DELETE FROM rejects WHERE "+w.storedBefore(first))
	if err != nil {
		return err
	}
	return w.Remove(ctx, Removal{Condition: expired})
}
