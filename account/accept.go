package account

import "context"

// Offer is an open link, with the account that has its address, if any.
type Offer struct {
	Link
	Account *Account
}

// NeedsSignIn says that the link only adds a role. It must never open an account that exists.
func (o Offer) NeedsSignIn() bool { return o.Purpose == Invitation && o.Account != nil }

// Details are what the holder of a link fills in. Email counts only for the first administrator.
type Details struct{ Email, Name, Password string }

// Offer describes a link without using it up, or returns ErrLink.
func (d *Directory) Offer(ctx context.Context, token string) (Offer, error) {
	r, err := d.view(ctx, 0)
	if err != nil {
		return Offer{}, err
	}
	return d.offer(ctx, r, token)
}

func (d *Directory) offer(ctx context.Context, r *roster, token string) (Offer, error) {
	hash := digest(token)
	links, err := d.openLinks(ctx, r, func(l Link) bool { return l.Hash == hash })
	if err != nil {
		return Offer{}, err
	}
	if len(links) == 0 {
		return Offer{}, ErrLink
	}
	return Offer{links[0], r.byEmail[links[0].Email]}, nil
}

// Accept uses up a link by choosing a password, and signs its holder in.
func (d *Directory) Accept(ctx context.Context, token string, details Details) (grant Grant, err error) {
	hash, err := hashNewPassword(ctx, details.Password)
	if err != nil {
		return grant, err
	}
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		offer, err := d.offer(ctx, r, token)
		if err != nil {
			return err
		}
		a, err := r.accountFor(offer, details)
		if err != nil {
			return err
		}
		if err := d.dropResets(ctx, a); err != nil {
			return err
		}
		a.PasswordHash, a.Sessions = hash, nil
		grant = d.startSession(a)
		return d.redeem(ctx, a, offer.Link)
	})
	return grant, err
}

func (r *roster) accountFor(offer Offer, details Details) (*Account, error) {
	switch {
	case offer.Purpose == Reset && offer.Account == nil:
		return nil, ErrLink
	case offer.Purpose == Reset:
		return offer.Account, nil
	case offer.Purpose == Invitation:
		details.Email = offer.Email
	}
	a, err := r.newAccount(details.Email, details.Name)
	if err == nil {
		a.Vouched = offer.By == "" || r.byID[offer.By].Admin
	}
	return a, err
}

// Join uses up an invitation for the signed-in account that it names.
func (d *Directory) Join(ctx context.Context, token, id string) error {
	return d.change(ctx, func(ctx context.Context, r *roster) error {
		offer, err := d.offer(ctx, r, token)
		if err != nil {
			return err
		}
		if !offer.NeedsSignIn() || offer.Account.ID != id {
			return ErrLink
		}
		return d.redeem(ctx, offer.Account, offer.Link)
	})
}

// redeem stores an account with what the links give it. A link goes first, so that no crash lets it work twice.
func (d *Directory) redeem(ctx context.Context, a *Account, links ...Link) error {
	for _, link := range links {
		if err := d.links.Delete(ctx, link.key()); err != nil {
			return err
		}
		if link.Project == "" {
			a.Admin = a.Admin || link.Role == Admin
		} else if !a.Roles[link.Project].Includes(link.Role) {
			if err := d.saveRole(ctx, a.ID, link.Project, link.Role); err != nil {
				return err
			}
			a.Roles[link.Project] = link.Role
		}
	}
	return d.save(ctx, a)
}
