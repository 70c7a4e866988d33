// Package mail sends letters through the configured SMTP server.
package mail

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/textproto"
	"strings"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"footfall/config"
)

// Letter is one mail, without its recipient.
type Letter struct {
	// ID, if set, makes the Message-ID, by which a mailbox can tell a repeat.
	ID            string
	Subject, Text string
	// HTML, if set, is shown in place of Text. It refers to its Images, which are PNG files, as cid:NAME.
	HTML   string
	Images []Image
	// Unsubscribe is the address of the page where the reader can stop such letters.
	Unsubscribe string
}

// Image is a picture inside a letter.
type Image struct {
	Name string
	PNG  []byte
}

// Send hands a letter for one recipient to the server. It logs a failure, since pages give only its kind.
func Send(ctx context.Context, settings config.Mail, to string, letter Letter) error {
	message, err := letter.message(settings.From, to)
	if err == nil {
		err = withClient(ctx, settings, func(client *gomail.Client) error { return client.Send(message) })
	}
	if err == nil || message.IsDelivered() { // a fault after the server took the letter must not repeat it
		return nil
	}
	slog.Warn("a mail was not sent", "error", err)
	return err
}

// Probe connects and signs in, and sends nothing.
func Probe(ctx context.Context, settings config.Mail) error {
	return withClient(ctx, settings, func(*gomail.Client) error { return nil })
}

// ReplyCode is the SMTP code with which the server refused, or 0 for any other failure.
func ReplyCode(err error) int {
	if refusal, ok := errors.AsType[*gomail.SendError](err); ok {
		return refusal.ErrorCode()
	}
	if refusal, ok := errors.AsType[*textproto.Error](err); ok {
		return refusal.Code
	}
	return 0
}

func (l Letter) message(from, to string) (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := cmp.Or(message.From(from), message.To(to)); err != nil {
		return message, err
	}
	message.Subject(headerText(l.Subject))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	if sender := message.GetFrom()[0].Address; l.ID != "" {
		message.SetMessageIDWithValue(l.ID + sender[strings.LastIndex(sender, "@"):])
	}
	if l.Unsubscribe != "" {
		message.SetGenHeader(gomail.HeaderListUnsubscribe, "<"+l.Unsubscribe+">")
	}
	message.SetBodyString(gomail.TypeTextPlain, l.Text)
	if l.HTML != "" {
		message.AddAlternativeString(gomail.TypeTextHTML, l.HTML)
	}
	for _, image := range l.Images {
		if err := message.EmbedReader(image.Name, bytes.NewReader(image.PNG)); err != nil {
			return message, err
		}
	}
	return message, nil
}

// headerText makes one line, in which nothing passes for an encoded word.
func headerText(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsControl(r) || unicode.IsSpace(r) })
	return strings.ReplaceAll(strings.Join(words, " "), "=?", "=\u200b?")
}
