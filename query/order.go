package query

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Compare orders the groups of a field of the type, given as text.
func (t Type) Compare(a, b string) int {
	order := 0
	switch {
	case t.Numeric():
		order = cmp.Compare(numberRank(a), numberRank(b))
	case t == Bin:
		order = cmp.Compare(binRank(a), binRank(b))
	case t == Version:
		order = cmp.Compare(VersionKey(a), VersionKey(b))
	}
	return cmp.Or(order, cmp.Compare(a, b))
}

// numberRank puts the empty group first, and any text after the numbers.
func numberRank(text string) float64 {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case text == "":
		return math.Inf(-1)
	case err != nil:
		return math.Inf(1)
	}
	return number
}

var versionNumber = regexp.MustCompile(`[0-9][0-9.]*`)

// VersionKey writes six parts of a version with twenty digits each, so that as text v1.10 is above v1.9.
func VersionKey(version string) string {
	const parts, digits = 6, 20
	key := []byte(strings.Repeat("0", parts*digits))
	for i, part := range strings.Split(versionNumber.FindString(version), ".") {
		if part = part[max(0, len(part)-digits):]; i < parts {
			copy(key[(i+1)*digits-len(part):], part)
		}
	}
	return string(key)
}
