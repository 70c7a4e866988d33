package server

import (
	"net/http"
	"strings"
	"time"

	"footfall/account"
)

// SessionCookie holds the token of whoever is signed in.
const SessionCookie = "footfall_session"

const (
	deviceCookie = "footfall_device"
	deviceLife   = 365 * 24 * time.Hour
)

// overHTTPS says how the browser reached us, or the proxy in front of us.
func overHTTPS(c *Call) bool {
	if scheme, _, found := strings.Cut(c.GetHeader("Origin"), "://"); found {
		return scheme == "https"
	}
	return c.site.public.Scheme == "https" || c.GetHeader("X-Forwarded-Proto") == "https"
}

// setPrivateCookie sets a cookie that no script can read. A negative life deletes it.
func setPrivateCookie(c *Call, name, value string, life time.Duration) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: name, Value: value, Path: c.site.URL("/"), MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: overHTTPS(c), SameSite: http.SameSiteLaxMode,
	})
}

// startSession hands the browser its session, and sends it on.
func startSession(c *Call, grant account.Grant, next string) error {
	setPrivateCookie(c, SessionCookie, grant.Session, account.SessionLife)
	setPrivateCookie(c, deviceCookie, grant.Device, deviceLife)
	return c.SeeOther(localPath(next))
}

// localPath keeps a redirect on this site. Browsers read a backslash as a slash, and skip tabs and line breaks.
func localPath(next string) string {
	path, _, _ := strings.Cut(next, "?")
	if !strings.HasPrefix(path, "/") || strings.Contains(path, "//") || strings.Contains(path, `\`) ||
		strings.ContainsFunc(next, func(r rune) bool { return r < ' ' }) {
		return "/"
	}
	return next
}
