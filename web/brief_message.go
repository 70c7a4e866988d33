package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"footfall/calendar"
	"footfall/channel"
	"footfall/digest"
	"footfall/mail"
	"footfall/query"
	"footfall/store"
)

// digestPayload is the body of a digest for a plain webhook.
type digestPayload struct {
	Text     string `json:"text"`
	Markdown bool   `json:"mrkdwn"`

	ID        string         `json:"id"`
	Event     string         `json:"event"`
	Time      time.Time      `json:"time"`
	Project   string         `json:"project"`
	Dashboard string         `json:"dashboard"`
	Every     query.Interval `json:"every"`
	From      calendar.Day   `json:"from"`
	To        calendar.Day   `json:"to"`
	URL       string         `json:"url,omitempty"`
}

// DigestSender returns the sender whose digests this site words.
func (s *Site) DigestSender() digest.Sender { return digest.Sender{Compose: s.composeDigest} }

func (s *Site) composeDigest(
	ctx context.Context, p *store.Project, d *digest.Digest, issue *digest.Issue, now time.Time,
) (channel.Message, error) {
	b, err := s.NewBrief(ctx, p, d, issue.Period, now)
	if err != nil {
		return channel.Message{}, err
	}
	html, err := b.Render("brief", b)
	text := b.Text()
	return channel.Message{
		ID: issue.ID, Text: text, URL: b.Link(),
		Letter: mail.Letter{
			Subject: b.Subject(), Text: text + "\n\n" + b.Link() + "\n\n" + b.T("Manage digests") + ": " + b.ManageURL(),
			HTML: string(html), Images: b.images, Unsubscribe: b.ManageURL(),
		},
		Payload: func(text string) any {
			return digestPayload{
				Text: text, ID: issue.ID, Event: "digest", Time: issue.Time.In(p.Location), Project: p.Name,
				Dashboard: b.NameOf(b.Board.Named), Every: d.Every, From: b.Period.From, To: b.Period.To, URL: b.Link(),
			}
		},
	}, err
}

// Subject heads the digest.
func (b *Brief) Subject() string {
	return "[" + b.Project.Name + "] " + b.T("%s: %v", b.NameOf(b.Board.Named), b.PeriodName())
}

// Text is the digest for a chat, and for a mail program that shows no HTML. What matters most comes first, since a
// service may have no room for the rest.
func (b *Brief) Text() string {
	paragraphs := [][]string{append([]string{b.Subject(), b.Against}, b.Notes...)}
	if c := b.Cause; c != nil {
		move := joined(c.Panel.Title, valueText(c.Figure.Label, c.Figure.Value, c.Figure.Change))
		paragraphs = append(paragraphs, []string{
			b.T("%s: %v", b.T("Largest move"), move), joined(c.Finding, c.Share), c.Sentence,
		})
	}
	for _, panel := range b.Panels {
		if panel.Card == nil {
			paragraphs = append(paragraphs, panel.lines())
		}
	}
	var texts []string
	for _, lines := range append(paragraphs, []string{b.LeftOutNote()}) {
		for i, line := range lines { // a value from the data cannot start a line of its own
			lines[i] = strings.Join(strings.Fields(line), " ")
		}
		texts = append(texts, strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

// LeftOutNote says how many panels the digest must not hold.
func (b *Brief) LeftOutNote() string {
	if b.LeftOut == 0 {
		return ""
	}
	return b.T("Panels left out because they list or single out people: %d.", b.LeftOut)
}

func (p *BriefPanel) lines() []string {
	lines := append([]string{p.Title, p.Caption}, p.Sentences...)
	if len(p.Charts) == 1 {
		lines[0] += " " + p.Charts[0].Line
	}
	for _, group := range p.Figures {
		for _, figure := range group.Figures {
			lines = append(lines, "• "+valueText(joined(group.Name, figure.Label), figure.Value, figure.Change))
		}
	}
	if p.Figures != nil {
		return append(lines, p.groupLines()...)
	}
	for _, list := range p.Lists {
		lines = append(lines, list.Name)
		for _, row := range list.Rows {
			lines = append(lines, "• "+valueText(row.Name.Text, row.Value.Text, row.Value.Change))
		}
	}
	for _, table := range p.Tables {
		lines = append(append(lines, table.Label), tableLines(table)...)
	}
	return lines
}

// groupLines gives a line to each leading group of a breakdown: its last step, if it has a list of its own.
func (p *BriefPanel) groupLines() (lines []string) {
	if p.result.Get("by") == "" {
		return nil
	}
	for _, list := range p.Lists {
		rows := list.Rows[:min(len(list.Rows), briefGroups)]
		if len(p.Lists) > 1 && p.result.View.ChartsWholeRange {
			rows = list.Rows[max(len(list.Rows)-1, 0):]
		}
		for _, row := range rows {
			lines = append(lines, "• "+valueText(joined(list.Name, row.Name.Text), row.Value.Text, row.Value.Change))
		}
	}
	return lines
}

func tableLines(table *Grid) (lines []string) {
	for _, row := range table.Rows {
		var cells []string
		for i, cell := range row {
			if i < len(table.Head) && table.Head[i].Numeric {
				cell.Text = valueText(table.Head[i].Label, cell.Text, cell.Change)
			}
			cells = append(cells, cell.Text)
		}
		lines = append(lines, "• "+joined(cells...))
	}
	return lines
}

func valueText(label, value string, change *Change) string {
	if change == nil {
		return label + ": " + value
	}
	return label + ": " + value + " (" + change.WithArrow() + ")"
}

// WithArrow writes the change with its direction.
func (c *Change) WithArrow() string {
	return cmp.Or(map[string]string{"up": "↑", "down": "↓"}[c.Direction], "±") + c.Text
}
