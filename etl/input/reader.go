package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"
)

// A compressed file may grow to freeSize, or to maxRatio times its size if that is more.
const (
	freeSize = 1 << 30
	maxRatio = 1000
)

var errOversized = fmt.Errorf(
	"the file unpacks to over 1 GiB and over %d times its size: unpack it first if that is right", maxRatio)

// Seekable reports whether reading from an offset skips what comes before it at no cost.
func (f *File) Seekable() bool {
	return f.layers == nil && f.decoding == nil && f.parquet == nil && !f.document
}

// Head returns the first bytes of the text.
func (f *File) Head(size int) ([]byte, error) {
	reader, err := f.From(0)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(io.LimitReader(reader, int64(size)))
}

// From reads the text from an offset in it.
func (f *File) From(offset int64) (*Reader, error) {
	r := &Reader{file: f, raw: io.NewSectionReader(f.file, f.offset, f.Size)}
	r.text = r.raw
	if f.Seekable() {
		_, err := r.raw.Seek(f.mark+offset, io.SeekStart)
		return r, err
	}
	err := r.unpack()
	if err == nil {
		_, err = io.CopyN(io.Discard, r, offset)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Reader reads a File's text.
type Reader struct {
	file    *File
	raw     *io.SectionReader
	parquet *parquetReader
	text    io.Reader
	closers []io.Closer
}

// unpack stacks the readers that lie between the bytes on disk and the text.
func (r *Reader) unpack() error {
	f := r.file
	if f.parquet != nil {
		r.parquet = f.parquet.newReader()
		r.text, r.closers = &refilled{fill: r.parquet.fill}, []io.Closer{r.parquet}
	}
	for _, layer := range f.layers {
		unpacked, err := layer(bufio.NewReaderSize(r.text, 64<<10))
		if err != nil {
			return damaged(err)
		}
		r.text, r.closers = unpacked, append(r.closers, unpacked)
	}
	r.text = &bounded{source: r.text, of: r}
	if f.decoding != nil {
		r.text = transform.NewReader(r.text, f.decoding.NewDecoder())
	}
	_, err := io.CopyN(io.Discard, r, f.mark)
	if f.document {
		r.text = newJSONLines(r.text)
	}
	return err
}

func (r *Reader) Read(buffer []byte) (int, error) {
	n, err := r.text.Read(buffer)
	if r.file.returns {
		copy(buffer, bytes.ReplaceAll(buffer[:n], []byte("\r"), []byte("\n")))
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, errOversized) {
		err = damaged(err)
	}
	return n, err
}

// Position is the number of the file's bytes on disk that have been passed.
func (r *Reader) Position() int64 {
	if r.parquet != nil {
		return r.parquet.position()
	}
	position, _ := r.raw.Seek(0, io.SeekCurrent)
	return position
}

// Close releases the reader, but not its file.
func (r *Reader) Close() (err error) {
	for _, closer := range r.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// bounded stops a file that unpacks to more than any honest one.
type bounded struct {
	source io.Reader
	of     *Reader
	size   int64
}

func (b *bounded) Read(buffer []byte) (int, error) {
	n, err := b.source.Read(buffer)
	if b.size += int64(n); b.size > b.of.file.free && b.size > maxRatio*b.of.Position() {
		return 0, errOversized
	}
	return n, err
}

// damaged does not wrap, so that a file's unexpected end is not taken for that of a connection.
func damaged(err error) error { return errors.New("the file is damaged or cut off: " + err.Error()) }
