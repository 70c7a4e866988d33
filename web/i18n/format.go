package i18n

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/shopspring/decimal"
	"golang.org/x/text/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"footfall/calendar"
	"footfall/query"
	"footfall/report"
)

// NoValue stands where a number does not exist, such as a rate of nobody.
const NoValue = "–"

// Format writes a cell for people to read.
func (l *Locale) Format(kind report.Type, cell any) string {
	switch value := cell.(type) {
	case nil:
		return NoValue
	case string:
		if value == "" {
			return l.T("(not set)")
		}
		return value
	case bool:
		if value {
			return l.T("Yes")
		}
		return l.T("No")
	case calendar.Day:
		return l.Day(value)
	case time.Time:
		return l.Moment(value)
	}
	switch kind {
	case report.Rate:
		return percent(100 * report.Float(cell))
	case report.Seconds:
		return l.duration(report.Float(cell))
	case report.Money:
		return grouped(exact(cell).StringFixed(2))
	}
	number := exact(cell)
	if number.Abs().LessThan(decimal.NewFromInt(1)) {
		return number.Round(4).String()
	}
	return grouped(number.Round(2).String())
}

// FormatIn is Format with a column's currency.
func (l *Locale) FormatIn(column report.Column, cell any) string {
	text := l.Format(column.Type, cell)
	if column.Type != report.Money || column.Currency == "" || cell == nil {
		return text
	}
	unit, err := currency.ParseISO(column.Currency)
	symbol := message.NewPrinter(language.English).Sprint(currency.Symbol(unit))
	if err != nil || symbol == column.Currency {
		return text + " " + column.Currency
	}
	digits, _ := strings.CutPrefix(text, "-")
	return strings.TrimSuffix(text, digits) + symbol + digits
}

// Hour names the hour that begins at a moment.
func (l *Locale) Hour(start time.Time) string {
	day := calendar.DayOf(start)
	return l.T("%[1]s, %[2]s", l.Weekday(day), l.Day(day)) + start.Format(" 15:04")
}

// Count writes any whole number with its digits grouped.
func (l *Locale) Count(number any) string { return grouped(fmt.Sprint(number)) }

func exact(cell any) decimal.Decimal {
	switch value := cell.(type) {
	case decimal.Decimal:
		return value
	case int64:
		return decimal.NewFromInt(value)
	}
	return decimal.NewFromFloat(report.Float(cell))
}

func grouped(number string) string {
	digits, negative := strings.CutPrefix(number, "-")
	whole, _, _ := strings.Cut(digits, ".")
	parsed, err := decimal.NewFromString(whole)
	if err != nil {
		return number
	}
	text := humanize.BigComma(parsed.BigInt()) + digits[len(whole):]
	if negative {
		return "-" + text
	}
	return text
}

// percent keeps a rare thing from looking like one that never happens.
func percent(hundredths float64) string {
	if size := math.Abs(hundredths); size >= 0.0005 && size < 0.05 {
		return fmt.Sprintf("%.3f%%", hundredths)
	}
	return fmt.Sprintf("%.1f%%", hundredths)
}

func (l *Locale) duration(seconds float64) string {
	switch whole := int64(math.Round(seconds)); {
	case seconds <= -0.0005:
		return "-" + l.duration(-seconds)
	case seconds < 2: // such as load times
		return l.T("%ss", decimal.NewFromFloat(seconds).Round(3).String())
	case whole < 60:
		return l.T("%ss", humanize.FtoaWithDigits(math.Round(seconds*10)/10, 1))
	case whole < 3600:
		return l.T("%dm %02ds", whole/60, whole%60)
	case whole < 48*3600:
		return l.T("%dh %02dm", whole/3600, whole/60%60)
	default:
		return l.T("%sd %dh", l.Count(whole/86400), whole/3600%24)
	}
}

// Day writes a date with its year.
func (l *Locale) Day(day calendar.Day) string { return day.Time().Format(l.T("Jan 2, 2006")) }

// Moment writes a time to the second.
func (l *Locale) Moment(moment time.Time) string { return moment.Format(l.T("Jan 2, 2006 15:04:05")) }

// Days writes a range of days.
func (l *Locale) Days(from, to calendar.Day) string {
	switch {
	case from == to:
		return l.Day(from)
	case from.Time().Year() == to.Time().Year():
		return l.T("%[1]s – %[2]s, %[3]d", l.ShortDay(from), l.ShortDay(to), to.Time().Year())
	}
	return l.Day(from) + " – " + l.Day(to)
}

// Weekday names the day of the week briefly.
func (l *Locale) Weekday(day calendar.Day) string { return l.T(day.Time().Format("Mon")) }

// ShortDay writes a date without its year.
func (l *Locale) ShortDay(day calendar.Day) string { return day.Time().Format(l.T("Jan 2")) }

// Period names the period of a table that begins on a day.
func (l *Locale) Period(meta report.Meta, day calendar.Day) string {
	switch meta.Interval {
	case query.Monthly:
		return day.Time().Format(l.T("Jan 2006"))
	case query.Weekly:
		return l.Days(day, day+6)
	case query.Whole:
		return l.Days(meta.From, meta.To)
	}
	return l.T("%[1]s, %[2]s", l.Weekday(day), l.Day(day))
}

// Tick names a period briefly, for an axis.
func (l *Locale) Tick(meta report.Meta, day calendar.Day) string {
	switch {
	case meta.Interval == query.Monthly || meta.Interval == query.Whole:
		return l.Period(meta, day)
	case meta.To-meta.From > 365:
		return l.Day(day)
	}
	return l.ShortDay(day)
}

// RoundDuration writes seconds in the largest unit that leaves a whole number.
func (l *Locale) RoundDuration(seconds int64) string {
	switch {
	case seconds == 0 || seconds%60 != 0:
		return l.T("%ss", l.Count(seconds))
	case seconds%3600 != 0:
		return l.T("%sm", l.Count(seconds/60))
	case seconds%86400 != 0:
		return l.T("%sh", l.Count(seconds/3600))
	}
	return l.T("%sd", l.Count(seconds/86400))
}

var lengthWords = map[string][2]string{
	"s": {"1 second", "%d seconds"}, "m": {"1 minute", "%d minutes"}, "h": {"1 hour", "%d hours"},
	"d": {"1 day", "%d days"}, "w": {"1 week", "%d weeks"},
}

// Length puts a parameter such as 1d or 90m into words, and leaves any other text as it is.
func (l *Locale) Length(text string) string {
	digits := strings.TrimRight(text, "smhdw")
	words, known := lengthWords[text[len(digits):]]
	switch count, err := strconv.Atoi(digits); {
	case err != nil || !known:
		return text
	case count == 1:
		return l.T(words[0])
	default:
		return l.T(words[1], count)
	}
}
