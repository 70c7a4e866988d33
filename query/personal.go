package query

import (
	"regexp"
	"slices"
	"strings"
)

// personalFields name a person, or one of their sessions, events or orders, in whichever report they stand.
var personalFields = []string{"user", "visitor", "account", "buyer", "session", "ip", "id", "order"}

// personalProperty knows the usual names of properties that say who somebody is.
var personalProperty = regexp.MustCompile(`(?i)(` +
	`(e-?mail|phone|mobile|address|street|birthday|passport|password|token|idfa|imei)(.?(address|number|hash))?|` +
	`[^a-z](ip|tel|uid|ssn|dob|user|account|customer|buyer|visitor)|` +
	`(user|account|customer|member|buyer|visitor|session|order|device|anonymous|distinct)[^a-z]?id|` +
	`(first|last|full|sur|user|nick|display|customer)[^a-z]?\$?name)$`)

// IsPersonal reports whether a field identifies people, as far as its name tells.
func IsPersonal(field string) bool {
	if strings.HasPrefix(field, PropertyPrefix) || strings.HasPrefix(field, UserPropertyPrefix) || IsLookupName(field) {
		return personalProperty.MatchString(field) || PersonalText.MatchString(field)
	}
	return slices.Contains(personalFields, field)
}

// IsFreeText reports whether a field's values may hold anything, such as an address within a page's path.
func (f Field) IsFreeText() bool { return f.Type == Text || f.Type == List }

// PersonalPattern finds, in Go and in ClickHouse, what has the shape of personal data.
const PersonalPattern = `(?i)` +
	`[^\s/?&=@"',;<>()]+(@|%40)[\pL\d-]+(\.[\pL\d-]+)+|` + // e-mail addresses
	`\b\d{1,3}(\.\d{1,3}){3}\b|\b[23f][0-9a-f]{3}(:[0-9a-f]{0,4}){2,7}|` + // network addresses
	`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,}|\+?\d{9,}|` + // UUIDs, hashes and long numbers
	`\+\d{1,3}[ .(-][\d .()-]{5,}\d\d|(\(\d{3}\) ?|\b\d{3}[.-])\d{3}[ .-]\d{4}\b|` + // phone numbers
	`/(u|users?|profiles?|customers?|members?|people)/[^/\s*]+|` + // people's pages, by id or by name
	`/(accounts?|orders?)/[^/\s]*\d[^/\s]*|` + // there a word names a page, such as settings
	`/@[^/\s]+|` + // handles
	`[?#]\S*=\S*` // query strings, and fragments such as #access_token=…

// PersonalText is PersonalPattern compiled.
var PersonalText = regexp.MustCompile(PersonalPattern)

// PersonalTextIn is PersonalText that also finds whatever follows some folders in a path. The root is "".
func PersonalTextIn(folders []string) (*regexp.Regexp, error) {
	pattern := PersonalPattern
	for _, folder := range folders {
		if folder == "" {
			pattern += `|^/[^/\s*]+`
		} else {
			pattern += `|/` + regexp.QuoteMeta(strings.ToValidUTF8(folder, "\uFFFD")) + `/[^/\s*]+`
		}
	}
	return regexp.Compile(pattern)
}
