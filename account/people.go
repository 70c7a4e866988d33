package account

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
)

// List returns every account, by e-mail address.
func (d *Directory) List(ctx context.Context) ([]*Account, error) {
	r, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	return r.all, nil
}

// Find returns the account with an e-mail address, or ErrNoAccount.
func (d *Directory) Find(ctx context.Context, email string) (*Account, error) {
	r, err := d.read(ctx)
	if err != nil {
		return nil, err
	}
	if a := r.byEmail[foldEmail(email)]; a != nil {
		return a, nil
	}
	return nil, ErrNoAccount
}

// Empty says whether there is no account yet.
func (d *Directory) Empty(ctx context.Context) (bool, error) {
	r, err := d.view(ctx, freshFor)
	return err == nil && len(r.all) == 0, err
}

// Create adds an account without a password. Its owner gets in through Reset or the identity provider.
func (d *Directory) Create(ctx context.Context, email, name string, admin bool) (a *Account, err error) {
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		if a, err = r.newAccount(email, name); err != nil {
			return err
		}
		a.Admin, a.Vouched = admin, true
		return d.save(ctx, a)
	})
	return a, err
}

func newID() string { return strings.ToLower(rand.Text()[:16]) }

func (r *roster) newAccount(email, name string) (a *Account, err error) {
	a = &Account{ID: newID(), Roles: map[string]Role{}}
	if a.Email, err = cleanEmail(email); err != nil {
		return nil, err
	}
	if r.byEmail[a.Email] != nil {
		return nil, ErrTaken
	}
	a.Name, err = cleanName(name)
	return a, err
}

// Rename sets the name that others see.
func (d *Directory) Rename(ctx context.Context, id, name string) error {
	return d.update(ctx, id, func(_ context.Context, _ *roster, a *Account) (err error) {
		a.Name, err = cleanName(name)
		return err
	})
}

// SetAdmin appoints or dismisses an administrator of the installation.
func (d *Directory) SetAdmin(ctx context.Context, id string, admin bool) error {
	return d.update(ctx, id, func(_ context.Context, r *roster, a *Account) error {
		if a.Admin && !admin && r.admins() == 1 {
			return ErrLastAdmin
		}
		a.Admin = admin
		return nil
	})
}

// SetRole gives a role in a project. The empty role removes the member.
func (d *Directory) SetRole(ctx context.Context, id, project string, role Role) error {
	if role != "" && !slices.Contains(Roles, role) {
		return ErrRole
	}
	return d.change(ctx, func(ctx context.Context, r *roster) error {
		a := r.byID[id]
		if a == nil {
			return ErrNoAccount
		}
		// An open invitation would undo the change.
		err := d.dropLinks(ctx, func(l Link) bool { return l.Project == project && l.Email == a.Email })
		if err != nil {
			return err
		}
		return d.saveRole(ctx, id, project, role)
	})
}

func (d *Directory) saveRole(ctx context.Context, id, project string, role Role) error {
	if role == "" {
		return d.members.Delete(ctx, project+"/"+id)
	}
	return d.members.Put(ctx, project+"/"+id, membership{Project: project, Account: id, Role: role})
}

// Remove deletes an account with its sessions, roles and links.
func (d *Directory) Remove(ctx context.Context, id string) error {
	return d.change(ctx, func(ctx context.Context, r *roster) error {
		a := r.byID[id]
		switch {
		case a == nil:
			return ErrNoAccount
		case a.Admin && r.admins() == 1:
			return ErrLastAdmin
		}
		if err := d.dropLinks(ctx, func(l Link) bool { return l.Email == a.Email }); err != nil {
			return err
		}
		for project := range a.Roles {
			if err := d.saveRole(ctx, id, project, ""); err != nil {
				return err
			}
		}
		return d.accounts.Delete(ctx, id)
	})
}
