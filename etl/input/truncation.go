package input

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/sys/unix"
)

// ErrTruncated says that a file was emptied after it was opened, as rotation by copying does.
var ErrTruncated = errors.New("the file was emptied while it was being read: its remaining lines are in its rotated copy, if there is one")

// Truncated reports whether the file has lost its beginning, so that what was last read may be of its successor.
func (f *File) Truncated() bool {
	now := make([]byte, len(f.beginning))
	size, _ := f.file.ReadAt(now, 0)
	return !bytes.Equal(now[:size], f.beginning)
}

// hole measures the zeros with which a file begins if it was truncated and its writer kept its place.
func (f *File) hole() (size int64, err error) {
	if f.Seekable() {
		size, _ = f.file.Seek(0, unix.SEEK_DATA) // only a short cut, which not every file system has
	}
	reader, err := f.From(size)
	if err != nil {
		return 0, err
	}
	defer reader.Close()
	for buffer := make([]byte, 64<<10); ; {
		n, err := reader.Read(buffer)
		text := bytes.TrimLeft(buffer[:n], "\x00")
		if size += int64(n - len(text)); len(text) > 0 || errors.Is(err, io.EOF) {
			return size, nil
		} else if err != nil {
			return 0, err
		}
	}
}
