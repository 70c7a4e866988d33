package etl

import (
	"context"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/overlap"
)

// Files that only begin alike part within a few lines, so each of a span's first lines has a hash. Further on
// there is one for a group of lines, since hashes do not compress.
const (
	linesHashedSingly = 128
	linesInGroup      = 16
)

// lineHashes holds two bytes for each line or whole group, of a hash of the text up to its end. They let a copy
// that ends inside a span be recognised.
func lineHashes(text string) string {
	var hashes []byte
	var hash uint64
	start, end, count := 0, 0, 0
	for line := range strings.Lines(text) {
		if end, count = end+len(line), count+1; count <= linesHashedSingly || count%linesInGroup == 0 {
			hash = (hash ^ xxh3.HashString(strings.TrimRight(text[start:end], "\r\n"))) * 0x9e3779b97f4a7c15
			hashes, start = append(hashes, byte(hash>>56), byte(hash>>48)), end
		}
	}
	return string(hashes)
}

// beginsSpan reports whether a span begins with the text with which a file ends.
func (l *loader) beginsSpan(ctx context.Context, r *reading, s span, text string) (bool, error) {
	// Half a line cannot be compared. In a log it is taken for a cut copy; an export may well end without a line end.
	whole := text[:input.Lines{}.Whole(text)]
	if !r.plan.Export || r.holdEnd || !isRow(r.plan.NewParser(), text[len(whole):]) {
		text = whole
	}
	var stored string
	err := l.project.DB.Scan(ctx, "SELECT line_hashes FROM spans WHERE "+s.condition(r.head), nil, &stored)
	if err != nil || !strings.HasPrefix(stored, lineHashes(text)) {
		return false, err
	}
	// A log that agrees this far is the same log. An export may have been edited in the rows beyond the last
	// hash, and is then left to be compared by content.
	lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
	return !r.plan.Export || s.Options != r.options || lines <= linesHashedSingly || lines%linesInGroup == 0, nil
}

// isEarlierVersion reports whether a source that is longer than a file last had that file's name, and still counts.
// Under another name, a shorter file is only a copy.
func (l *loader) isEarlierVersion(r *reading, spans []span) bool {
	return r.name != standardInput && spans[len(spans)-1].Name == r.name && !l.ledger.replaced(r.source)
}

// cutShort is the question about a file that has lost its end.
func (l *loader) cutShort(r *reading, spans []span) Overlap {
	whole := overlap.Replacement{Period: overlap.Period{First: endOfFile}, Name: r.name}
	for _, s := range spans {
		whole.First, whole.Last = min(whole.First, s.FirstTime), max(whole.Last, s.LastTime)
		whole.Events += s.Events
	}
	conflict := overlap.Conflict{Other: r.name, Edited: true, Revised: true, Replacements: []overlap.Replacement{whole}}
	return newOverlap(conflict, l.project.Location)
}

func isRow(parser *format.Parser, record string) bool {
	events, _ := parseSafely(parser, record)
	return len(events) > 0 && !events[0].OnlyIdentifies
}
