package identity

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
)

// quietTime is how long user properties must go unchanged to be copied while serving.
const quietTime = time.Minute

// TraitsDerivation keeps each user's latest properties in a table, since working them out takes longer than most
// reports.
var TraitsDerivation = store.Derivation{
	Name: "traits", Every: 30 * time.Second, Upgrades: true,
	Run:     func(ctx context.Context, p *store.Project) error { return copyTraits(ctx, p, 0) },
	RunLive: func(ctx context.Context, p *store.Project) error { return copyTraits(ctx, p, quietTime) },
}

// traitsState identifies the rows of traits and owners, and those that user_traits was made from.
type traitsState struct {
	now, copied uint64
	// latest is the newest batch among them, whose number is its time.
	latest uint64
}

func readTraitsState(ctx context.Context, p *store.Project) (s traitsState, err error) {
	err = p.DB.Scan(ctx, `
		SELECT if(sum(given) = 0, 0, cityHash64(sum(given), sum(linked), max(latest))), max(copied), max(latest) FROM (
			SELECT count() AS given, 0 AS linked, max(batch) AS latest, 0 AS copied FROM traits
			UNION ALL SELECT 0, count(), max(batch), 0 FROM owners
			UNION ALL (SELECT 0, 0, 0, state FROM user_traits LIMIT 1))`, nil, &s.now, &s.copied, &s.latest)
	return s, err
}

// TraitsTable names the quickest table that has user, name and value of every user property as it is now.
func TraitsTable(ctx context.Context, p *store.Project) (string, error) {
	state, err := clickhouse.Cached(p.DB, "traits", func() (traitsState, error) { return readTraitsState(ctx, p) })
	if state.now == state.copied {
		return "user_traits", err
	}
	return "user_properties", err
}

func copyTraits(ctx context.Context, p *store.Project, quiet time.Duration) error {
	state, err := readTraitsState(ctx, p)
	if err != nil || state.now == state.copied || quiet > 0 && time.Since(time.UnixMicro(int64(state.latest))) < quiet {
		return err
	}
	return p.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		state, err := readTraitsState(ctx, p) // again, now that no batch is open
		if err != nil {
			return err
		}
		err = w.DB.ExecAll(ctx,
			"CREATE OR REPLACE TABLE user_traits_next AS user_traits",
			fmt.Sprintf("INSERT INTO user_traits_next SELECT name, user, value, %d FROM user_properties", state.now),
			"EXCHANGE TABLES user_traits_next AND user_traits")
		return errors.Join(err, w.DB.DropTables(ctx, "user_traits_next"))
	})
}
