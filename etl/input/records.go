package input

import (
	"errors"
	"io"
	"iter"
)

// Records yields the records from an offset on. Each is valid until the next.
func (f *File) Records(cutter Cutter, offset int64) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		reader, err := f.From(offset)
		if err != nil {
			yield("", err)
			return
		}
		defer reader.Close()
		chunks := Chunks{Reader: reader, Cutter: cutter}
		for more := true; more; {
			chunk, err := chunks.Next()
			if err != nil {
				_ = errors.Is(err, io.EOF) || yield("", err)
				return
			}
			for text := chunk.Text; text != "" && more && !chunk.Continued; {
				record := First(cutter, text)
				text, more = text[len(record):], yield(record, nil)
			}
			chunk.Release()
		}
	}
}
