package collect

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// The limits of one request, and of all requests in flight.
const (
	maxBody   = 20 << 20 // as sent, and again once decompressed
	maxValues = 1_000_000
	maxItems  = 20_000
	maxMemory = 384 << 20

	// What a byte of a body, and a parsed JSON value, cost in memory with all their copies.
	byteCost  = 4
	valueCost = 200
)

// Refusal is the reason why a request was not accepted, in words for its sender.
type Refusal struct {
	Status int
	Reason string
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(status int, format string, args ...any) error {
	return &Refusal{status, fmt.Sprintf(format, args...)}
}

// SDKs try again after a 503, while some throw their events away after a 429.
var errBusy = refuse(http.StatusServiceUnavailable, "too many events are waiting to be stored; send these again shortly")

var errManyItems = refuse(http.StatusRequestEntityTooLarge, "the request holds more than %d events", maxItems)

// allowance is one request's share of the memory that all requests may hold.
type allowance struct {
	total *atomic.Int64
	taken int64
}

func (a *allowance) take(size int) error {
	a.taken += int64(size)
	if a.total.Add(int64(size)) > maxMemory {
		return errBusy
	}
	return nil
}

func (a *allowance) release() { a.total.Add(-a.taken) }

// read pays for bytes as they come, so that a slow sender holds little.
func (a *allowance) read(from io.Reader) ([]byte, error) {
	var all bytes.Buffer
	for {
		count, err := io.CopyN(&all, from, 64<<10)
		if all.Len() > maxBody {
			return nil, refuse(http.StatusRequestEntityTooLarge, "the body is larger than %d MiB, as sent or decompressed", maxBody>>20)
		}
		if busy := a.take(int(count) * byteCost); busy != nil || errors.Is(err, io.EOF) {
			return all.Bytes(), busy
		} else if err != nil {
			return nil, refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
		}
	}
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// inflate looks for gzip in the content, because browsers send it without saying so.
func (a *allowance) inflate(data []byte, encoding string) ([]byte, error) {
	var plain io.Reader
	var err error
	switch {
	case bytes.HasPrefix(data, []byte{0x1f, 0x8b}):
		reader := gzipReaders.Get().(*gzip.Reader)
		defer gzipReaders.Put(reader)
		plain, err = reader, reader.Reset(bytes.NewReader(data))
	case encoding == "deflate":
		plain, err = zlib.NewReader(bytes.NewReader(data))
	case encoding == "zstd":
		const window = 8 << 20 // the most that HTTP allows
		if err := a.take(window); err != nil {
			return nil, err
		}
		plain, err = zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	case encoding == "" || encoding == "identity" || encoding == "gzip":
		return data, nil
	default:
		return nil, refuse(http.StatusUnsupportedMediaType, "the content encoding %q is not gzip, deflate or zstd", encoding)
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body cannot be decompressed: %v", err)
	}
	return a.read(plain)
}

// decode reads base64 from a form, in which an unescaped plus has become a space.
func (a *allowance) decode(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(strings.ReplaceAll(text, " ", "+"))
	if err != nil || len(data) == 0 {
		return nil, refuse(http.StatusBadRequest, "the request holds neither JSON nor a form with base64 data")
	}
	return a.inflate(data, "")
}
