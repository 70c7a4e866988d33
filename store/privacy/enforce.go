// Package privacy makes stored data obey a project's rules: expiry, truncated addresses and erasure.
package privacy

import (
	"context"
	"fmt"
	"time"

	"footfall/calendar"
	"footfall/store"
	"footfall/store/derive"
	"footfall/store/property"
	"footfall/store/schema"
)

const privacyJob = "privacy"

// Derivation removes what has expired, and finishes an interrupted change of the rules. It comes before
// all others, because it runs and pauses them.
var Derivation = store.Derivation{Name: privacyJob, Every: time.Minute, FollowsClock: true, Run: enforceIfDue}

func otherDerivations(p *store.Project) store.Derivations {
	return p.Store.Derivations.After(privacyJob)
}

// SetRules changes the rules, and applies them to what is stored.
func SetRules(ctx context.Context, p *store.Project, keepDays int, truncateIPs bool) error {
	if err := (store.Privacy{KeepDays: keepDays}).Check(); err != nil {
		return err
	}
	return changePrivacy(ctx, p, func(ctx context.Context, _ *store.Writer) error {
		return p.Update(ctx, func(info *store.ProjectInfo) {
			info.Privacy.KeepDays, info.Privacy.TruncateIPs, info.Privacy.Pending = keepDays, truncateIPs, true
		})
	})
}

// changePrivacy makes a change between two batches, so that each is either filtered or cleaned up after.
func changePrivacy(ctx context.Context, p *store.Project, change func(context.Context, *store.Writer) error) error {
	return p.DB.Locked(ctx, privacyJob, func() error {
		if err := p.WritePausing(ctx, otherDerivations(p), change); err != nil {
			return err
		}
		return enforceIfDue(ctx, p)
	})
}

func enforceIfDue(ctx context.Context, p *store.Project) error {
	if err := p.Store.DropLeftovers(ctx); err != nil {
		return err
	}
	known, err := p.Store.Entry(ctx, p.Name)
	if err == nil && known.Database == p.Database && !known.Privacy.Pending && known.Privacy.KeepDays == 0 {
		return nil // as most projects are, every minute
	}
	info, err := p.Current(ctx)
	if err != nil {
		return err
	}
	rules := info.Privacy
	first := rules.FirstKept(p.Location)
	if !rules.Pending && first > 0 {
		if rules.Pending, err = hasExpired(ctx, p, first); err == nil && rules.Pending {
			err = p.Update(ctx, func(info *store.ProjectInfo) { info.Privacy.Pending = true })
		}
	}
	if err != nil || !rules.Pending {
		return err
	}
	if err := enforce(ctx, p, info, first); err != nil {
		return err
	}
	return p.Update(ctx, func(info *store.ProjectInfo) { info.Privacy.Pending = false })
}

// enforce can be repeated from any point. The derivations run before the purge, so that sums and orders
// follow the events as after any other removal.
func enforce(ctx context.Context, p *store.Project, info store.ProjectInfo, first calendar.Day) error {
	rules := info.Privacy
	err := p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		if rules.HasErasures {
			if err := removeErased(ctx, w); err != nil {
				return err
			}
		}
		return expire(ctx, w, info, first)
	})
	if err != nil {
		return err
	}
	if err := derive.Run(ctx, p, otherDerivations(p)...); err != nil {
		return err
	}
	return p.WritePausing(ctx, otherDerivations(p), func(ctx context.Context, w *store.Writer) error {
		return purge(ctx, w, rules)
	})
}

// purge takes out of the files what the rules forbid.
func purge(ctx context.Context, w *store.Writer, rules store.Privacy) error {
	defer w.DB.Purges.Writing()()
	if err := property.DeleteReplacedBuilds(ctx, w.Project); err != nil {
		return err
	}
	if rules.HasErasures {
		if err := purgeErased(ctx, w); err != nil {
			return err
		}
	}
	if rules.TruncateIPs {
		for _, table := range []string{"events", schema.HeldTable} {
			if err := w.DB.Rewrite(ctx, table, "UPDATE ip = "+store.TruncatedIPSQL,
				"ip != "+store.TruncatedIPSQL); err != nil {
				return err
			}
		}
	}
	if rules.HasErasures || rules.TruncateIPs {
		if err := redactRejects(ctx, w); err != nil {
			return err
		}
	}
	return w.DB.DropDeletedRows(ctx)
}

func storedBefore(p *store.Project, day calendar.Day) string {
	return fmt.Sprint("toUnixTimestamp(stored) < ", day.Start(p.Location).Unix())
}

func happenedBefore(p *store.Project, day calendar.Day) string {
	return fmt.Sprint("toUnixTimestamp64Milli(time) < ", day.Start(p.Location).UnixMilli())
}

func hasExpired(ctx context.Context, p *store.Project, first calendar.Day) (bool, error) {
	if found, err := p.DB.HasRows(ctx, "events", "day < "+first.SQL()); found || err != nil {
		return found, err
	}
	if found, err := p.DB.HasRows(ctx, schema.HeldTable, happenedBefore(p, first)); found || err != nil {
		return found, err
	}
	return p.DB.HasRows(ctx, "rejects", storedBefore(p, first))
}

// expire first notes the users and units as known, in a batch that no load has, so that no repair can make them new.
func expire(ctx context.Context, w *store.Writer, info store.ProjectInfo, first calendar.Day) error {
	if found, err := hasExpired(ctx, w.Project, first); err != nil || !found {
		return err
	}
	expired := "day < " + first.SQL()
	err := w.DB.ExecAll(ctx, `
		INSERT INTO known_users (user, batch) SELECT DISTINCT user, 0 FROM (
			SELECT user FROM user_days WHERE `+expired+`
			UNION ALL `+info.RememberedUnitsSQL(expired+" AND NOT passive")+`
		) WHERE user NOT IN (SELECT user FROM known_users WHERE batch = 0)`,
		"DELETE FROM rejects WHERE "+storedBefore(w.Project, first))
	if err != nil {
		return err
	}
	return w.Remove(ctx, store.Removal{Condition: expired, Held: happenedBefore(w.Project, first)})
}
