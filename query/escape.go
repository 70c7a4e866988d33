package query

import (
	"regexp"
	"strings"
)

// A backslash escapes a comma or a bar. Backslashes just before one of those are doubled, and all others
// stand for themselves, so that paths need no escapes.
var escapable = regexp.MustCompile(`\\*[,|]`)

// SplitValues reads values with commas between.
func SplitValues(text string) []string { return split(text, ',') }

// JoinValues is the inverse of SplitValues.
func JoinValues(values []string) string { return join(values, ',') }

// SplitEvents reads names of events with bars between.
func SplitEvents(text string) []string { return split(text, '|') }

// JoinEvents is the inverse of SplitEvents.
func JoinEvents(names []string) string { return join(names, '|') }

// Unescape reads a single value, in which commas and bars may be escaped and need not be.
func Unescape(text string) string { return split(text, 0)[0] }

// Escape is the inverse of Unescape.
func Escape(value string) string { return join([]string{value}, 0) }

func split(text string, separator byte) (values []string) {
	var value strings.Builder
	read := 0
	for _, match := range escapable.FindAllStringIndex(text, -1) {
		backslashes, sign := match[1]-match[0]-1, text[match[1]-1]
		value.WriteString(text[read : match[0]+backslashes/2])
		read = match[1]
		if sign == separator && backslashes%2 == 0 {
			values = append(values, value.String())
			value.Reset()
		} else {
			value.WriteByte(sign)
		}
	}
	return append(values, value.String()+text[read:])
}

func join(values []string, separator byte) string {
	var text strings.Builder
	for i, value := range values {
		text.WriteString(escapable.ReplaceAllStringFunc(value, func(match string) string {
			backslashes, sign := match[:len(match)-1], match[len(match)-1:]
			if sign[0] == separator {
				sign = `\` + sign
			}
			return backslashes + backslashes + sign
		}))
		if i < len(values)-1 {
			text.WriteString(value[len(strings.TrimRight(value, `\`)):] + string(separator))
		}
	}
	return text.String()
}
