package sheet

import (
	"errors"
	"strings"

	"footfall/etl/input"
)

// Separator is the byte between cells. A space stands for columns that are aligned with spaces.
// It is an input.Cutter that knows that a quoted cell may hold line ends.
type Separator byte

// ErrQuote says that a quoted cell has no end.
var ErrQuote = errors.New("a quoted cell is not closed")

// Whole implements input.Cutter.
func (s Separator) Whole(text string) (end int) {
	for {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return end + input.Lines{}.Whole(text[end:])
		}
		end += input.Lines{}.Whole(text[end : end+quote])
		size := s.Record(text[end:])
		if size == 0 {
			return end
		}
		end += size
	}
}

// Record implements input.Cutter. A stray quote spoils its own line only.
func (s Separator) Record(text string) int {
	line := input.Lines{}.Record(text)
	for at, end := 0, line; end > 0; {
		quote := strings.IndexByte(text[at:end], '"')
		if quote < 0 {
			return end
		}
		if at += quote + 1; !s.startsCell(text[:at-1]) {
			continue
		}
		size := closingQuote(text[at:min(len(text), max(at, input.MaxLine))])
		if size < 0 && len(text) < input.MaxLine {
			return 0
		}
		if at += size + 1; size < 0 || at > end && !s.endsCell(text[at:]) {
			return line
		}
		if at >= end {
			rest := input.Lines{}.Record(text[at:])
			if end = at + rest; rest == 0 {
				return 0
			}
		}
	}
	return 0
}

func (s Separator) startsCell(before string) bool {
	if s != ' ' {
		before = strings.TrimRight(before, " ")
	}
	return before == "" || before[len(before)-1] == byte(s)
}

func (s Separator) endsCell(after string) bool {
	return after == "" || after[0] == byte(s) || after[0] == '\n' || after[0] == '\r' || after[0] == ' '
}

// closingQuote finds the first quote that is not doubled.
func closingQuote(text string) int {
	for at := 0; ; at += 2 {
		quote := strings.IndexByte(text[at:], '"')
		if quote < 0 {
			return -1
		}
		if at += quote; at+1 == len(text) || text[at+1] != '"' {
			return at
		}
	}
}

// Split appends a record's trimmed cells to cells.
func (s Separator) Split(cells []string, record string) ([]string, error) {
	if s == ' ' {
		record = strings.TrimSpace(record)
	}
	for more := true; more; {
		for record != "" && record[0] == ' ' {
			record = record[1:]
		}
		from := 0
		if record != "" && record[0] == '"' {
			if from = closingQuote(record[1:]) + 2; from == 1 {
				return cells, ErrQuote
			}
		}
		cell := record
		end := strings.IndexByte(record[from:], byte(s))
		if more = end >= 0; more {
			cell, record = record[:from+end], record[from+end+1:]
		}
		if cell = strings.TrimSpace(cell); from > 0 && len(cell) == from {
			cell = strings.TrimSpace(strings.ReplaceAll(cell[1:from-1], `""`, `"`))
		}
		cells = append(cells, cell)
	}
	return cells, nil
}
