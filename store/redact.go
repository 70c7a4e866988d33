package store

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"

	"footfall/store/schema"
)

// truncateIP keeps 24 bits of an IPv4 address and 48 of an IPv6 one. Anything else, such as a host's
// name, cannot be made vague, and becomes empty.
func truncateIP(text string) string {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	bits := 48
	if address = address.Unmap(); address.Is4() {
		bits = 24
	}
	return netip.PrefixFrom(address, bits).Masked().Addr().String()
}

// TruncatedIPSQL is truncateIP for the column ip.
const TruncatedIPSQL = `multiIf(
	isIPv4String(replaceRegexpOne(lower(ip), '^::ffff:', '')), concat(extract(ip, '[0-9]+[.][0-9]+[.][0-9]+[.]'), '0'),
	isIPv6String(ip), toString(tupleElement(IPv6CIDRToRange(toIPv6OrDefault(ip), 48), 1)), '')`

var addressPatterns = []*regexp.Regexp{
	regexp.MustCompile(`\d{1,3}(\.\d{1,3}){3}`),
	regexp.MustCompile(`(?i)[0-9a-f]{4}(:[0-9a-f]{0,4}){2,7}`),
}

// Redact returns a rejected line, and the value at fault in it, as they may be stored.
func (s *PrivacyFilter) Redact(text, detail string) (string, string) {
	if len(s.users) > 0 {
		unescaped, _ := url.QueryUnescape(text)
		if s.namesErased(text) || unescaped != text && s.namesErased(unescaped) {
			return "(erased)", ""
		}
	}
	if s.truncateIPs {
		truncate := func(found string) string { return cmp.Or(truncateIP(found), found) }
		for _, pattern := range addressPatterns {
			text, detail = pattern.ReplaceAllStringFunc(text, truncate), pattern.ReplaceAllStringFunc(detail, truncate)
		}
	}
	return text, detail
}

// maxIDWords is enough for a UUID or an e-mail address behind a prefix.
const maxIDWords = 12

// namesErased tries every run of words as an id, because a rejected line has no fields to look in.
func (s *PrivacyFilter) namesErased(text string) bool {
	starts := []int{0}
	for end := 0; end <= len(text); end++ {
		if end < len(text) && isWordByte(text[end]) {
			continue
		}
		if slices.ContainsFunc(starts, func(start int) bool { return s.erased(schema.Key(text[start:end])) }) {
			return true
		}
		starts = append(starts[max(0, len(starts)+1-maxIDWords):], end+1)
	}
	return false
}

func isWordByte(c byte) bool {
	return c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
