package web

import (
	"slices"

	"footfall/alert"
	"footfall/channel"
)

var kindNames = map[channel.Kind]string{
	channel.Slack: "Slack", channel.Discord: "Discord", channel.Teams: "Microsoft Teams", channel.Feishu: "Feishu or Lark",
	channel.DingTalk: "DingTalk", channel.WeCom: "WeCom", channel.Mail: "Mail", channel.Webhook: "Plain webhook",
}

// ServiceName names a kind of channel.
func (p *Page) ServiceName(kind channel.Kind) string { return p.T(kindNames[kind]) }

// Services lists the kinds of channel.
func (*Page) Services() []channel.Kind { return channel.Kinds }

// SendsMail reports whether the project's installation has a mail server.
func (p *Page) SendsMail() bool { return p.Project.Store.Config.Mail.IsSet() }

// ChannelRow is a line of the list of channels.
type ChannelRow struct {
	*channel.Channel
	// Tested is the latest test, if there was one.
	Tested *alert.Message
}

// ChannelRows pairs each channel with its latest test.
func ChannelRows(channels channel.Channels, board *alert.Board) (rows []ChannelRow) {
	for _, c := range channels {
		row := ChannelRow{Channel: c}
		for _, m := range board.Messages {
			if m.Event == alert.Tested && len(m.Deliveries) > 0 && m.Deliveries[0].Channel == c.ID {
				row.Tested = m
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// Choice is a channel or a member that a form can tick.
type Choice struct {
	ID, Name, Detail string
	Chosen           bool
}

// ChannelChoices offers channels by name, and shows nothing of their addresses.
func (p *Page) ChannelChoices(channels channel.Channels, chosen []string) (choices []Choice) {
	for _, c := range channels {
		choices = append(choices, Choice{c.ID, c.Name, p.ServiceName(c.Kind), slices.Contains(chosen, c.ID)})
	}
	return choices
}

var resultLabels = map[channel.Result]string{
	"": "Waiting", channel.Delivered: "Delivered", channel.Accepted: "Accepted by the workflow",
	channel.Unconfirmed: "The receiver did not confirm it", channel.Busy: "The receiver is busy",
	channel.TimedOut: "The receiver took too long", channel.Unreachable: "The receiver could not be reached",
	channel.Untrusted: "The receiver's certificate is not trusted", channel.Forbidden: "Not sent: forbidden address",
	channel.NotMade: "Not sent: it could not be worked out", channel.NoChannel: "Not sent: no channel",
	channel.NoMail: "Not sent: no mail server", channel.NoAccess: "Not sent: no longer a member",
	channel.Cancelled: "Not sent: cancelled",
}

var reasonLabels = map[channel.Reason]string{
	channel.WrongSignature: "check the signing secret and the server's clock",
	channel.NoKeyword:      "the bot asks for a keyword",
	channel.WrongIP:        "the bot does not allow this server's IP address",
	channel.Insecure:       "check the bot's signing secret, keywords and allowed IP addresses",
	channel.NoBot:          "the bot is gone, or its address is wrong",
	channel.WrongKind:      "this is a chat service, so choose it in the channel's settings",
	channel.WrongLogin:     "check the mail server's user name and password",
}

// Outcome says how an attempt to deliver ended.
func (p *Page) Outcome(outcome channel.Outcome) string {
	switch {
	case outcome.Result != channel.Rejected:
		return p.T(resultLabels[outcome.Result])
	case outcome.Code == 0:
		return p.T("The receiver answered %d", outcome.Status)
	case outcome.Reason == "":
		return p.T("Refused with code %d", outcome.Code)
	}
	return p.T("%s: %v", p.T("Refused with code %d", outcome.Code), p.T(reasonLabels[outcome.Reason]))
}

// DeliveryLine stands for the deliveries of a message that went the same way and ended alike.
type DeliveryLine struct {
	Name, Text string
	Failed     bool
	// Mailbox says that Name is an address.
	Mailbox bool
	Count   int
}

// DeliveryLines sums up a message's deliveries. Only an administrator learns which mailbox failed.
func (p *Page) DeliveryLines(deliveries channel.Deliveries) (lines []*DeliveryLine) {
	for _, d := range deliveries {
		line := &DeliveryLine{Name: d.Name, Text: p.Outcome(d.Outcome), Failed: d.Outcome.Failed(), Count: 1}
		if line.Failed && p.IsAdmin && d.Mailbox.Email != "" {
			line.Name, line.Mailbox = d.Mailbox.Email, true
		} else if d.Channel == "" {
			line.Name = p.T("Members")
		}
		if d.Pending() && d.Attempts > 0 {
			line.Text += " · " + p.T("will try again")
		}
		isAlike := func(other *DeliveryLine) bool { return other.Name == line.Name && other.Text == line.Text }
		if i := slices.IndexFunc(lines, isAlike); i >= 0 {
			lines[i].Count++
		} else {
			lines = append(lines, line)
		}
	}
	return lines
}
