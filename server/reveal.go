package server

import (
	"net/url"
	"time"
)

const revealCookie = "footfall_reveal"

// reveal sends the browser on to a page that shows a new link or key once. Showing it in the answer to the
// form would make another at every reload.
func reveal(c *Call, path, advice, secret string) error {
	values := url.Values{"path": {path}, "to": {c.who.account.ID}, "advice": {advice}, "secret": {secret}}
	setPrivateCookie(c, revealCookie, values.Encode(), time.Minute)
	return c.SeeOther(path)
}

// takeRevealed returns what waits to be shown on this page, if anything.
func takeRevealed(c *Call) (advice, secret string) {
	cookie, err := c.Request.Cookie(revealCookie)
	if err != nil || c.who.account == nil {
		return "", ""
	}
	values, _ := url.ParseQuery(cookie.Value)
	if values.Get("path") != c.Request.URL.Path || values.Get("to") != c.who.account.ID {
		return "", ""
	}
	setPrivateCookie(c, revealCookie, "", -time.Second)
	c.Header("Cache-Control", "no-store")
	return values.Get("advice"), values.Get("secret")
}
