package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"
)

// SessionLife is how long a sign-in lasts.
const SessionLife = 30 * 24 * time.Hour

const maxSessions = 20

type session struct {
	Hash    string    `json:"hash"`
	Expires time.Time `json:"expires"`
}

// Grant is what a browser keeps after signing in.
type Grant struct {
	Session string
	// Device shows later that this browser has known the password.
	Device string
}

// Attempt is a try at signing in with a password.
type Attempt struct{ Email, Password, Address, Device string }

// BySession returns the account that a token signs in, or nil. It answers from memory.
func (d *Directory) BySession(ctx context.Context, token string) (*Account, error) {
	r, err := d.view(ctx, freshFor)
	hash := digest(token)
	if err == nil && r.bySession[hash] == nil { // another process may just have started it
		r, err = d.view(ctx, freshFor/30)
	}
	if err != nil {
		return nil, err
	}
	a := r.bySession[hash]
	if a == nil ||
		!slices.ContainsFunc(a.Sessions, func(s session) bool { return s.Hash == hash && s.Expires.After(d.Now()) }) {
		return nil, nil
	}
	return a, nil
}

// SignIn checks a password. An address without an account takes the same time, throttling and answer.
func (d *Directory) SignIn(ctx context.Context, attempt Attempt) (grant Grant, err error) {
	r, err := d.view(ctx, freshFor/30)
	if err != nil {
		return grant, err
	}
	email := foldEmail(attempt.Email)
	allowances := []allowance{addressAllowance(attempt.Address), accountAllowance("stranger " + email)}
	known := r.byEmail[email]
	if known == nil {
		known = &Account{}
	}
	// The owner's browsers have an allowance of their own, which no stranger can use up.
	if hmac.Equal([]byte(attempt.Device), []byte(known.device())) && known.PasswordHash != "" {
		allowances = []allowance{accountAllowance("owner " + email)}
	}
	if err = d.checkPassword(ctx, known, attempt.Password, allowances, ErrCredentials); err != nil {
		return grant, err
	}
	err = d.update(ctx, known.ID, func(_ context.Context, _ *roster, a *Account) error {
		if a.PasswordHash != known.PasswordHash {
			return ErrCredentials
		}
		grant = d.startSession(a)
		return nil
	})
	return grant, err
}

func (d *Directory) checkPassword(
	ctx context.Context, a *Account, password string, allowances []allowance, wrong Problem,
) error {
	if !d.throttle.take(d.Now(), allowances) {
		return ErrThrottled
	}
	matches, err := passwordMatches(ctx, a.PasswordHash, password)
	if err != nil {
		return err
	}
	if !matches {
		return wrong
	}
	d.throttle.refund(allowances)
	return nil
}

// device is keyed by the salted hash, so it changes with the password and tells nothing about it.
func (a *Account) device() string {
	mac := hmac.New(sha256.New, []byte(a.PasswordHash))
	mac.Write([]byte(a.ID))
	return hex.EncodeToString(mac.Sum(nil))
}

func (d *Directory) startSession(a *Account) Grant {
	token, now := rand.Text(), d.Now().UTC()
	a.Sessions = slices.DeleteFunc(a.Sessions, func(s session) bool { return s.Expires.Before(now) })
	a.Sessions = append(a.Sessions[max(0, len(a.Sessions)+1-maxSessions):],
		session{digest(token), now.Add(SessionLife)})
	a.LastSignIn = now
	return Grant{Session: token, Device: a.device()}
}

// StartSession signs an account in without any proof, which is the caller's to have.
func (d *Directory) StartSession(ctx context.Context, id string) (grant Grant, err error) {
	err = d.update(ctx, id, func(_ context.Context, _ *roster, a *Account) error {
		grant = d.startSession(a)
		return nil
	})
	return grant, err
}

// SignOut ends one session of an account.
func (d *Directory) SignOut(ctx context.Context, id, token string) error {
	return d.update(ctx, id, func(_ context.Context, _ *roster, a *Account) error {
		a.Sessions = slices.DeleteFunc(a.Sessions, func(s session) bool { return s.Hash == digest(token) })
		return nil
	})
}

// ChangePassword ends every session of the account, and starts a new one.
func (d *Directory) ChangePassword(
	ctx context.Context, known *Account, current, password string,
) (grant Grant, err error) {
	err = d.checkPassword(ctx, known, current, []allowance{accountAllowance("owner " + known.Email)}, ErrOldPassword)
	if err != nil {
		return grant, err
	}
	hash, err := hashNewPassword(ctx, password)
	if err != nil {
		return grant, err
	}
	err = d.update(ctx, known.ID, func(ctx context.Context, _ *roster, a *Account) error {
		if a.PasswordHash != known.PasswordHash {
			return ErrOldPassword
		}
		a.PasswordHash, a.Sessions = hash, nil
		grant = d.startSession(a)
		return d.dropResets(ctx, a)
	})
	return grant, err
}
