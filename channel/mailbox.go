package channel

import (
	"context"
	"crypto/sha256"
	"fmt"
	netmail "net/mail"
	"slices"
	"strings"
	"unicode"

	"footfall/account"
	"footfall/config"
	"footfall/mail"
	"footfall/store"
	"footfall/workspace"
)

const (
	maxMailboxes = 20
	errMailboxes = workspace.Problem("Write 1 to 20 e-mail addresses such as team@example.com, with commas between.")
)

// Mailbox is one recipient of mail.
type Mailbox struct {
	Email string `json:"email"`
	// Account is set for a member, whose mail ends with their access.
	Account string `json:"account,omitempty"`
}

// Members lists the accounts that have a role in a project.
func Members(ctx context.Context, p *store.Project) ([]*account.Account, error) {
	all, err := account.Open(p.Store).List(ctx)
	return slices.DeleteFunc(all, func(a *account.Account) bool { return a.RoleIn(p.Name) == "" }), err
}

// SetMailboxes reads a list of addresses in place of the stored ones. An address that has been a member's stays
// tied to that account, so that saving the list again does not let a former member back in.
func (c *Channel) SetMailboxes(ctx context.Context, p *store.Project, list string, stored []Mailbox) error {
	members, err := Members(ctx, p)
	if err != nil {
		return err
	}
	accounts := map[string]string{}
	for _, mailbox := range stored {
		accounts[mailbox.Email] = mailbox.Account
	}
	for _, member := range members {
		accounts[strings.ToLower(member.Email)] = member.ID
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune(",;，；", r) || unicode.IsSpace(r) }
	for _, email := range strings.FieldsFunc(strings.ToLower(list), isSeparator) {
		if parsed, err := netmail.ParseAddress(email); err != nil || parsed.Address != email {
			return errMailboxes
		}
		if mailbox := (Mailbox{email, accounts[email]}); !slices.Contains(c.Mailboxes, mailbox) {
			c.Mailboxes = append(c.Mailboxes, mailbox)
		}
	}
	if len(c.Mailboxes) > maxMailboxes {
		return errMailboxes
	}
	return nil
}

// TieMailboxes ties the addresses of those who have become members since they were listed to their accounts.
func TieMailboxes(ctx context.Context, p *store.Project) error {
	channels, err := Read(ctx, p)
	if err != nil || !slices.ContainsFunc(channels, func(c *Channel) bool { return c.Kind == Mail }) {
		return err
	}
	members, err := Members(ctx, p)
	if err != nil || !channels.tie(members) {
		return err
	}
	return change(ctx, p, func(l *list) error {
		l.Channels.tie(members)
		return nil
	})
}

func (all Channels) tie(members []*account.Account) (changed bool) {
	for _, c := range all {
		for i, mailbox := range c.Mailboxes {
			for _, member := range members {
				if strings.EqualFold(member.Email, mailbox.Email) && member.ID != mailbox.Account {
					c.Mailboxes[i].Account, changed = member.ID, true
				}
			}
		}
	}
	return changed
}

// Emails lists the addresses of the channel's mailboxes.
func (c *Channel) Emails() (emails []string) {
	for _, mailbox := range c.Mailboxes {
		emails = append(emails, mailbox.Email)
	}
	return emails
}

// SendMail sends one letter, and says how that ended.
func SendMail(ctx context.Context, settings config.Mail, to string, letter mail.Letter) Outcome {
	if letter.ID != "" {
		letter.ID = fmt.Sprintf("%s.%.4x", letter.ID, sha256.Sum256([]byte(to)))
	}
	err := mail.Send(ctx, settings, to, letter)
	switch code := mail.ReplyCode(err); {
	case err == nil:
		return Outcome{Result: Delivered}
	case code >= 500:
		return Outcome{Result: Rejected, Code: code, Reason: map[int]Reason{535: WrongLogin}[code]}
	case code >= 400:
		return Outcome{Result: Busy, Code: code}
	}
	return failure(err)
}
