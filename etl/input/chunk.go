package input

import (
	"errors"
	"io"
	"strings"
	"sync"
	"unsafe"
)

// chunkSize is large enough that a block of events is worth sending, and for several of the longest lines.
const chunkSize = 4 << 20

// chunkLines bounds the memory that a chunk of very short lines turns into.
const chunkLines = 80_000

var buffers = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// Cutter finds where records end.
type Cutter interface {
	// Record returns the length of the first record with its line end, or 0 if more text could extend it.
	Record(text string) int
	// Whole returns the length of all the complete records.
	Whole(text string) int
}

// Grouper is a Cutter whose records end only where the next one begins.
type Grouper interface {
	// Last is Record for a text to which nothing more will come.
	Last(text string) int
}

// Lines is the Cutter of formats with one record a line.
type Lines struct{}

// Record implements Cutter.
func (Lines) Record(text string) int { return strings.IndexByte(text, '\n') + 1 }

// Whole implements Cutter.
func (Lines) Whole(text string) int { return strings.LastIndexByte(text, '\n') + 1 }

// First returns the first record of a text to which nothing more will come.
func First(cutter Cutter, text string) string {
	size := cutter.Record(text)
	if size == 0 {
		if grouper, groups := cutter.(Grouper); groups {
			return text[:grouper.Last(text)]
		}
		if !strings.HasSuffix(text, "\n") && cutter.Record(text+"\n") > len(text) { // it lacks only its line end
			return text
		}
		size = Lines{}.Record(text)
	}
	if size == 0 {
		return text
	}
	return text[:size]
}

// Chunk is a run of whole records.
type Chunk struct {
	// Text is valid until Release.
	Text string
	// Open marks the end of a file that has no line end, and may be a record that is still being written.
	Open bool
	// Continued marks a further part of a line that is longer than a chunk.
	Continued bool

	buffer *[chunkSize]byte
}

// Release gives the chunk's memory back.
func (c Chunk) Release() {
	if c.buffer != nil {
		buffers.Put(c.buffer)
	}
}

// Chunks cuts text into chunks.
type Chunks struct {
	Reader io.Reader
	Cutter Cutter

	rest     []byte
	overlong bool
	err      error
}

// Next returns the next chunk, or io.EOF.
func (c *Chunks) Next() (Chunk, error) {
	if c.err != nil {
		return c.last()
	}
	buffer := buffers.Get().(*[chunkSize]byte)
	size := copy(buffer[:], c.rest)
	for size < chunkSize && c.err == nil {
		var n int
		n, c.err = c.Reader.Read(buffer[size:])
		size += n
	}
	text := unsafe.String(&buffer[0], size)
	chunk := Chunk{buffer: buffer, Continued: c.overlong}
	var end int
	if c.overlong {
		end = Lines{}.Record(text)
	} else {
		end = c.cut(text)
	}
	if c.overlong = end == 0 && (size == chunkSize || c.overlong); c.overlong {
		end = size
	}
	chunk.Text, c.rest = text[:end], append(c.rest[:0], text[end:]...)
	if end == 0 {
		chunk.Release()
		return c.last()
	}
	return chunk, nil
}

// cut returns the length of the next chunk.
func (c *Chunks) cut(text string) int {
	end := c.Cutter.Whole(text)
	for strings.Count(text[:end], "\n") > chunkLines {
		half := c.Cutter.Whole(text[:end/2])
		if half == 0 {
			break
		}
		end = half
	}
	return end
}

// last hands out what is left once the reader has ended.
func (c *Chunks) last() (Chunk, error) {
	text := string(c.rest)
	if end := c.cut(text); end > 0 {
		c.rest = c.rest[end:]
		return Chunk{Text: text[:end]}, nil
	}
	if c.rest = nil; text == "" || !errors.Is(c.err, io.EOF) {
		return Chunk{}, c.err
	}
	return Chunk{Text: text, Open: true}, nil
}
