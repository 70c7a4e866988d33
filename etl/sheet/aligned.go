package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footfall/etl/value"
)

// extent is where a text stands in its line, in characters.
type extent struct{ start, end int }

var (
	word   = regexp.MustCompile(`\S+`)
	phrase = regexp.MustCompile(`\S+( \S+)*`)
)

func namesOf(header string, name *regexp.Regexp) (names []string, extents []extent) {
	header = header[:min(len(header), 4096)]
	for _, at := range name.FindAllStringIndex(header, -1) {
		names = append(names, header[at[0]:at[1]])
		extents = append(extents, extent{utf8.RuneCountInString(header[:at[0]]), utf8.RuneCountInString(header[:at[1]])})
	}
	return names, extents
}

// measure finds where the names of aligned text stand. They hold spaces, as Event Time does, if that puts more rows under them.
func (l *Layout) measure(header string, rows []row) {
	_, l.extents = namesOf(header, word)
	spaced := *l
	spaced.Header, spaced.extents = namesOf(header, phrase)
	if len(spaced.Header) > 1 && spaced.aligned(rows) > l.aligned(rows) && !l.wordsUnderWords(rows) {
		*l = spaced
	}
}

// wordsUnderWords reports whether each row has a word for each name, and so needs no other reading.
func (l *Layout) wordsUnderWords(rows []row) bool { return fitting(rows, len(l.Header)) == len(rows) }

func (l *Layout) aligned(rows []row) (count int) {
	for _, row := range rows {
		_, aligned := l.byPosition(nil, row.text)
		count += rank(aligned)
	}
	return count
}

// joinClocks makes one cell of a date and a time of day, in a row that has too many words.
func (l *Layout) joinClocks(words []string) []string {
	for i := len(words) - 1; i > 0 && len(words) > len(l.Header); i-- {
		if value.IsClock(words[i]) {
			words = slices.Replace(words, i-1, i+1, words[i-1]+" "+words[i])
		}
	}
	return words
}

// splitAligned finds the cells of aligned text, some of which may hold a space or be empty.
func (l *Layout) splitAligned(cells []string, record string) ([]string, error) {
	cells, aligned := l.byPosition(cells, record)
	if aligned {
		return cells, nil
	}
	cells, err := l.Separator.Split(cells[:0], record)
	return l.joinClocks(cells), err
}

// byPosition gives each stretch between wide gaps to the name with which it starts or ends. It fails
// unless all of them stand under one name alone.
func (l *Layout) byPosition(cells []string, line string) (_ []string, aligned bool) {
	line = strings.TrimRightFunc(line, unicode.IsSpace)
	if len(l.extents) != len(l.Header) || !strings.Contains(line, "  ") || strings.Contains(line, `"`) {
		return cells, false
	}
	for at, trailing := 0, 0; at < len(line); { // trailing counts the bytes that begin no character
		for line[at] == ' ' {
			at++
		}
		from, start := at, at-trailing
		for ; at < len(line) && (line[at] != ' ' || line[at+1] != ' '); at++ {
			if !utf8.RuneStart(line[at]) {
				trailing++
			}
		}
		for len(cells) < len(l.extents) && l.extents[len(cells)].end <= start {
			cells = append(cells, "")
		}
		names, end := l.extents[len(cells):], at-trailing
		if len(names) == 0 || names[0].start != start && names[0].end != end || len(names) > 1 && names[1].start < end {
			return cells, false
		}
		cells = append(cells, line[from:at])
	}
	return cells, true
}
