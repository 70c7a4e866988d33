// Package account keeps the people who may sign in: their passwords, sessions, roles and invitations.
package account

import (
	"crypto/sha256"
	"encoding/hex"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Problem is a refusal that a person can read and act on.
type Problem string

func (p Problem) Error() string { return string(p) }

// The refusals.
const (
	ErrEmail         Problem = "Enter an e-mail address such as name@example.com."
	ErrName          Problem = "A name is one line of at most 100 characters."
	ErrRole          Problem = "The role must be viewer, editor or admin."
	ErrShortPassword Problem = "A password needs at least 10 characters."
	ErrLongPassword  Problem = "A password may have at most 256 characters."
	ErrCredentials   Problem = "The e-mail address or the password is wrong."
	ErrOldPassword   Problem = "The current password is wrong."
	ErrThrottled     Problem = "Too many wrong passwords. Wait a minute and try again."
	ErrTooManyResets Problem = "Too many requests for a link. Wait five minutes and try again."
	ErrTaken         Problem = "There is already an account with this e-mail address."
	ErrMember        Problem = "This person is already a member."
	ErrNoAccount     Problem = "There is no such account."
	ErrLastAdmin     Problem = "The last administrator cannot be removed. Appoint another first."
	ErrLink          Problem = "This link has expired or has been used. Ask for a new one."
	ErrNotInvited    Problem = "Nobody has invited this e-mail address. Ask an administrator for an invitation."
	ErrUnverified    Problem = "The identity provider has not verified your e-mail address."
	ErrOtherIdentity Problem = "This e-mail address belongs to another identity at the provider. Ask an administrator to reset the account."
)

// Role is what somebody may do in a project. The empty role allows nothing.
type Role string

// The roles.
const (
	Viewer Role = "viewer"
	Editor Role = "editor"
	Admin  Role = "admin"
)

// Roles are in order: each includes those before it.
var Roles = []Role{Viewer, Editor, Admin}

// Includes says whether r allows all that other does.
func (r Role) Includes(other Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, other) }

// Account is one person. Sessions lie inside it, so that one write changes a password and ends them.
type Account struct {
	ID    string `json:"id"`
	Email string `json:"email"`
	Name  string `json:"name"`
	// Admin runs the installation, and with it every project.
	Admin bool `json:"admin"`
	// Vouched says that more than a project's administrator stands behind Email. Such an administrator
	// can invite any address and follow the link, so the address alone proves nothing.
	Vouched      bool      `json:"vouched"`
	PasswordHash string    `json:"password_hash"`
	Issuer       string    `json:"issuer"`
	Subject      string    `json:"subject"`
	Sessions     []session `json:"sessions"`
	LastSignIn   time.Time `json:"last_sign_in"`

	// Roles, by project, are stored under their projects, and end with them.
	Roles map[string]Role `json:"-"`
}

// RoleIn returns the role in a project. A nil account has none.
func (a *Account) RoleIn(project string) Role {
	switch {
	case a == nil:
		return ""
	case a.Admin:
		return Admin
	}
	return a.Roles[project]
}

// DisplayName is the name, or else the address before its @.
func (a *Account) DisplayName() string {
	if a.Name != "" {
		return a.Name
	}
	local, _, _ := strings.Cut(a.Email, "@")
	return local
}

// foldEmail lowers only ASCII, since Unicode would turn look-alikes such as the Kelvin sign into letters.
func foldEmail(email string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToLower(r)
		}
		return r
	}, strings.TrimSpace(email))
}

func cleanEmail(text string) (string, error) {
	address, err := mail.ParseAddress(text)
	if err != nil || len(address.Address) > 254 {
		return "", ErrEmail
	}
	return foldEmail(address.Address), nil
}

func cleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, unicode.IsControl) {
		return "", ErrName
	}
	return name, nil
}

// digest needs no salt or stretching, because tokens are long and random.
func digest(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
