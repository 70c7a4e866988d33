// Package input turns a file into UTF-8 text, whether it is compressed, in another encoding or a workbook.
package input

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine is the length in bytes of the longest line that is read.
const MaxLine = 1 << 20

// ErrTooLong says that a line is longer than MaxLine.
var ErrTooLong = errors.New("the line is longer than 1 MiB")

// A compressed file may grow to freeSize, or to maxRatio times its size if that is more.
const (
	freeSize = 1 << 30
	maxRatio = 1000
)

// Options say what a file cannot say about itself.
type Options struct {
	// Encoding is a name such as gbk. A byte-order mark overrides it.
	Encoding string
	// Sheet names the sheet of a workbook. The default is the first.
	Sheet string
}

// File is text that can be read any number of times. It stays the same while the file grows or is renamed.
type File struct {
	// Size is the number of bytes on disk.
	Size int64
	// Epoch is the day from which a workbook counts dates, and zero for other files.
	Epoch time.Time
	// Sheets lists a workbook's sheets.
	Sheets []string
	// Packed says that the file is compressed or a workbook, and so has no line that is still being written.
	Packed bool

	file       *os.File
	decompress func(io.Reader) (io.ReadCloser, error)
	decoding   encoding.Encoding
	beginning  []byte // as it was on disk when the file was opened
	mark       int64  // the length of a UTF-8 byte-order mark or of a hole
	returns    bool   // lines end in a lone carriage return
}

var decompressors = map[string]func(io.Reader) (io.ReadCloser, error){
	"\x1f\x8b": func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
	"BZh":      func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
	"\x28\xb5\x2f\xfd": func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	},
}

// Open opens a regular file.
func Open(path string, options Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file}
	if err := f.inspect(options); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) inspect(options Options) error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.Size = info.Size()
	f.beginning, _ = f.Head(256) // an error comes again below
	start, err := f.Head(4)
	switch string(start) {
	case "PK\x03\x04":
		f.beginning = nil
		return f.convertWorkbook(options.Sheet)
	case "\xd0\xcf\x11\xe0":
		return errors.New("this is an .xls or a password-protected workbook: save it as .xlsx or CSV")
	}
	for magic, decompress := range decompressors {
		if bytes.HasPrefix(start, []byte(magic)) {
			f.decompress, f.Packed = decompress, true
			start, err = f.Head(4)
		}
	}
	if err != nil {
		return err
	}
	if string(start) == "\x00\x00\x00\x00" {
		if f.mark, err = f.hole(); err != nil {
			return err
		}
	}
	if err := f.chooseEncoding(start, options.Encoding); err != nil {
		return err
	}
	start, _ = f.Head(16 << 10) // whoever reads the text meets any error again
	f.returns = bytes.Contains(bytes.TrimSuffix(start, []byte("\r")), []byte("\r")) && !bytes.Contains(start, []byte("\n"))
	return nil
}

// chooseEncoding leaves UTF-8 as it is, since a decoder would hide invalid bytes and prevent seeking.
func (f *File) chooseEncoding(start []byte, name string) (err error) {
	switch {
	case bytes.HasPrefix(start, []byte("\ufeff")):
		f.mark = 3
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		f.decoding = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case name != "":
		if f.decoding, err = htmlindex.Get(name); err != nil {
			return fmt.Errorf("--encoding %q is unknown: use a name such as gbk, shift_jis, windows-1252 or utf-16le", name)
		}
		if f.decoding == unicode.UTF8 {
			f.decoding = nil
		}
	}
	return nil
}

// Seekable reports whether reading from an offset skips what comes before it at no cost.
func (f *File) Seekable() bool { return f.decompress == nil && f.decoding == nil }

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
	r := &Reader{file: f, raw: io.NewSectionReader(f.file, 0, f.Size), unpacked: io.NopCloser(nil)}
	r.text = r.raw
	if offset += f.mark; f.Seekable() {
		_, err := r.raw.Seek(offset, io.SeekStart)
		return r, err
	}
	if f.decompress != nil {
		var err error
		if r.unpacked, err = f.decompress(bufio.NewReaderSize(r.raw, 64<<10)); err != nil {
			return nil, damaged(err)
		}
		r.text = r.unpacked
	}
	if f.decoding != nil {
		r.text = transform.NewReader(r.text, f.decoding.NewDecoder())
	}
	if _, err := io.CopyN(io.Discard, r, offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Reader reads a File's text.
type Reader struct {
	file     *File
	raw      *io.SectionReader
	unpacked io.ReadCloser
	text     io.Reader
	size     int64
}

func (r *Reader) Read(buffer []byte) (int, error) {
	n, err := r.text.Read(buffer)
	if r.size += int64(n); r.size > freeSize && r.size > maxRatio*r.Position() {
		return 0, fmt.Errorf("the file unpacks to over 1 GiB and over %d times its size: unpack it first if that is right", maxRatio)
	}
	if r.file.returns {
		copy(buffer, bytes.ReplaceAll(buffer[:n], []byte("\r"), []byte("\n")))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(err)
	}
	return n, err
}

// Position is the number of the file's bytes on disk that have been passed.
func (r *Reader) Position() int64 {
	position, _ := r.raw.Seek(0, io.SeekCurrent)
	return position
}

// Close releases the reader, but not its file.
func (r *Reader) Close() error { return r.unpacked.Close() }

// damaged does not wrap, so that a file's unexpected end is not taken for that of a connection.
func damaged(err error) error { return errors.New("the file is damaged or cut off: " + err.Error()) }
