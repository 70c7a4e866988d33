// Package input turns a file into UTF-8 text, whether it is compressed, in a zip or in another encoding.
// A workbook becomes CSV, and Parquet and JSON arrays become JSON lines.
package input

import (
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
)

// MaxLine is the length in bytes of the longest line that is read.
const MaxLine = 1 << 20

// ErrTooLong says that a line is longer than MaxLine.
var ErrTooLong = errors.New("the line is longer than 1 MiB")

// Options say what a file cannot say about itself.
type Options struct {
	// Encoding is a name such as gbk. A byte-order mark overrides it.
	Encoding string
	// Sheet names the sheet of a workbook. The default is the first.
	Sheet string
	// Typed spells out a workbook's dates and booleans, for a reader that cannot know which columns hold them.
	Typed bool
}

// File is text that can be read any number of times. It stays the same while the file grows or is renamed.
type File struct {
	// Size is the number of bytes on disk.
	Size int64
	// Epoch is the day from which a workbook counts dates, and zero for other files.
	Epoch time.Time
	// Sheets lists a workbook's sheets.
	Sheets []string
	// Packed says that the file is compressed or converted, and so has no line that is still being written.
	Packed bool
	// Uniform says that every line of JSON has the same keys.
	Uniform bool

	file      *os.File
	offset    int64   // where a member begins in its zip
	free      int64   // what it may unpack to, however small it is
	layers    []layer // the outermost first
	parquet   *parquetFile
	decoding  encoding.Encoding
	beginning []byte // as it was on disk when the file was opened
	mark      int64  // the length of a UTF-8 byte-order mark or of a hole
	returns   bool   // lines end in a lone carriage return
	document  bool   // it is JSON that is not one object a line
}

// layer takes off one wrapping.
type layer func(io.Reader) (io.ReadCloser, error)

var decompressors = map[string]layer{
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

// Open opens a regular file, or a zip that holds only one.
func Open(path string, options Options) (*File, error) { return Member{}.Open(path, options) }

// Open opens the member in the zip that Members found it in.
func (m Member) Open(path string, options Options) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, free: freeSize}
	info, err := file.Stat()
	if err == nil {
		f.Size = info.Size()
		f.beginning, _ = f.Head(256) // an error comes again below
		if m.Name != "" {
			f.enter(m)
		}
		err = f.inspect(options)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// Close releases the file.
func (f *File) Close() error { return f.file.Close() }

func (f *File) addLayer(unpack layer) { f.layers, f.Packed = append(f.layers, unpack), true }

func (f *File) inspect(options Options) error {
	start, err := f.Head(5)
	for magic, decompress := range decompressors {
		if bytes.HasPrefix(start, []byte(magic)) {
			f.addLayer(decompress)
			start, err = f.Head(5)
			break
		}
	}
	if err != nil {
		return err
	}
	switch string(start[:min(len(start), 4)]) {
	case zipMagic, emptyZipMagic:
		return f.openZip(options)
	case parquetMagic:
		if len(start) > 4 && start[4] < ' ' { // or else it is the name of a column
			return f.openParquet()
		}
	case "\xd0\xcf\x11\xe0":
		return errors.New("this is an .xls or a password-protected workbook: save it as .xlsx or CSV")
	case "\x00\x00\x00\x00":
		if f.mark, err = f.hole(); err != nil {
			return err
		}
	}
	if err := f.chooseEncoding(start, options.Encoding); err != nil {
		return err
	}
	start, _ = f.Head(16 << 10) // whoever reads the text meets any error again
	if jsonDocument.Match(start) {
		err = f.checkJSONEnd(start)
		f.document, f.Packed = true, true
		return err
	}
	f.returns = bytes.Contains(bytes.TrimSuffix(start, []byte("\r")), []byte("\r")) &&
		!bytes.Contains(start, []byte("\n"))
	return nil
}

// spill unpacks a file whose format cannot be read from front to back.
func (f *File) spill() error {
	if f.layers == nil {
		return nil
	}
	reader, err := f.From(0)
	if err != nil {
		return err
	}
	defer reader.Close()
	return f.replace(func(out io.Writer) error {
		_, err := io.Copy(out, reader)
		return err
	})
}

// replace goes on with a new file that has no name, which not even a killed process leaves behind.
func (f *File) replace(write func(io.Writer) error) error {
	file, err := os.CreateTemp("", "footfall-")
	if err != nil {
		return err
	}
	err = errors.Join(os.Remove(file.Name()), write(file), f.file.Close())
	f.file, f.offset, f.layers, f.beginning = file, 0, nil, nil
	f.Size, _ = file.Seek(0, io.SeekCurrent)
	return err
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
