package account

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"footfall/store"
	"footfall/store/catalog"
)

// freshFor is how long a change made by another process may go unnoticed.
const freshFor = 3 * time.Second

// Directory is an installation's accounts. A server keeps one for as long as it runs.
type Directory struct {
	// Now is the clock by which sessions, links and throttling expire.
	Now func() time.Time

	accounts catalog.Records[Account]
	members  catalog.Records[membership]
	links    catalog.Records[Link]
	throttle throttle
	reading  sync.Mutex
	cached   atomic.Pointer[roster]
}

type membership struct {
	Project string `json:"project"`
	Account string `json:"account"`
	Role    Role   `json:"role"`
}

// Open returns the directory of an installation.
func Open(s *store.Store) *Directory {
	return &Directory{
		Now:      time.Now,
		accounts: catalog.RecordsOf[Account](s.Catalog, "account"),
		members:  catalog.RecordsOf[membership](s.Catalog, "member"),
		links:    catalog.RecordsOf[Link](s.Catalog, "account_link"),
		throttle: throttle{whole: map[string]time.Time{}},
	}
}

// roster is every account at one moment.
type roster struct {
	all       []*Account
	byID      map[string]*Account
	byEmail   map[string]*Account
	bySession map[string]*Account
	asked     time.Time
}

func (r *roster) admins() (count int) {
	for _, a := range r.all {
		if a.Admin {
			count++
		}
	}
	return count
}

func (d *Directory) read(ctx context.Context) (*roster, error) {
	r := &roster{byID: map[string]*Account{}, byEmail: map[string]*Account{}, bySession: map[string]*Account{},
		asked: time.Now()}
	var accounts []Account
	var members []membership
	var both errgroup.Group
	both.Go(func() (err error) { accounts, err = d.accounts.List(ctx, ""); return err })
	both.Go(func() (err error) { members, err = d.members.List(ctx, ""); return err })
	if err := both.Wait(); err != nil {
		return nil, err
	}
	slices.SortFunc(accounts, func(a, b Account) int { return strings.Compare(a.Email, b.Email) })
	for _, a := range accounts {
		a.Roles = map[string]Role{}
		r.all, r.byID[a.ID], r.byEmail[a.Email] = append(r.all, &a), &a, &a
		for _, s := range a.Sessions {
			r.bySession[s.Hash] = &a
		}
	}
	for _, m := range members {
		if a := r.byID[m.Account]; a != nil {
			a.Roles[m.Project] = m.Role
		}
	}
	return r, nil
}

// view returns a roster no older than age. It is shared, and must not be changed.
func (d *Directory) view(ctx context.Context, age time.Duration) (*roster, error) {
	since := time.Now().Add(-age)
	if r := d.cached.Load(); r != nil && r.asked.After(since) {
		return r, nil
	}
	d.reading.Lock()
	defer d.reading.Unlock()
	if r := d.cached.Load(); r != nil && r.asked.After(since) {
		return r, nil
	}
	r, err := d.read(ctx)
	d.cached.Store(r)
	return r, err
}

// change runs work alone, on a roster of its own. A caller who leaves does not stop it half-way.
func (d *Directory) change(ctx context.Context, work func(context.Context, *roster) error) error {
	return d.accounts.Locked(ctx, func() error {
		defer d.forget()
		ctx := context.WithoutCancel(ctx)
		r, err := d.read(ctx)
		if err != nil {
			return err
		}
		return work(ctx, r)
	})
}

// forget waits for a read under way, which may have begun before the change.
func (d *Directory) forget() {
	d.reading.Lock()
	defer d.reading.Unlock()
	d.cached.Store(nil)
}

// update changes and stores one account.
func (d *Directory) update(ctx context.Context, id string, edit func(context.Context, *roster, *Account) error) error {
	return d.change(ctx, func(ctx context.Context, r *roster) error {
		a := r.byID[id]
		if a == nil {
			return ErrNoAccount
		}
		if err := edit(ctx, r, a); err != nil {
			return err
		}
		return d.save(ctx, a)
	})
}

func (d *Directory) save(ctx context.Context, a *Account) error { return d.accounts.Put(ctx, a.ID, *a) }
