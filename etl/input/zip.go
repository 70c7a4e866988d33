package input

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"
)

const (
	zipMagic      = "PK\x03\x04"
	emptyZipMagic = "PK\x05\x06"
)

// Member is a file inside a zip. The zero value stands for a file that is in none.
type Member struct {
	// Name is the path inside the zip.
	Name string
	// Size is the number of bytes that it takes there.
	Size int64
	// Checksum is that of its content.
	Checksum uint32

	offset, unpacked int64
	deflated         bool
	// free is its share of what the whole zip may unpack to.
	free int64
}

// In writes the path of the member in a zip, or for the zero value the path itself.
func (m Member) In(path string) string {
	if m.Name == "" {
		return path
	}
	return path + "/" + m.Name
}

// Members lists the files in a zip. It gives nil for a workbook, any other file, and a zip that Open would refuse.
func Members(path string) []Member {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	magic := make([]byte, len(zipMagic))
	_, _ = file.ReadAt(magic, 0) // a shorter file is no zip
	info, err := file.Stat()
	if err != nil || string(magic) != zipMagic {
		return nil
	}
	members, _ := listZip(file, info.Size())
	return members
}

var (
	errWorkbook = errors.New("the zip is a workbook")
	// junk is what desktops, Hadoop and people pack beside data.
	junk = regexp.MustCompile(`(?i)(^|/)(\.[^./]|~\$|__MACOSX/|_temporary/|` +
		`(_SUCCESS|Thumbs\.db|desktop\.ini|(README|LICEN[CS]E)(\.\w+)?)$)`)
)

func listZip(file io.ReaderAt, size int64) (members []Member, err error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	var total float64
	for _, entry := range archive.File {
		name := strings.ReplaceAll(entry.Name, `\`, "/")
		switch {
		case name == "[Content_Types].xml" || name == "mimetype":
			return nil, errWorkbook
		case junk.MatchString(name) || entry.UncompressedSize64 == 0 || !entry.Mode().IsRegular():
			continue
		case entry.Flags&1 != 0:
			return nil, errors.New("the zip is protected by a password: unpack it first")
		case entry.Method != zip.Store && entry.Method != zip.Deflate:
			return nil, fmt.Errorf("the zip is packed with method %d, not with Deflate: unpack it first", entry.Method)
		}
		offset, err := entry.DataOffset()
		if err != nil {
			return nil, damaged(err)
		}
		total += float64(entry.UncompressedSize64)
		members = append(members, Member{
			Name: path.Clean("/" + name)[1:], Size: int64(entry.CompressedSize64), Checksum: entry.CRC32,
			offset: offset, unpacked: int64(entry.UncompressedSize64), deflated: entry.Method == zip.Deflate,
			free: int64(freeSize * min(1, float64(entry.CompressedSize64)/float64(size))),
		})
	}
	if total > freeSize && total > maxRatio*float64(size) {
		return nil, errOversized
	} else if members == nil {
		return nil, errors.New("the zip holds no files with data")
	}
	slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	return members, nil
}

// openZip goes on with a workbook's sheet or a zip's only file.
func (f *File) openZip(options Options) error {
	nested := f.Packed
	if err := f.spill(); err != nil {
		return err
	}
	members, err := listZip(f.file, f.Size)
	switch {
	case errors.Is(err, errWorkbook):
		return f.convertWorkbook(options)
	case err != nil:
		return err
	case nested:
		return errors.New("this zip lies inside another packed file: unpack that first")
	case len(members) > 1:
		return fmt.Errorf("the zip holds %d files where one is wanted: unpack it first", len(members))
	}
	f.enter(members[0])
	return f.inspect(options)
}

func (f *File) enter(m Member) {
	f.offset, f.Size, f.free = m.offset, m.Size, m.free
	f.addLayer(func(r io.Reader) (io.ReadCloser, error) {
		if m.deflated {
			return &checked{ReadCloser: flate.NewReader(r), Member: m}, nil
		}
		return &checked{ReadCloser: io.NopCloser(r), Member: m}, nil
	})
}

// checked holds a member to the size and the checksum that its zip gives.
type checked struct {
	io.ReadCloser
	Member
	size int64
	sum  uint32
}

func (c *checked) Read(buffer []byte) (int, error) {
	n, err := c.ReadCloser.Read(buffer)
	c.size, c.sum = c.size+int64(n), crc32.Update(c.sum, crc32.IEEETable, buffer[:n])
	if c.size > c.unpacked || c.size == c.unpacked && c.sum != c.Checksum ||
		c.size < c.unpacked && errors.Is(err, io.EOF) {
		return 0, zip.ErrChecksum
	}
	return n, err
}
