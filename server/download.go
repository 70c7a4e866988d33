package server

import (
	"mime"
	"net/http"
	"slices"
	"time"

	"footfall/report/output"
)

// A client that takes nothing for stallTimeout is dropped, so one that waits for its turn a little longer gets it.
const (
	mostDownloads = 4
	stallTimeout  = 30 * time.Second
	turnTimeout   = stallTimeout + 10*time.Second
)

var errTooManyDownloads = Refuse(http.StatusServiceUnavailable,
	"Too many downloads are under way. Try again in a moment.")

// downloads bounds the memory that large answers take together.
type downloads struct {
	turns       chan struct{}
	stall, wait time.Duration
}

func newDownloads() *downloads {
	return &downloads{turns: make(chan struct{}, mostDownloads), stall: stallTimeout, wait: turnTimeout}
}

// inTurn sends a large answer once few others are under way.
func (d *downloads) inTurn(c *Call, format output.Format, pages output.Pages) error {
	select {
	case d.turns <- struct{}{}:
		defer func() { <-d.turns }()
		return d.send(c, format, pages)
	case <-time.After(d.wait):
		return errTooManyDownloads
	case <-c.Ctx().Done():
		return c.Ctx().Err()
	}
}

func (d *downloads) send(c *Call, format output.Format, pages output.Pages) error {
	c.Header("Content-Type", format.ContentType)
	return format.Write(impatientWriter{c.Writer, d.stall}, pages)
}

// sendFile makes the answer a download, which is named after the project.
func sendFile(c *Call, format output.Format, name string, pages output.Pages) error {
	c.Header("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{
		"filename": c.Project.Name + "-" + name + "." + format.Name,
	}))
	return c.site.downloads.inTurn(c, format, pages)
}

// impatientWriter fails if the client does not take a write in time.
type impatientWriter struct {
	response http.ResponseWriter
	patience time.Duration
}

func (w impatientWriter) Write(data []byte) (written int, err error) {
	deadlines := http.NewResponseController(w.response)
	for piece := range slices.Chunk(data, 64<<10) {
		_ = deadlines.SetWriteDeadline(time.Now().Add(w.patience)) // the write reports a closed connection
		n, err := w.response.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
