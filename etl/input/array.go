package input

import (
	"bytes"
	"errors"
	"io"
	"regexp"
)

// jsonDocument is the beginning of an array of objects, or of an object that is spread over lines.
var jsonDocument = regexp.MustCompile(`^\s*(\[\s*\{|\[\s*\]\s*$|\{\s*\n\s*")`)

var (
	errOpenJSON = errors.New("the JSON ends before its last bracket")
	errOpenText = errors.New("a text in the JSON lacks its closing quote")
)

// checkJSONEnd refuses most files that are cut off before any of them is loaded. jsonLines finds the rest.
func (f *File) checkJSONEnd(start []byte) error {
	if !f.Seekable() {
		return nil
	}
	end := make([]byte, min(f.Size, 4096))
	if _, err := f.file.ReadAt(end, f.Size-int64(len(end))); err != nil {
		return err
	}
	closing := map[byte]byte{'[': ']', '{': '}'}[bytes.TrimSpace(start)[0]]
	if end = bytes.TrimSpace(end); len(end) > 0 && end[len(end)-1] != closing {
		return damaged(errOpenJSON)
	}
	return nil
}

// jsonLines writes each element of the outermost arrays, and each object outside them, as a line. It only counts
// brackets, so that no element need fit in memory, and a malformed one is rejected like a line.
type jsonLines struct {
	source io.Reader
	in     []byte

	// depth counts the brackets that are open inside an element.
	depth                    int
	inArray, inText, escaped bool
	// last is the last byte written outside a text, or 0 at the start of a line. spaced says that a space followed.
	last   byte
	spaced bool
}

func newJSONLines(source io.Reader) io.Reader {
	j := &jsonLines{source: source, in: make([]byte, 64<<10)}
	return &refilled{fill: j.fill}
}

func (j *jsonLines) fill(out []byte) ([]byte, error) {
	n, err := j.source.Read(j.in)
	for _, c := range j.in[:n] {
		switch {
		case !j.inText:
			out = j.appendOutsideText(out, c)
			continue
		case c == '\n':
			return out, errOpenText
		case j.escaped:
			j.escaped = false
		default:
			j.escaped, j.inText = c == '\\', c != '"'
		}
		out = append(out, c)
	}
	if errors.Is(err, io.EOF) && (j.inArray || j.depth > 0) {
		err = errOpenJSON
	}
	return out, err
}

func (j *jsonLines) appendOutsideText(out []byte, c byte) []byte {
	switch {
	case c == ' ' || c == '\n' || c == '\r' || c == '\t':
		j.spaced = true
		return out
	case j.depth == 0 && c == '[' && !j.inArray:
		j.inArray = true
		return out
	case j.depth == 0 && (c == ',' || c == ']'):
		j.inArray = j.inArray && c == ','
		return j.endLine(out)
	case c == '{' || c == '[':
		j.depth++
	case c == '}' || c == ']':
		if j.depth = max(0, j.depth-1); j.depth == 0 {
			j.last = c
			return j.endLine(append(out, c))
		}
	case c == '"':
		j.inText = true
	case j.spaced && isInWord(j.last) && isInWord(c): // 1 2 is not 12
		out = append(out, ' ')
	}
	j.last, j.spaced = c, false
	return append(out, c)
}

func isInWord(c byte) bool { return c >= '-' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

func (j *jsonLines) endLine(out []byte) []byte {
	if j.last == 0 {
		return out
	}
	j.last = 0
	return append(out, '\n')
}

// refilled reads text that is made a piece at a time.
type refilled struct {
	// fill appends the next piece.
	fill       func(out []byte) ([]byte, error)
	made, rest []byte
	err        error
}

func (r *refilled) Read(buffer []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.made, r.err = r.fill(r.made[:0])
		r.rest = r.made
	}
	n := copy(buffer, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
