package datatype

import (
	"fmt"
	"time"
)

const (
	// Longer runs of digits are ids, which a Float64 would round, and after a plus they are telephone numbers.
	numberPattern = `^((-?(0|[1-9]\d{0,14})|\+(0|[1-9]\d{0,5}))(\.\d+)?|[-+]?\.\d+)([eE][-+]?[01]?\d{1,2})?$`
	// With 16 significant digits or more, two decimals may round to one Float64.
	precisePattern = `^[-+]?[0.]*[1-9](\.?\d){14,}\.?[1-9]0*$`
	timePattern    = `^(19|2[0-2])\d\d-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])` +
		`([T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?(Z|[-+]\d\d(:?\d\d)?)?)?$`
	// Four parts make an address, and four digits at the end a date.
	versionPattern = `^v?\d{1,4}\.\d+\.(\d{1,3}|\d{5,})([-+][0-9A-Za-z.+-]+)?$`
)

// IsNumberSQL is the condition that a text is a number, which toFloat64OrNull then reads.
func IsNumberSQL(text string) string { return matchSQL(text, numberPattern) }

// NumberTextSQL gives a text if it is a number, and else the empty text.
func NumberTextSQL(text string) string { return "extract(" + text + ", '(" + numberPattern + ")')" }

// CanonicalNumberSQL writes equal numbers alike, and leaves any other text as it is. Adding 0 takes the sign off -0.
func CanonicalNumberSQL(text string) string {
	return fmt.Sprintf(`multiIf(NOT %s, %s, length(%[2]s) > 16 AND %s, replaceRegexpAll(%[2]s, unhex('%[4]x'), ''),
		toString(toFloat64OrZero(%[2]s) + 0))`, IsNumberSQL(text), text, matchSQL(text, precisePattern), `^\+|0+$`)
}

// IsBooleanSQL is the condition that a text is true or false, in any letter case.
func IsBooleanSQL(text string) string {
	return fmt.Sprintf("(length(%s) <= 5 AND lower(%[1]s) IN ('true', 'false'))", text)
}

// ListSQL gives an Array(String): the elements of a JSON array, none for the empty text, or else the one value.
func ListSQL(text string) string {
	text = "CAST(" + text + " AS String)"
	return fmt.Sprintf("multiIf(%s = '', [], %s, JSONExtract(%[1]s, 'Array(String)'), [%[1]s])", text, isListSQL(text))
}

// IsTimeSQL is the condition that a value of a property of times is one. It only looks for the year, which is quick.
func IsTimeSQL(text string) string {
	return fmt.Sprintf("(%s > '1900' AND %[1]s < '2300' AND substring(%[1]s, 5, 1) = '-')", text)
}

// IsBeforeSQL is the condition that an ISO date or time lies before a moment. One that names no zone is on the
// moment's own clock. Only those near the moment are parsed, since comparing text is many times quicker.
func IsBeforeSQL(text string, moment time.Time) string {
	_, offset := moment.Zone()
	date := func(days int) string { return moment.AddDate(0, 0, days).Format(time.DateOnly) }
	near := "CAST(" + text + " AS String)"
	return fmt.Sprintf(`multiIf(%s < '%s', 1, %[1]s >= '%[3]s', 0,
		toUnixTimestamp64Milli(parseDateTime64BestEffortOrZero(%s, 3, 'UTC')) < %d + if(%s, 0, %d))`,
		text, date(-2), date(3), near, moment.UnixMilli(), matchSQL(near, ":.*[Z+-]"), 1000*offset)
}

// KindSQL gives a number for the type that one value looks like, which CountsSQL adds up.
// Most text is told by its first character, and never meets a pattern.
func KindSQL(text string) string {
	return fmt.Sprintf(`multiIf(%s >= ':' AND NOT startsWith(%[1]s, 'v'), multiIf(%s, 2, %s, 4, 0),
		%s, 3, %s, 1, %s, 5, 0)`,
		text, IsBooleanSQL(text), isListSQL(text), matchSQL(text, timePattern), IsNumberSQL(text),
		matchSQL(text, versionPattern))
}

// CountsSQL selects the fields of Counts from rows that have a KindSQL, and stand for some number of values each.
func CountsSQL(kind, values string) string {
	return fmt.Sprintf(`sum(%[2]s) AS total, sumIf(%[2]s, %[1]s = 1) AS numbers, sumIf(%[2]s, %[1]s = 2) AS booleans,
		sumIf(%[2]s, %[1]s = 3) AS times, sumIf(%[2]s, %[1]s = 4) AS lists, sumIf(%[2]s, %[1]s = 5) AS versions`,
		kind, values)
}

func isListSQL(text string) string {
	return fmt.Sprintf("(startsWith(%s, '[') AND isValidJSON(%[1]s))", text)
}

// matchSQL spells the pattern in hex, because the driver would take its braces and question marks for parameters.
func matchSQL(text, pattern string) string {
	return fmt.Sprintf("match(%s, unhex('%x'))", text, pattern)
}
