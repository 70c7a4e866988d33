package value

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// abbreviated finds the name that begins with a word of three letters or more.
func abbreviated(names []string, word string) int {
	return slices.IndexFunc(names, func(name string) bool {
		return len(word) >= 3 && len(word) <= len(name) && name[0] == word[0]|0x20 && strings.EqualFold(name[:len(word)], word)
	})
}

// part reads the next number or word of a date, without the ending of an ordinal.
func (s *scanner) part() string {
	for s.skip('/') || s.skip(' ') || s.skip('-') || s.skip('.') || s.skip(',') {
		continue
	}
	digits := s.digits()
	if digits == "" {
		return s.letters()
	}
	if s.rest != "" && s.rest[0] > ':' && len(digits) <= 2 {
		_ = s.word("st") || s.word("nd") || s.word("rd") || s.word("th")
	}
	return digits
}

// worded reads a date whose month is an English word.
func (p *Times) worded(text string) (time.Time, error) {
	s := scanner{text}
	first := s.part()
	if abbreviated(weekdays, first) >= 0 {
		first = s.part()
	}
	second := s.part()
	afterSecond := s.rest
	third := s.part()
	switch s.word(" at"); {
	case first == "":
		return time.Time{}, ErrTime
	case first[0] <= '9' && len(first) == 4:
		return p.named(first, second, third, s.rest)
	case first[0] <= '9':
		return p.named(third, second, first, s.rest)
	case len(third) == 4:
		return p.named(third, first, second, s.rest)
	case strings.HasPrefix(s.rest, ":"): // as the date command writes it, with the year last
		year := strings.LastIndexByte(afterSecond, ' ') + 1
		return p.named(afterSecond[year:], first, second, strings.TrimRight(afterSecond[:year], " "))
	}
	return time.Time{}, ErrTime
}

func (p *Times) named(yearText, monthName, dayText, clock string) (time.Time, error) {
	year, err := strconv.Atoi(yearText)
	day, _ := strconv.Atoi(dayText)
	if err != nil || len(yearText) != 2 && len(yearText) != 4 {
		return time.Time{}, ErrTime
	} else if len(yearText) == 2 {
		year = fullYear(year)
	}
	return p.at(year, abbreviated(months, monthName)+1, day, clock)
}

func fullYear(short int) int { return 1970 + (short+30)%100 }
