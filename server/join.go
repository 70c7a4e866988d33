package server

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"

	"footfall/account"
	"footfall/config"
	"footfall/web"
)

// JoinPath comes before the token of every one-time link.
const JoinPath = "/join/"

// AddressOf is where people reach a server with these settings, without a slash at the end.
func AddressOf(settings config.Config) string {
	if host, port, err := net.SplitHostPort(settings.Listen); err == nil &&
		(host == "" || net.ParseIP(host).IsUnspecified()) {
		settings.Listen = "localhost:" + port
	}
	return cmp.Or(strings.TrimRight(settings.PublicURL, "/"), "http://"+settings.Listen)
}

// SetupLink returns a new link for the first administrator, or "" if there is an administrator.
func (s *Server) SetupLink(ctx context.Context) (string, error) {
	token, err := s.Accounts.SetupToken(ctx)
	if err != nil || token == "" {
		return "", err
	}
	return s.Address() + JoinPath + token, nil
}

// showJoin leaves the link usable, since chat and mail programs open links to preview them.
func (h accountHandlers) showJoin(c *Call, form *web.AccessForm) (err error) {
	form.Offer, err = h.directory.Offer(c.Ctx(), c.Param("token"))
	if errors.Is(err, account.ErrLink) {
		form.Status = http.StatusNotFound
		return showAccessForm(c, form, "This link no longer works", "dead-link")
	} else if err != nil {
		return err
	}
	if form.Offer.NeedsSignIn() && c.who.account == nil {
		return askToSignIn(c, errSignIn)
	}
	form.SingleSignOn = h.provider != nil && form.Offer.Purpose != account.Setup
	return showAccessForm(c, form, "Welcome", "join")
}

func (h accountHandlers) acceptLink(c *Call, form *web.AccessForm) error {
	token := c.Param("token")
	offer, err := h.directory.Offer(c.Ctx(), token)
	if err != nil {
		return err
	}
	next := "/"
	if offer.Project != "" {
		next = "/p/" + offer.Project
	}
	if offer.NeedsSignIn() && c.who.account != nil {
		if err := h.directory.Join(c.Ctx(), token, c.who.account.ID); err != nil {
			return err
		}
		return c.SeeOther(next)
	}
	grant, err := h.directory.Accept(c.Ctx(), token, account.Details{
		Email: form.Get("email"), Name: form.Get("name"), Password: form.Get("password"),
	})
	if err != nil {
		return err
	}
	return startSession(c, grant, next)
}
