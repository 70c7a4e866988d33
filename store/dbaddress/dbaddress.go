// Package dbaddress reads the address of a database that is not Footfall's own. No message may quote such an address,
// as any part of a malformed one may be the password.
package dbaddress

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
)

// Address is scheme://user:password@host:port/database?options.
type Address struct {
	User, Password, Database string
	Options                  url.Values

	place *url.URL
}

// Is reports whether text is meant as the address of a database, even one that Parse refuses.
// Such text must not be shown.
func Is(text string) bool {
	login, _, hasLogin := strings.Cut(text, "@")
	return strings.Contains(text, "://") || HasScheme(text, "mysql", "postgres", "postgresql") ||
		hasLogin && strings.Contains(login, ":") || strings.Contains(text, " password=")
}

// HasScheme reports whether text begins with one of some schemes.
func HasScheme(text string, schemes ...string) bool {
	scheme, _, found := strings.Cut(text, ":")
	return found && slices.Contains(schemes, strings.ToLower(scheme))
}

// Parse accepts only the options that are named. It cuts the login off at the last @, because url.Parse would take
// a password's / or # for the end of the host.
func Parse(text string, options ...string) (address Address, ok bool) {
	_, rest, _ := strings.Cut(text, "://")
	at := strings.LastIndex(rest, "@")
	place, err := url.Parse("db://" + rest[at+1:]) // only after a scheme may the host be empty
	if at < 0 || err != nil || len(place.Path) < 2 {
		return address, false
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	for option := range place.Query() {
		if !slices.Contains(options, option) {
			return address, false
		}
	}
	address = Address{unescape(user), unescape(password), place.Path[1:], place.Query(), place}
	return address, !strings.ContainsAny(user, "/?") // or else the @ was in an option
}

// Server is host:port.
func (a Address) Server(usualPort string) string {
	return net.JoinHostPort(cmp.Or(a.place.Hostname(), "localhost"), cmp.Or(a.place.Port(), usualPort))
}

// unescape leaves text with a bare % as it was typed.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
