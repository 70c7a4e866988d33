package collect

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const spoolSuffix = ".spool"

// request is what a client sent, unpacked but not yet interpreted.
type request struct {
	protocol, ip, agent string
	// sentAt is the client's clock, where the address or a header gives it.
	sentAt   string
	received time.Time
	body     []byte
}

// A frame is a length, a checksum, and that many bytes: the time of receipt, the texts each after its
// length, and the body.
const frameHead = 8

func (r *request) texts() [4]*string { return [4]*string{&r.protocol, &r.ip, &r.agent, &r.sentAt} }

func (r *request) appendFrame(frames []byte) []byte {
	start := len(frames)
	frames = append(frames, make([]byte, frameHead)...)
	frames = binary.LittleEndian.AppendUint64(frames, uint64(r.received.UnixMicro()))
	for _, text := range r.texts() {
		frames = append(binary.AppendUvarint(frames, uint64(len(*text))), *text...)
	}
	frames = append(frames, r.body...)
	content := frames[start+frameHead:]
	binary.LittleEndian.PutUint32(frames[start:], uint32(len(content)))
	binary.LittleEndian.PutUint32(frames[start+4:], crc32.ChecksumIEEE(content))
	return frames
}

func decodeRequest(content []byte) *request {
	r := &request{received: time.UnixMicro(int64(binary.LittleEndian.Uint64(content)))}
	r.body = content[8:]
	for _, text := range r.texts() {
		length, prefix := binary.Uvarint(r.body)
		*text, r.body = string(r.body[prefix:prefix+int(length)]), r.body[prefix+int(length):]
	}
	return r
}

// spoolFile is a complete file of the spool, locked for draining.
type spoolFile struct {
	*os.File
	id           uint64
	size, offset int64
}

// read returns the next request, which is valid until buffer is used again, or nil at the end. A frame
// that a crash tore is the end too: nobody was told that it was safe.
func (s *spoolFile) read(buffer *[]byte) (*request, error) {
	start := s.offset + frameHead
	if start > s.size {
		s.offset = s.size
		return nil, nil
	}
	var head [frameHead]byte
	if _, err := s.ReadAt(head[:], s.offset); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(head[:]))
	s.offset = s.size
	if length == 0 || start+length > s.size {
		return nil, nil
	}
	*buffer = slices.Grow((*buffer)[:0], int(length))[:length]
	if _, err := s.ReadAt(*buffer, start); err != nil || crc32.ChecksumIEEE(*buffer) != binary.LittleEndian.Uint32(head[4:]) {
		return nil, err
	}
	s.offset = start + length
	return decodeRequest(*buffer), nil
}

// maxClaimed keeps a long backlog from using up file descriptors.
const maxClaimed = 100

// claim locks the oldest files that nobody is writing or draining, and measures the backlog.
// The caller closes them, also after an error.
func (s *spool) claim() (claimed []*spoolFile, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var backlog int64
	for _, entry := range entries {
		id, foreign := strconv.ParseUint(strings.TrimSuffix(entry.Name(), spoolSuffix), 10, 64)
		info, gone := entry.Info()
		if foreign != nil || gone != nil {
			continue
		}
		if backlog += info.Size(); len(claimed) == maxClaimed {
			continue
		}
		found, err := lockFile(filepath.Join(s.dir, entry.Name()), id)
		if err == nil {
			claimed = append(claimed, found)
		} else if !errors.Is(err, syscall.EWOULDBLOCK) && !errors.Is(err, fs.ErrNotExist) {
			return claimed, err
		}
	}
	s.backlog.Store(backlog)
	return claimed, err
}

func lockFile(path string, id uint64) (*spoolFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var info fs.FileInfo
	if err = tryLock(file); err == nil {
		info, err = file.Stat()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &spoolFile{File: file, id: id, size: info.Size()}, nil
}
