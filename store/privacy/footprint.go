package privacy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// ErrNobody says that an id is empty, or a word such as null that many people share.
var ErrNobody = errors.New("that id stands for nobody in particular")

// Subject names whom to erase.
type Subject struct {
	ID string
	// IsAccount takes the id for an account's even if a user has it too.
	IsAccount bool
}

// Footprint is what erasing a subject removes.
type Footprint struct {
	// IDs are the user, visitor and account ids on the events.
	IDs []string `json:"ids"`
	// Users counts those who lose events.
	Users  uint64 `json:"users"`
	Events uint64 `json:"events"`
	Orders uint64 `json:"orders"`
	// SharedAccounts stay, with their orders, because other users have them too.
	SharedAccounts []SharedAccount `json:"shared_accounts,omitempty"`

	keys store.Erasures
}

// SharedAccount is an account of the erased user, and how many others have it.
type SharedAccount struct {
	ID         string `json:"id" ch:"account"`
	OtherUsers uint64 `json:"other_users" ch:"others"`
}

// Footprint takes the id for a user's or a visitor's if there is one, and otherwise for an account's.
func (subject Subject) Footprint(ctx context.Context, p *store.Project) (f Footprint, err error) {
	if store.IsPlaceholder(subject.ID) {
		return f, ErrNobody
	}
	key := schema.Key(subject.ID)
	isUser, err := isUserKey(ctx, p, key)
	if err != nil {
		return f, err
	}
	switch {
	case !isUser:
		f.keys = store.Erasures{store.ErasedPerson: {key}}
		err = f.followAccount(ctx, p, key)
	case subject.IsAccount:
		f.keys = store.Erasures{store.ErasedAccount: {key}}
		err = f.followAccount(ctx, p, key)
	default:
		f.keys = store.Erasures{}
		err = f.followUser(ctx, p, key)
	}
	if err != nil {
		return f, err
	}
	return f, f.count(ctx, p)
}

// isUserKey remembers erased users, or erasing one twice would take the account that happens to have their id.
func isUserKey(ctx context.Context, p *store.Project, key uint64) (found bool, err error) {
	err = p.DB.Scan(ctx, fmt.Sprintf(`
		SELECT true FROM (
			SELECT user FROM first_events WHERE user = %d
			UNION ALL SELECT user FROM events WHERE user = %[1]d AND passive
			UNION ALL SELECT user FROM links WHERE visitor = %[1]d OR user = %[1]d
			UNION ALL SELECT user FROM traits WHERE user = %[1]d
			UNION ALL SELECT user FROM known_users WHERE user = %[1]d
			UNION ALL SELECT key FROM erased WHERE kind = 'device' AND key = %[1]d
		) LIMIT 1`, key), nil, &found)
	return found, err
}

// followAccount adds the users who had no other account. The others, such as a shared device, lose only
// the account's events.
func (f *Footprint) followAccount(ctx context.Context, p *store.Project, account uint64) error {
	err := f.add(ctx, p, store.ErasedUser, fmt.Sprintf(`
		SELECT user AS key FROM events
		WHERE user != 0 AND user IN (SELECT user FROM events WHERE xxh3(account) = %d) AND %s
		GROUP BY user HAVING uniqExact(account) = 1`, account, hasAccount))
	if err != nil {
		return err
	}
	return f.addVisitors(ctx, p)
}

// followUser adds the user's linked ids, and as buyers those and the user's only account, unless another user
// has that account too. It never leads to another user.
func (f *Footprint) followUser(ctx context.Context, p *store.Project, user uint64) error {
	f.keys[store.ErasedUser] = []uint64{user}
	err := f.add(ctx, p, store.ErasedUser,
		"SELECT owner AS key FROM ("+store.OwnersSQL(fmt.Sprint("visitor = ", user))+")")
	if err != nil {
		return err
	}
	buyers := slices.Clone(f.keys[store.ErasedUser])
	if err := f.addVisitors(ctx, p); err != nil {
		return err
	}
	users := f.list(store.ErasedUser)
	var accounts []uint64
	err = p.DB.Scan(ctx, "SELECT groupUniqArray(xxh3(account)) FROM events WHERE user IN "+users+" AND "+hasAccount,
		nil, &accounts)
	if err != nil {
		return err
	}
	f.SharedAccounts, err = clickhouse.Select[SharedAccount](ctx, p.DB, fmt.Sprintf(`
		SELECT account, uniqExact(user) AS others FROM events
		WHERE xxh3(account) IN %s AND user != 0 AND user NOT IN %s GROUP BY account ORDER BY account`,
		clickhouse.NumberList(slices.Concat(buyers, accounts)), users))
	if len(accounts) == 1 { // a device with several accounts is shared, and none of them is its own
		buyers = append(buyers, accounts[0])
	}
	f.keys[store.ErasedBuyer] = slices.DeleteFunc(buyers, func(key uint64) bool {
		return slices.ContainsFunc(f.SharedAccounts, func(a SharedAccount) bool { return schema.Key(a.ID) == key })
	})
	return err
}

func (f *Footprint) addVisitors(ctx context.Context, p *store.Project) error {
	return f.add(ctx, p, store.ErasedUser,
		"SELECT visitor AS key FROM ("+store.OwnersSQL("1")+") WHERE owner IN "+f.list(store.ErasedUser))
}

func (f *Footprint) add(ctx context.Context, p *store.Project, kind store.ErasureKind, sql string) error {
	var keys []uint64
	err := p.DB.Scan(ctx, "SELECT groupUniqArray(key) FROM ("+sql+")", nil, &keys)
	f.keys[kind] = append(f.keys[kind], keys...)
	return err
}

func (f *Footprint) list(kinds ...store.ErasureKind) string {
	var keys []uint64
	for _, kind := range kinds {
		keys = append(keys, f.keys[kind]...)
	}
	return clickhouse.NumberList(keys)
}

func (f *Footprint) count(ctx context.Context, p *store.Project) error {
	return p.DB.Scan(ctx, fmt.Sprintf(`
		SELECT count(), uniqExactIf(user, user != 0),
			arraySort(arrayFilter(id -> xxh3(id) IN %s, groupUniqArrayArray([user_id, anonymous_id, account]))),
			assumeNotNull((SELECT uniqExact(order_id) FROM order_facts WHERE buyer IN %s OR user IN %s))
		FROM events WHERE %s`,
		f.list(store.ErasedPerson, store.ErasedUser, store.ErasedAccount, store.ErasedBuyer),
		f.list(asBuyer...), f.list(asUser...), eventsOf(f.list)), nil, &f.Events, &f.Users, &f.IDs, &f.Orders)
}

// hasAccount leaves out the accounts that are nobody's.
var hasAccount = func() string {
	keys := []uint64{xxh3.HashString("-")}
	for _, placeholder := range store.Placeholders {
		keys = append(keys, xxh3.HashString(strings.ToLower(placeholder)))
	}
	return "xxh3(lower(trimBoth(account))) NOT IN " + clickhouse.NumberList(keys)
}()
