package format

import (
	"cmp"
	"errors"
	"net/netip"
	"regexp"
	"strings"
)

var (
	errAddress = errors.New("the client's address is not an IP address or a host's name")
	hostName   = regexp.MustCompile(`^(localhost|[\w-]+(\.[\w-]+)+)$`)
	// sharedRange lies inside carriers' and clouds' networks.
	sharedRange = netip.MustParsePrefix("100.64.0.0/10")
)

// parseAddress reads an IP address, and returns it without any port.
func parseAddress(text string) (address netip.Addr, bare string, ok bool) {
	if len(text) < 3 || text[0]-'0' > 9 && !strings.Contains(text, ":") { // spares most other text the making of an error
		return address, "", false
	}
	if colon := strings.LastIndexByte(text, ':'); colon > 0 && (text[0] == '[' || strings.IndexByte(text, ':') == colon) {
		text = strings.Trim(text[:colon], "[]")
	}
	address, err := netip.ParseAddr(text)
	return address.Unmap(), text, err == nil
}

func isRoutable(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && !sharedRange.Contains(address)
}

func isPublic(text string) bool {
	address, _, ok := parseAddress(text)
	return ok && isRoutable(address)
}

// clientAddress is the last public address that proxies have forwarded, or else the one that connected if that is
// public, or else the first of all. Either argument may be a list.
func clientAddress(connected, forwarded string) (string, error) {
	var first string
	for _, list := range [...]string{forwarded, connected} {
		var public string
		for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
			address, bare, ok := parseAddress(text)
			if ok && isRoutable(address) {
				public = bare
			}
			if ok {
				first = cmp.Or(first, bare)
			}
		}
		if public != "" {
			return public, nil
		}
	}
	if first == "" && !hostName.MatchString(connected) { // Apache can log names
		return "", fault(errAddress, "address", connected)
	}
	return cmp.Or(first, connected), nil
}
