package server

import (
	"cmp"
	"net/http"
	"strings"

	"footfall/alert"
	"footfall/channel"
	"footfall/web"
	"footfall/web/i18n"
	"footfall/web/views"
	"footfall/workspace"
)

const channelsPath = "/settings/channels"

func listChannels(c *Call) error {
	channels, err := channel.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	board, err := alert.Read(c.Ctx(), c.Project)
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Chat and mail", "channels", web.ChannelRows(channels, board))
}

func findChannel(c *Call, id string) (*channel.Channel, error) {
	channels, err := channel.Read(c.Ctx(), c.Project)
	if err != nil {
		return nil, err
	}
	return workspace.Find(channels, id)
}

func editChannel(c *Call) error {
	if c.Param("channel") == newID {
		kind := cmp.Or(channel.Kind(c.Query("kind")), channel.Slack)
		draft := &channel.Channel{Named: workspace.Named{ID: newID}, Kind: kind, Default: true}
		return c.Show(http.StatusOK, "New channel", "channel-form", draft)
	}
	stored, err := findChannel(c, c.Param("channel"))
	if err != nil {
		return err
	}
	return c.Show(http.StatusOK, "Edit channel", "channel-form", stored)
}

func saveChannel(c *Call) (_ string, err error) {
	stored := &channel.Channel{}
	if c.Param("channel") != newID {
		if stored, err = findChannel(c, c.Param("channel")); err != nil {
			return "", err
		}
	}
	saved := &channel.Channel{
		Named: workspace.Named{ID: stored.ID, Name: c.PostForm("name")}, Kind: channel.Kind(c.PostForm("kind")),
		Default: c.PostForm("default") == "true",
	}
	switch {
	case saved.Kind != channel.Mail:
		saved.Address, saved.Secret = c.PostForm("address"), c.PostForm("secret")
	case !c.Store.Config.Mail.IsSet():
		err = errNoMail
	default:
		err = saved.SetMailboxes(c.Ctx(), c.Project, c.PostForm("mailboxes"), stored.Mailboxes)
	}
	if err != nil {
		return "", err
	}
	return channelsPath, alert.PutChannel(c.Ctx(), c.Project, saved, c.Now())
}

func deleteChannel(c *Call) (string, error) {
	return channelsPath, channel.Delete(c.Ctx(), c.Project, c.Param("channel"))
}

// testChannel leaves the outcome in the history of alerts, from which the page shows it.
func testChannel(c *Call) (string, error) {
	tested, err := findChannel(c, cmp.Or(c.Param("channel"), channel.FirstID))
	if err != nil {
		return "", err
	}
	watcher := alert.Watcher{Describe: web.NewAlertWords(i18n.English, views.All()).Message}
	return channelsPath, watcher.SendTest(c.Ctx(), c.Project, tested, c.Now())
}

// setWebhook takes the first release's form, in which an empty address removed the webhook.
func setWebhook(c *Call) (string, error) {
	if strings.TrimSpace(c.PostForm("address")) == "" {
		return channelsPath, channel.Delete(c.Ctx(), c.Project, channel.FirstID)
	}
	return channelsPath, alert.PutChannel(c.Ctx(), c.Project, channel.FirstWebhook(c.PostForm("address")), c.Now())
}

// postedChannels keeps those of a form's channels that exist.
func postedChannels(c *Call) (ids []string, err error) {
	channels, err := channel.Read(c.Ctx(), c.Project)
	for _, chosen := range channels.Named(c.PostFormArray("channel")) {
		ids = append(ids, chosen.ID)
	}
	return ids, err
}
