package etl

import (
	"io"
	"strings"

	"github.com/zeebo/xxh3"
)

// cursor spares a large followed file from being compared with all its spans whenever it grows.
type cursor struct {
	parsePlan     *parsePlan
	sourceVersion *sourceVersion
	source        uint64
	rest          stretch
	// The last chunk that was read begins at start and has hash.
	start int64
	hash  uint64
	open  bool
}

func (c *cursor) advance(j job) {
	c.start, c.hash, c.open = j.start, xxh3.HashString(j.chunk.Text), !strings.HasSuffix(j.chunk.Text, "\n")
	c.rest = stretch{start: j.start + int64(len(j.chunk.Text)), end: endOfFile, line: j.nextLine}
}

// remember keeps a cursor once the file has grown past the sample, from which its plan could still change.
func (l *loader) remember(r *reading, next *cursor) {
	if next.rest.start > sampleSize && !next.open && r.text.Seekable() {
		l.cursors[r.path] = next
	} else if next.rest.start > 0 || l.cursors[r.path] == nil {
		l.cursors[r.path] = nil
	}
}

// resume continues at the file's cursor, if the text before it is still there.
func (l *loader) resume(r *reading) (rest stretch, resumed bool) {
	c := l.cursors[r.path]
	if c == nil {
		return rest, false
	}
	hash := xxh3.New()
	if reader, err := r.text.From(c.start); err == nil {
		defer reader.Close()
		_, _ = io.CopyN(hash, reader, c.rest.start-c.start) // any failure shows in the hash
	}
	if hash.Sum64() != c.hash {
		l.cursors[r.path] = nil
		return rest, false
	}
	r.parsePlan, r.sourceVersion, r.source = c.parsePlan, c.sourceVersion, c.source
	return c.rest, true
}
