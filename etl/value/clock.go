package value

import "strings"

// scanner consumes a text from the left.
type scanner struct{ rest string }

func (s *scanner) number() (number int64, digits int) {
	for ; digits < len(s.rest) && s.rest[digits]-'0' <= 9; digits++ {
		number = number*10 + int64(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	return number, digits
}

func (s *scanner) digits() string {
	text := s.rest
	_, size := s.number()
	return text[:size]
}

func (s *scanner) letters() (letters string) {
	size := 0
	for size < len(s.rest) && (s.rest[size]|0x20)-'a' < 26 {
		size++
	}
	letters, s.rest = s.rest[:size], s.rest[size:]
	return letters
}

func (s *scanner) pair() (number int64, found bool) {
	if len(s.rest) < 2 || s.rest[0]-'0' > 9 || s.rest[1]-'0' > 9 {
		return 0, false
	}
	number, s.rest = int64(s.rest[0]-'0')*10+int64(s.rest[1]-'0'), s.rest[2:]
	return number, true
}

// fraction reads the digits after an optional decimal mark, in billionths.
func (s *scanner) fraction() (nanos int64) {
	_ = s.skip('.') || s.skip(',')
	for unit := int64(1e8); s.rest != "" && s.rest[0]-'0' <= 9; unit /= 10 {
		nanos += unit * int64(s.rest[0]-'0')
		s.rest = s.rest[1:]
	}
	return nanos
}

func (s *scanner) skip(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) word(word string) bool {
	if len(s.rest) < len(word) || !strings.EqualFold(s.rest[:len(word)], word) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) spaces() {
	for s.skip(' ') || s.rest != "" && s.rest[0] >= 0x80 && (s.word("\u202f") || s.word("\u00a0")) {
		continue
	}
}

func (s *scanner) dateSeparator() bool {
	return s.skip('-') || s.skip('/') || s.skip('.') || s.word("年") || s.word("月")
}

// clock is a time of day, with its offset from UTC if it names one.
type clock struct {
	seconds, nanos, offset int64
	zoned                  bool
}

// IsClock reports whether text is a time of day without a date.
func IsClock(text string) bool {
	if len(text) < 4 || text[1] != ':' && text[2] != ':' {
		return false
	}
	_, ok := readClock(text)
	return ok
}

func readClock(text string) (c clock, ok bool) {
	s := scanner{text}
	_ = s.skip('T') || s.skip(':') || s.skip(',') || s.skip('_') || s.skip('t')
	if s.spaces(); s.rest == "" {
		return c, true
	}
	hour, found := s.pair()
	if !found {
		var digits int
		if hour, digits = s.number(); digits == 0 {
			return c, false
		}
	}
	_ = s.skip(':') || s.skip('.')
	minute, found := s.pair()
	_ = s.skip(':') || s.skip('.')
	second, hasSeconds := s.pair()
	if hasSeconds {
		c.nanos = s.fraction()
	}
	if s.spaces(); s.rest != "" && hour <= 12 && (s.rest[0]|0x20 == 'a' || s.rest[0]|0x20 == 'p') {
		if s.word("am") {
			hour %= 12
		} else if s.word("pm") {
			hour = hour%12 + 12
		}
	}
	c.seconds = hour*3600 + minute*60 + min(second, 59)
	return c, found && hour < 24 && minute < 60 && second <= 60 && c.readZone(s)
}

// readZone accepts no abbreviation without an offset but those of UTC, since CST or IST have several meanings.
func (c *clock) readZone(s scanner) bool {
	if s.spaces(); s.rest == "" {
		return true
	}
	c.zoned = true
	if s.skip('Z') || s.skip('z') {
		return s.rest == ""
	}
	if s.rest[0] > '9' && (s.word("UTC") || s.word("GMT")) && s.rest == "" {
		return true
	}
	west := s.skip('-')
	if !west && !s.skip('+') {
		return false
	}
	hours, digits := s.number()
	var minutes int64
	if digits == 4 {
		hours, minutes = hours/100, hours%100
	} else if s.skip(':') {
		minutes, _ = s.pair()
	}
	if c.offset = hours*3600 + minutes*60; west {
		c.offset = -c.offset
	}
	return digits > 0 && digits <= 4 && hours <= 14 && minutes < 60 && (s.rest == "" || s.rest[0] == ' ' || s.rest[0] == '[')
}
