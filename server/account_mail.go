package server

import (
	"log/slog"
	"net/http"
	"strings"

	"footfall/channel"
	"footfall/mail"
	"footfall/store/stream"
	"footfall/web"
	"footfall/web/i18n"
)

const resetPath = "/sign-in/reset"

var errNoMail = Refuse(http.StatusBadRequest,
	"This server sends no mail. Its operator can name an SMTP server in the configuration.")

// mailedLink begins with public_url, and never with what a request says that the server is called.
func mailedLink(c *Call, path string) string { return AddressOf(c.Store.Config) + path }

func paragraphs(texts ...string) string { return strings.Join(texts, "\n\n") + "\n" }

func invitationLetter(c *Call, token string) mail.Letter {
	page, place := c.Page(), "Footfall"
	if c.Project != nil {
		place = page.T("%s on Footfall", c.Project.Name)
	}
	subject := page.T("%[1]s has invited you to %[2]s", c.who.account.DisplayName(), place)
	invited := page.T("%[1]s (%[2]s) has invited you to %[3]s.", c.who.account.DisplayName(), c.who.account.Email, place)
	if token == "" {
		return mail.Letter{Subject: subject, Text: paragraphs(invited, mailedLink(c, "/p/"+c.Project.Name))}
	}
	return mail.Letter{Subject: subject, Text: paragraphs(invited, mailedLink(c, JoinPath+token),
		page.T("The link works once, for 7 days."))}
}

func resetLetter(c *Call, token string) mail.Letter {
	page := c.Page()
	return mail.Letter{Subject: page.T("Choose a new password for Footfall"), Text: paragraphs(
		page.T("An administrator has reset your password. Choose a new one here:"), mailedLink(c, JoinPath+token),
		page.T("The link works once, for 7 days."))}
}

func requestedLetter(l *i18n.Locale, link string) mail.Letter {
	return mail.Letter{Subject: l.T("Choose a new password for Footfall"), Text: paragraphs(
		l.T("Somebody has asked for a new password for this address. Choose one here:"), link,
		l.T("The link works once, for an hour. If you did not ask for it, ignore this mail: your password stays as it is."))}
}

// handOver mails a one-time link if there is a mail server, and shows it in any case, since mail can go astray.
func handOver(c *Call, email, token string, letter mail.Letter) error {
	page := c.Page()
	advice := page.T("Send this link to %s. It works once, for 7 days, and is not shown again.", email)
	if settings := c.Store.Config.Mail; settings.IsSet() {
		if outcome := channel.SendMail(detachedContext(c), settings, email, letter); outcome.Arrived() {
			advice = page.T("This link has been mailed to %s. It works once, for 7 days, and is not shown again.", email)
		} else {
			advice = page.T("The mail was not sent (%s).", page.Outcome(outcome)) + " " + advice
		}
	}
	if token == "" {
		return c.SeeOther(peoplePath(c))
	}
	return reveal(c, peoplePath(c), advice, page.Address+JoinPath+token)
}

func showResetRequest(c *Call, form *web.AccessForm) error {
	if !c.Store.Config.Mail.IsSet() {
		return errNoPage
	}
	return showAccessForm(c, form, "Forgot your password?", "reset-request")
}

// requestReset answers before it looks for the account, so that neither its words nor its speed tell of one.
func (h accountHandlers) requestReset(c *Call, form *web.AccessForm) error {
	settings := c.Store.Config.Mail
	if !settings.IsSet() {
		return errNoPage
	}
	if err := h.directory.AllowResetRequest(c.ClientIP()); err != nil {
		return err
	}
	ctx, words, email, link := detachedContext(c), c.Page().Locale, form.Get("email"), mailedLink(c, JoinPath)
	send := func() error {
		to, token, err := h.directory.RequestReset(ctx, email)
		if err == nil && token != "" { // SendMail logs its own failures
			channel.SendMail(ctx, settings, to, requestedLetter(words, link+token))
		}
		return err
	}
	h.mailing.Go(func() {
		if err := stream.Safely(send); err != nil {
			slog.Error("a password reset failed", "error", err)
		}
	})
	return c.SeeOther(resetPath + "?sent=true")
}
