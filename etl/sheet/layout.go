// Package sheet reads tables as people save them: with any separator, titles above the header and empty rows.
package sheet

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"footfall/etl/input"
)

// How far a header is looked for, and how many rows are compared with it.
const (
	maxTitleRows = 50
	sampleRows   = 100
)

// The ways in which a row can fail to fit its header.
var (
	ErrExtraCells = errors.New("the row has more cells than the header")
	ErrCutOff     = errors.New("the last line is cut off")
)

// Layout is the shape of a table.
type Layout struct {
	Separator Separator
	Header    []string
	// Start is the offset of what follows the header.
	Start int

	extents []extent // of the header's names, in aligned text
}

// Key reduces a header name to what matters: not its case, spaces, hyphens or underscores.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '\ufeff' || r == '\u200b' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

var separators = []Separator{',', '\t', ';', '|', 1, ' '}

type row struct {
	text   string
	cells  []string
	filled int
	end    int
}

func (s Separator) rows(sample string) (rows []row) {
	for end := 0; end < len(sample) && len(rows) < sampleRows; {
		text := input.First(s, sample[end:])
		end += len(text)
		cells, _ := s.Split(nil, text[:min(len(text), 64<<10)])
		if filled := len(slices.DeleteFunc(slices.Clone(cells), isEmpty)); filled > 0 {
			rows = append(rows, row{text, cells, filled, end})
		}
	}
	return rows
}

func isEmpty(cell string) bool { return cell == "" }

// Detect finds the separator and the header in a file's beginning. The header is the row with the most
// names that known accepts, and among equals the first that is as wide as the rows below it.
func Detect(sample string, known func(key string) bool) Layout {
	layout, best := Layout{Separator: ','}, []int{-1}
	for _, separator := range separators {
		rows := separator.rows(sample)
		for i, candidate := range rows[:min(len(rows), maxTitleRows)] {
			names := map[string]bool{}
			for _, cell := range candidate.cells {
				if key := Key(cell); known(key) {
					names[key] = true
				}
			}
			// A title may hold a word such as "date", and a row of data one such as "page".
			fits := candidate.filled > 1 && candidate.filled*2 > len(candidate.cells) && fitting(rows[i+1:], len(candidate.cells))*2 >= len(rows[i+1:])
			score := []int{len(names) * rank(len(names) > 1) * (1 + rank(separator != ' ')), rank(fits), rank(fits && separator != ' '), -i}
			if slices.Compare(score, best) > 0 {
				layout, best = Layout{Separator: separator, Header: candidate.cells, Start: candidate.end}, score
				if separator == ' ' {
					layout.measure(candidate.text, rows[i+1:])
				}
			}
		}
	}
	return layout
}

// Headless finds the separator of a file whose columns are named by the caller.
func Headless(sample string, columns []string) Layout {
	layout, best := Layout{Header: columns}, []int{-1}
	for _, separator := range separators {
		rows := separator.rows(sample)
		score := []int{fitting(rows, len(columns)), len(rows) - fitting(rows, 1)}
		if slices.Compare(score, best) > 0 {
			layout.Separator, best = separator, score
		}
	}
	return layout
}

func fitting(rows []row, width int) (count int) {
	for _, row := range rows {
		count += rank(len(row.cells) == width)
	}
	return count
}

func rank(good bool) int {
	if good {
		return 1
	}
	return 0
}

// Cells splits a record, with its line end, into one cell for each column, reusing the memory of cells.
// It returns none for an empty row and for a repetition of the header.
func (l *Layout) Cells(cells []string, record string) (_ []string, err error) {
	if l.Separator == ' ' {
		cells, err = l.splitAligned(cells[:0], record)
	} else {
		cells, err = l.Separator.Split(cells[:0], record)
	}
	if err != nil || !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) || l.isHeader(cells) {
		return cells[:0], err
	}
	if len(cells) < len(l.Header) && !strings.HasSuffix(record, "\n") {
		return cells, ErrCutOff
	}
	for len(cells) < len(l.Header) {
		cells = append(cells, "")
	}
	if slices.ContainsFunc(cells[len(l.Header):], func(cell string) bool { return cell != "" }) {
		return cells, ErrExtraCells
	}
	return cells[:len(l.Header)], nil
}

func (l *Layout) isHeader(cells []string) bool {
	return len(cells) == len(l.Header) && strings.TrimPrefix(cells[0], "\ufeff") == l.Header[0] && slices.Equal(cells[1:], l.Header[1:])
}
