package store

import (
	"cmp"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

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
	if len(s.erasures) > 0 {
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
		isErased := func(start int) bool {
			return s.erasures[schema.Key(text[start:end])] != 0 && !isFragment(text, start, end)
		}
		if slices.ContainsFunc(starts, isErased) {
			return true
		}
		starts = append(starts[max(0, len(starts)+1-maxIDWords):], end+1)
	}
	return false
}

// shortID is the length below which an id may well be a piece of something else.
const shortID = 8

const monthPattern = `(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|` +
	`oct(ober)?|nov(ember)?|dec(ember)?)`

// datePattern finds what numbers are part of: 12/01/2025, 10:12:00, 12 Dec 2025 and Dec 12, 2025.
var datePattern = regexp.MustCompile(`(?i)\d+([/:]\d+)+|\b(\d{1,2}[ /]+)?` + monthPattern +
	`\.?[ /]+\d{1,4}\b(,? \d{4}\b|(:\d\d)+)?`)

// isFragment reports whether a short run of words is only a piece of a date, a number or a longer id,
// as 12 is of 2025-12-01, 12.50 and user-12.
func isFragment(text string, start, end int) bool {
	if end-start >= shortID {
		return false
	}
	joins := func(mark, beyond int) bool {
		return beyond >= 0 && beyond < len(text) && strings.IndexByte("-._@", text[mark]) >= 0 &&
			isWordByte(text[beyond])
	}
	if joins(start-1, start-2) || joins(end, end+1) {
		return true
	}
	const reach = 24 // the longest date
	from := max(0, start-reach)
	dates := datePattern.FindAllStringIndex(text[from:min(len(text), end+reach)], -1)
	return slices.ContainsFunc(dates, func(date []int) bool {
		return from+date[0] <= start && end <= from+date[1] && date[1]-date[0] > end-start
	})
}

func isWordByte(c byte) bool {
	return c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
