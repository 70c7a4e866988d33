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

// Footprint is what erasing an id removes.
type Footprint struct {
	// IDs are the user, visitor and account ids on the events.
	IDs    []string `json:"ids"`
	Events uint64   `json:"events"`
	Orders uint64   `json:"orders"`

	// people are keys of the person in any role. devices are those of users and visitors only, because
	// a device's id may equal a stranger's account.
	people, devices []uint64
}

// FindFootprint follows an id to the user that it is linked to, to their account, and from these to their
// other devices. A device on which several accounts were used leads to none of them, and none leads to it.
func FindFootprint(ctx context.Context, p *store.Project, id string) (Footprint, error) {
	f := Footprint{people: []uint64{schema.Key(id)}}
	if store.IsPlaceholder(id) {
		return f, ErrNobody
	}
	owners := "(" + store.OwnersSQL("1") + ")"
	soleAccounts := func(users string) string {
		return fmt.Sprintf(`(
			SELECT user, xxh3(any(account)) AS sole FROM events
			WHERE user != 0 AND user IN %s AND xxh3(lower(trimBoth(account))) NOT IN %s
			GROUP BY user HAVING uniqExact(account) = 1)`, users, placeholderKeys)
	}
	for _, step := range []struct {
		into *[]uint64
		sql  func(people, all string) string
	}{
		{&f.people, func(people, _ string) string {
			return "SELECT owner AS key FROM " + owners + " WHERE visitor IN " + people
		}},
		{&f.people, func(people, _ string) string { return "SELECT sole AS key FROM " + soleAccounts(people) }},
		{&f.devices, func(people, _ string) string {
			return "SELECT user AS key FROM " +
				soleAccounts("(SELECT user FROM events WHERE xxh3(account) IN "+people+")")
		}},
		{&f.devices, func(_, all string) string {
			return "SELECT visitor AS key FROM " + owners + " WHERE owner IN " + all
		}},
	} {
		var keys []uint64
		if err := p.DB.Scan(ctx, "SELECT groupUniqArray(key) FROM ("+step.sql(f.lists())+")", nil, &keys); err != nil {
			return f, err
		}
		*step.into = append(*step.into, keys...)
	}
	people, all := f.lists()
	err := p.DB.Scan(ctx, fmt.Sprintf(`
		SELECT count(),
			arraySort(arrayFilter(id -> xxh3(id) IN %[2]s, groupUniqArrayArray([user_id, anonymous_id, account]))),
			assumeNotNull((SELECT uniqExact(order_id) FROM order_facts WHERE buyer IN %[1]s OR user IN %[2]s))
		FROM events WHERE user IN %[2]s OR xxh3(account) IN %[1]s`, people, all), nil, &f.Events, &f.IDs, &f.Orders)
	return f, err
}

func (f Footprint) lists() (people, all string) {
	return clickhouse.NumberList(f.people), clickhouse.NumberList(slices.Concat(f.people, f.devices))
}

// placeholderKeys lists the hashes of accounts that are nobody's.
var placeholderKeys = func() string {
	keys := []uint64{xxh3.HashString("-")}
	for _, placeholder := range store.Placeholders {
		keys = append(keys, xxh3.HashString(strings.ToLower(placeholder)))
	}
	return clickhouse.NumberList(keys)
}()
