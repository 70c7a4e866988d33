package account

import "context"

// Identity is somebody as an identity provider describes them.
type Identity struct {
	Issuer, Subject, Email, Name string
	Verified                     bool
}

// SignInAs lets in an identity that is known or invited, and accepts its invitations.
// The address counts only the first time. From then on the account belongs to the issuer and subject.
func (d *Directory) SignInAs(ctx context.Context, who Identity) (grant Grant, err error) {
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		invitations, err := d.openLinks(ctx, r, func(l Link) bool {
			return l.Purpose == Invitation && who.Verified && l.Email == foldEmail(who.Email)
		})
		if err != nil {
			return err
		}
		a, err := r.bind(who, len(invitations) > 0)
		if err != nil {
			return err
		}
		grant = d.startSession(a)
		return d.redeem(ctx, a, invitations...)
	})
	return grant, err
}

func (r *roster) bind(who Identity, invited bool) (a *Account, err error) {
	if who.Subject == "" {
		return nil, ErrUnverified
	}
	for _, a := range r.all {
		if a.Issuer == who.Issuer && a.Subject == who.Subject {
			return a, nil
		}
	}
	switch a = r.byEmail[foldEmail(who.Email)]; {
	case !who.Verified:
		return nil, ErrUnverified
	case a == nil && !invited:
		return nil, ErrNotInvited
	case a == nil:
		name, _ := cleanName(who.Name)
		if a, err = r.newAccount(who.Email, name); err != nil {
			return nil, err
		}
	case a.Issuer == who.Issuer:
		return nil, ErrOtherIdentity
	case !a.Vouched: // whoever chose the password may not be the address's owner
		a.PasswordHash, a.Sessions = "", nil
	}
	a.Issuer, a.Subject, a.Vouched = who.Issuer, who.Subject, true
	return a, nil
}
