package channel

import (
	"cmp"
	"sort"
	"strings"
	"time"

	"footfall/mail"
)

// maxLink keeps a link from crowding out the text.
const maxLink = 500

// Message is what is sent, in a form from which every service's own is made.
type Message struct {
	// ID stays the same on every attempt.
	ID string
	// Text is plain. Its first line heads it, and its last lines go first where a service has no room.
	Text string
	// URL, which may be empty, leads to the page that has more.
	URL string
	// Payload makes the body for a plain webhook, from the text as Slack would get it.
	Payload func(text string) any
	// Letter, if it has a subject, is what mailboxes get in place of the text.
	Letter mail.Letter
}

func (m Message) letter() mail.Letter {
	letter := m.Letter
	if letter.ID = m.ID; letter.Subject == "" {
		const longestSubject = 150
		heading, _, _ := strings.Cut(m.Text, "\n")
		letter.Subject, letter.Text = shortened(heading, longestSubject), strings.TrimSpace(m.Text+"\n\n"+m.URL)
	}
	return letter
}

// call is a message on its way to one channel.
type call struct {
	Message
	secret string
	now    time.Time
}

// linked puts the link after a text: on the same line, unless the text has several.
func (c call) linked(text string) string {
	if c.URL == "" {
		return text
	} else if strings.Contains(text, "\n") {
		return text + "\n" + c.URL
	}
	return text + " " + c.URL
}

// fitted shortens the call's text until the service takes it.
func (s service) fitted(c call) call {
	if s.fits == nil || s.fits(s.body(c)) {
		return c
	}
	if len(c.URL) > maxLink {
		c.URL = ""
	}
	whole := c.Text
	tooLong := sort.Search(len(whole)+1, func(length int) bool {
		c.Text = shortened(whole, length)
		return !s.fits(s.body(c))
	})
	c.Text = shortened(whole, max(tooLong-1, 0))
	return c
}

// shortened keeps at most some characters, and only whole lines if it can, so that no number loses its last digits.
func shortened(text string, length int) string {
	letters := []rune(text)
	if len(letters) <= length {
		return text
	}
	kept := string(letters[:length])
	return cmp.Or(kept[:strings.LastIndex(kept, "\n")+1], kept[:strings.LastIndex(kept, " ")+1], kept) + "…"
}
