package value

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekday  = `^(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?`
	ordinal  = `(?P<day>\d\d?)(?:st|nd|rd|th)?`
	monthKey = `(?P<month>[a-z]{3,9})\.?`

	wordedDates = []*regexp.Regexp{
		regexp.MustCompile(weekday + ordinal + `\.?[-/ ]?` + monthKey + `,?[-/ ]?(?P<year>\d{4}|\d\d)(?: at)?(?P<clock>.*)`),
		regexp.MustCompile(weekday + monthKey + `[-/ ]+` + ordinal + `,?[-/ ](?P<year>\d{4})(?: at)?(?P<clock>.*)`),
		regexp.MustCompile(weekday + monthKey + ` +` + ordinal + `(?P<clock> \d\d?:.*) (?P<year>\d{4})$`),
		regexp.MustCompile(weekday + `(?P<year>\d{4})[-/ ]` + monthKey + `[-/ ]` + ordinal + `(?P<clock>.*)`),
	}
)

// worded reads a date whose month is an English word.
func (p *Times) worded(text string) (time.Time, error) {
	if len(text) >= 11 && text[2] == '/' && text[6] == '/' { // as web servers write it, which is too common for a pattern
		return p.named(text[7:11], text[3:6], text[:2], text[11:])
	}
	if len(text) > 100 {
		return time.Time{}, ErrTime
	}
	for _, pattern := range wordedDates {
		if match := pattern.FindStringSubmatch(text); match != nil {
			part := func(name string) string { return match[pattern.SubexpIndex(name)] }
			return p.named(part("year"), part("month"), part("day"), part("clock"))
		}
	}
	return time.Time{}, ErrTime
}

func (p *Times) named(yearText, monthName, dayText, clock string) (time.Time, error) {
	year, err := strconv.Atoi(yearText)
	day, _ := strconv.Atoi(dayText)
	if len(yearText) == 2 {
		year = 1970 + (year+30)%100
	}
	for i, month := range months {
		if err == nil && month[0] == monthName[0]|0x20 && strings.EqualFold(month[:min(len(month), len(monthName))], monthName) {
			return p.at(year, i+1, day, clock)
		}
	}
	return time.Time{}, ErrTime
}
