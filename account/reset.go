package account

import (
	"context"
	"time"
)

// requestedLife is short, because anybody can have such a link sent.
const requestedLife = time.Hour

// Reset ends an account's sessions and ways of signing in, and returns a token with which to choose a password.
func (d *Directory) Reset(ctx context.Context, id, by string) (token string, err error) {
	err = d.update(ctx, id, func(ctx context.Context, _ *roster, a *Account) error {
		a.PasswordHash, a.Issuer, a.Subject, a.Sessions = "", "", "", nil
		token, err = d.issue(ctx, Link{Purpose: Reset, Email: a.Email, By: by})
		return err
	})
	return token, err
}

// AllowResetRequest charges a request for a reset to the network address that it comes from.
func (d *Directory) AllowResetRequest(address string) error {
	if !d.throttle.take(d.Now(), []allowance{{"reset " + addressAllowance(address).key, 10, 5 * time.Minute}}) {
		return ErrTooManyResets
	}
	return nil
}

// RequestReset returns a token to be mailed to an account's own address, and changes nothing until it is used.
// The token is empty if nothing is to be sent, which whoever asked must not learn.
func (d *Directory) RequestReset(ctx context.Context, email string) (to, token string, err error) {
	r, err := d.view(ctx, freshFor/30)
	if to = foldEmail(email); err != nil || !r.byEmail[to].mayRequestReset() ||
		!d.throttle.take(d.Now(), []allowance{{"reset " + digest(to), 3, 20 * time.Minute}}) {
		return "", "", err
	}
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		if r.byEmail[to].mayRequestReset() {
			token, err = d.issue(ctx, Link{Purpose: Reset, Email: to, Requested: true})
		}
		return err
	})
	return to, token, err
}

// mayRequestReset leaves out who has only single sign-on, since a password would outlast their leaving the provider.
func (a *Account) mayRequestReset() bool { return a != nil && (a.Issuer == "" || a.PasswordHash != "") }

// dropResets ends the links that could replace a password which has just been chosen.
func (d *Directory) dropResets(ctx context.Context, a *Account) error {
	return d.dropLinks(ctx, func(l Link) bool { return l.Purpose == Reset && l.Email == a.Email })
}
