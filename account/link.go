package account

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"
)

// Purpose is what a one-time link does.
type Purpose string

// The purposes.
const (
	Setup      Purpose = "setup"
	Invitation Purpose = "invitation"
	Reset      Purpose = "reset"
)

const linkLife = 7 * 24 * time.Hour

// Link describes a one-time link. Its token is shown once and not kept.
type Link struct {
	ID      string  `json:"id"`
	Hash    string  `json:"hash"`
	Purpose Purpose `json:"purpose"`
	Email   string  `json:"email"`
	// Without a Project, the Role Admin makes an administrator of the installation.
	Project string `json:"project"`
	Role    Role   `json:"role"`
	// By is the account that made the link, or empty for the command line.
	By string `json:"by"`
	// Requested marks a reset that somebody asked for without signing in.
	Requested bool      `json:"requested,omitempty"`
	Expires   time.Time `json:"expires"`
}

func (l Link) key() string { return l.Project + "/" + l.ID }

// holds is false once the link's maker has lost the right to make it, so that nobody keeps a way back in.
func (r *roster) holds(l Link, now time.Time) bool {
	if l.Purpose == Setup && r.admins() > 0 {
		return false
	}
	return l.Expires.After(now) && (l.By == "" || r.byID[l.By].RoleIn(l.Project) == Admin)
}

// issue stores a link in place of any like it. A requested one replaces only its own kind, since anybody can ask.
func (d *Directory) issue(ctx context.Context, link Link) (token string, err error) {
	err = d.dropLinks(ctx, func(l Link) bool {
		return l.Purpose == link.Purpose && l.Email == link.Email && l.Project == link.Project &&
			(l.Requested || !link.Requested)
	})
	if err != nil {
		return "", err
	}
	token = strings.ToLower(rand.Text())
	link.ID, link.Hash, link.Expires = newID(), digest(token), d.Now().UTC().Add(linkLife)
	if link.Requested {
		link.Expires = d.Now().UTC().Add(requestedLife)
	}
	return token, d.links.Put(ctx, link.key(), link)
}

// dropLinks deletes the links that match, and those that have expired.
func (d *Directory) dropLinks(ctx context.Context, matches func(Link) bool) error {
	links, err := d.links.List(ctx, "")
	for _, link := range links {
		if err == nil && (matches(link) || link.Expires.Before(d.Now())) {
			err = d.links.Delete(ctx, link.key())
		}
	}
	return err
}

func (d *Directory) openLinks(ctx context.Context, r *roster, matches func(Link) bool) ([]Link, error) {
	links, err := d.links.List(ctx, "")
	return slices.DeleteFunc(links, func(l Link) bool { return !matches(l) || !r.holds(l, d.Now()) }), err
}

// SetupToken returns a new token for the first administrator, or "" if there is an administrator.
func (d *Directory) SetupToken(ctx context.Context) (token string, err error) {
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		if r.admins() == 0 {
			token, err = d.issue(ctx, Link{Purpose: Setup, Role: Admin})
		}
		return err
	})
	return token, err
}

// Invite returns the token of an invitation with the Email, Project, Role and By of link.
// Somebody whose address is vouched for joins the project at once, and the token is empty.
func (d *Directory) Invite(ctx context.Context, link Link) (token string, err error) {
	if link.Email, err = cleanEmail(link.Email); err != nil {
		return "", err
	}
	if !slices.Contains(Roles, link.Role) && (link.Role != "" || link.Project != "") {
		return "", ErrRole
	}
	link.Purpose = Invitation
	err = d.change(ctx, func(ctx context.Context, r *roster) error {
		switch a := r.byEmail[link.Email]; {
		case a != nil && link.Project == "":
			return ErrTaken
		case a != nil && a.Roles[link.Project] != "":
			return ErrMember
		case a != nil && a.Vouched:
			return d.saveRole(ctx, a.ID, link.Project, link.Role)
		}
		token, err = d.issue(ctx, link)
		return err
	})
	return token, err
}

// Invitations lists the open invitations to a project, or to the installation if project is empty.
func (d *Directory) Invitations(ctx context.Context, project string) ([]Link, error) {
	r, err := d.view(ctx, freshFor)
	if err != nil {
		return nil, err
	}
	links, err := d.openLinks(ctx, r, func(l Link) bool { return l.Purpose == Invitation && l.Project == project })
	slices.SortFunc(links, func(a, b Link) int { return strings.Compare(a.Email, b.Email) })
	return links, err
}

// Withdraw ends an invitation.
func (d *Directory) Withdraw(ctx context.Context, project, id string) error {
	return d.change(ctx, func(ctx context.Context, _ *roster) error {
		return d.dropLinks(ctx, func(l Link) bool { return l.Project == project && l.ID == id })
	})
}
