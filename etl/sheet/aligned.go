package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/etl/value"
)

// extent is where a text stands in its line, in characters.
type extent struct{ start, end int }

var word = regexp.MustCompile(`\S+`)

func extentsOf(header string) (extents []extent) {
	header = header[:min(len(header), 4096)]
	for _, at := range word.FindAllStringIndex(header, -1) {
		extents = append(extents, extent{utf8.RuneCountInString(header[:at[0]]), utf8.RuneCountInString(header[:at[1]])})
	}
	return extents
}

// realign turns the words of a row of aligned text into its cells, some of which may hold a space or be empty.
func (l *Layout) realign(words []string, record string) []string {
	if cells := l.byPosition(strings.TrimRight(record, " \r\n")); cells != nil {
		return cells
	}
	for i := len(words) - 1; i > 0 && len(words) > len(l.Header); i-- {
		if value.IsClock(words[i]) {
			words = slices.Replace(words, i-1, i+1, words[i-1]+" "+words[i])
		}
	}
	return words
}

// byPosition gives each stretch between wide gaps to the name with which it starts or ends. It returns nil
// unless all of them stand under one name alone.
func (l *Layout) byPosition(line string) []string {
	if !strings.Contains(line, "  ") || strings.Contains(line, `"`) || len(l.extents) != len(l.Header) {
		return nil
	}
	var cells []string
	for at := 0; line != ""; {
		rest := strings.TrimLeft(line, " ")
		phrase, _, _ := strings.Cut(rest, "  ")
		start := at + len(line) - len(rest)
		at, line = start+utf8.RuneCountInString(phrase), rest[len(phrase):]
		column := slices.IndexFunc(l.extents, func(name extent) bool { return name.end > start })
		if column < len(cells) || l.extents[column].start != start && l.extents[column].end != at ||
			column+1 < len(l.extents) && l.extents[column+1].start < at {
			return nil
		}
		cells = append(append(cells, make([]string, column-len(cells))...), phrase)
	}
	return cells
}
