// Package channel keeps the places to which a project sends messages, and delivers to them: chat services,
// mailboxes and plain webhooks.
package channel

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"footfall/egress"
	"footfall/store"
	"footfall/workspace"
)

const (
	maxChannels = 20
	maxAddress  = 2000
	// FirstID is the id of the one webhook that a project of the first release had.
	FirstID = "webhook"
)

// Kind is the service behind a channel.
type Kind string

// The kinds.
const (
	Slack    Kind = "slack"
	Discord  Kind = "discord"
	Teams    Kind = "teams"
	Feishu   Kind = "feishu"
	DingTalk Kind = "dingtalk"
	WeCom    Kind = "wecom"
	Mail     Kind = "mail"
	Webhook  Kind = "webhook"
)

// Kinds are in the order in which pages offer them.
var Kinds = []Kind{Slack, Discord, Teams, Feishu, DingTalk, WeCom, Mail, Webhook}

// Channel is a named place for messages.
type Channel struct {
	workspace.Named
	Kind Kind `json:"kind"`
	// Default channels get the alerts that name none of their own.
	Default bool `json:"default,omitempty"`
	// Address and Secret, with which calls are signed, are never shown or logged.
	Address string `json:"address,omitempty"`
	Secret  string `json:"secret,omitempty"`
	// Mailboxes are those of a channel of the kind Mail.
	Mailboxes []Mailbox `json:"mailboxes,omitempty"`
}

// Host is the part of the address that an administrator may see.
func (c *Channel) Host() string {
	parsed, err := url.Parse(c.Address)
	if err != nil {
		return ""
	}
	return parsed.Host
}

// NeededKind names the service of a plain webhook whose address is known to refuse its messages, or is empty.
func (c *Channel) NeededKind() Kind {
	if c.Kind != Webhook || strings.HasSuffix(c.Address, "/slack") { // Discord takes Slack's shape there
		return ""
	}
	return map[string]Kind{
		"open.feishu.cn": Feishu, "open.larksuite.com": Feishu, "oapi.dingtalk.com": DingTalk,
		"qyapi.weixin.qq.com": WeCom, "discord.com": Discord,
	}[c.Host()]
}

// Channels are those of a project.
type Channels []*Channel

// For returns the channels with some ids, or the default ones if none of those exists.
func (all Channels) For(ids []string) Channels {
	if named := all.Named(ids); len(named) > 0 {
		return named
	}
	return slices.DeleteFunc(slices.Clone(all), func(c *Channel) bool { return !c.Default })
}

// Named returns the channels with some ids.
func (all Channels) Named(ids []string) Channels {
	return slices.DeleteFunc(slices.Clone(all), func(c *Channel) bool { return !slices.Contains(ids, c.ID) })
}

// Names lists what the channels are called.
func (all Channels) Names() (names []string) {
	for _, c := range all {
		names = append(names, c.Name)
	}
	return names
}

type list struct {
	Channels Channels `json:"channels"`
	// Stored says that the list has taken over from the first release's webhook.
	Stored bool `json:"stored"`
}

var (
	lists         = workspace.Document[list]{Kind: "channels"}
	firstWebhooks = workspace.Document[string]{Kind: "webhook"}
)

// FirstWebhook is the channel that the first release's webhook has become.
func FirstWebhook(address string) *Channel {
	return &Channel{Named: workspace.Named{ID: FirstID, Name: "Webhook"}, Kind: Webhook, Default: true, Address: address}
}

func (l *list) adoptFirstWebhook(ctx context.Context, p *store.Project) (adopted bool, err error) {
	if l.Stored {
		return false, nil
	}
	address, err := firstWebhooks.Read(ctx, p)
	if l.Stored = true; *address != "" {
		l.Channels = Channels{FirstWebhook(*address)}
	}
	return *address != "", err
}

// Read returns a project's channels.
func Read(ctx context.Context, p *store.Project) (Channels, error) {
	l, err := lists.Read(ctx, p)
	if err == nil {
		_, err = l.adoptFirstWebhook(ctx, p)
	}
	return l.Channels, err
}

func change(ctx context.Context, p *store.Project, edit func(*list) error) error {
	var adopted bool
	err := lists.Change(ctx, p, func(l *list) (err error) {
		if adopted, err = l.adoptFirstWebhook(ctx, p); err != nil {
			return err
		}
		return edit(l)
	})
	if err != nil || !adopted {
		return err
	}
	return firstWebhooks.Change(ctx, p, func(address *string) error {
		*address = "" // or the secret would outlive its channel
		return nil
	})
}

// Put stores a channel under its id, or under a new one. Without an address it keeps the one that it has, and
// then also its secret, unless it brings another.
func Put(ctx context.Context, p *store.Project, c *Channel) error {
	if c.ID == "" {
		c.ID = workspace.NewID()
	}
	c.Address, c.Secret = strings.TrimSpace(c.Address), strings.TrimSpace(c.Secret)
	return change(ctx, p, func(l *list) error {
		stored, err := workspace.Find(l.Channels, c.ID)
		if err != nil {
			stored = &Channel{}
			l.Channels = append(l.Channels, stored)
		}
		c.keepSecrets(stored)
		if err := c.check(l.Channels); err != nil {
			return err
		}
		*stored = *c
		return nil
	})
}

func (c *Channel) keepSecrets(stored *Channel) {
	if c.Address == "" && c.Kind != Mail {
		if c.Address = stored.Address; c.Secret == "" {
			c.Secret = stored.Secret
		}
	}
	if c.Kind != Feishu && c.Kind != DingTalk {
		c.Secret = ""
	}
}

func (c *Channel) check(all Channels) error {
	if err := c.Rename(c.Name); err != nil {
		return err
	}
	isNamesake := func(other *Channel) bool { return other.ID != c.ID && strings.EqualFold(other.Name, c.Name) }
	switch {
	case len(all) > maxChannels:
		return workspace.Problem("A project holds at most 20 channels.")
	case slices.ContainsFunc(all, isNamesake):
		return workspace.Problem("That name is taken.")
	case !slices.Contains(Kinds, c.Kind):
		return workspace.Problem("Choose a service.")
	case c.Kind == Mail && len(c.Mailboxes) == 0:
		return errMailboxes
	case c.Kind == Mail:
		return nil
	case c.NeededKind() != "":
		return workspace.Problem("The service at this address refuses plain webhooks. Choose it as the service.")
	}
	return checkAddress(c.Address)
}

func checkAddress(address string) error {
	parsed, err := url.Parse(address)
	if err != nil || len(address) > maxAddress || parsed.Hostname() == "" ||
		parsed.Scheme != "http" && parsed.Scheme != "https" {
		return workspace.Problem("Write an address like https://chat.example.com/hooks/abc.")
	}
	if egress.CheckHost(parsed.Hostname()) != nil {
		return workspace.Problem("Webhooks are not sent to link-local or cloud metadata addresses.")
	}
	return nil
}

// Delete removes a channel. What waits for it is not sent.
func Delete(ctx context.Context, p *store.Project, id string) error {
	return change(ctx, p, func(l *list) error {
		l.Channels = workspace.Without(l.Channels, id)
		return nil
	})
}
