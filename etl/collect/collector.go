// Package collect takes live events from tracking SDKs. A request is acknowledged once it is on disk in
// the data folder's spool, from which it is stored about once a second, together with all others.
package collect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"footfall/etl/format"
	"footfall/etl/jsontree"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/engine"
)

// maxBacklog is how many bytes of one project may wait in the spool.
const maxBacklog = 512 << 20

// Collector accepts and stores the live events of all projects.
type Collector struct {
	store  *store.Store
	keys   *catalog.Keyring
	dir    string
	memory atomic.Int64
	feeds  sync.Map // *feed by project name
}

// New returns a collector. What it accepts is stored only while Run runs.
func New(s *store.Store) *Collector {
	return &Collector{store: s, keys: catalog.NewKeyring(s.Catalog), dir: spoolsOf(s)}
}

func spoolsOf(s *store.Store) string { return filepath.Join(s.Config.Data, "spool") }

func (c *Collector) feed(project string) *feed {
	found, ok := c.feeds.Load(project)
	if !ok {
		found, _ = c.feeds.LoadOrStore(project, &feed{
			store: c.store, project: project, spool: spool{dir: filepath.Join(c.dir, project), reserve: engine.Reserve},
			hurry: make(chan chan struct{}),
		})
	}
	return found.(*feed)
}

// Run stores what this and any other process has spooled, until ctx ends.
func (c *Collector) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { c.keys.KeepFresh(ctx) })
	started := map[string]bool{}
	for {
		// The folder is missing until the first request, which reports whatever else is wrong with it.
		projects, _ := os.ReadDir(c.dir)
		for _, project := range projects {
			if name := project.Name(); project.IsDir() && !started[name] {
				started[name] = true
				running.Go(func() { c.feed(name).keepDraining(ctx) })
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(shortestPause / 4):
		}
	}
}

// Flush stores what has been accepted for a project so far, unless that is under way already.
func (c *Collector) Flush(ctx context.Context, project string) error {
	return c.feed(project).drain(ctx)
}

// Hurry has Run store what waits for a project at once, and waits for that until ctx ends. Unlike Flush it never
// leaves a write unfinished.
func (c *Collector) Hurry(ctx context.Context, project string) {
	found, ok := c.feeds.Load(project)
	if !ok {
		return
	}
	done := make(chan struct{})
	select {
	case found.(*feed).hurry <- done:
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// Call is a request from an SDK.
type Call struct {
	*http.Request
	Protocol *Protocol
	// IP is the sender's address, as far as proxies can be trusted.
	IP string
	// Project, if the route names one, must be the key's.
	Project string
}

// Accept makes a call's events safe, and returns the answer, or nil if that is to be an image. An error is a
// *Refusal, or else means that the server cannot take events for now.
func (c *Collector) Accept(call Call) ([]byte, error) {
	answer, err := c.accept(call)
	if _, refused := errors.AsType[*Refusal](err); errors.Is(err, errBusy) || err != nil && !refused {
		// A sender whose body is left unread sees a broken pipe, and not the answer that asks it to try again.
		_, _ = io.CopyN(io.Discard, call.Body, maxBody)
	}
	return answer, err
}

func (c *Collector) accept(call Call) (answer []byte, err error) {
	if call.Protocol == Lines { // its key is in a header, so a wrong one can be refused unread
		if _, err := c.projectOf(bearerKey(call.Request), call.Project); err != nil {
			return nil, err
		}
	}
	memory := allowance{total: &c.memory}
	defer memory.release()
	r, err := call.read(&memory)
	if err != nil {
		return nil, err
	}
	secret, answer, err := call.inspect(r, &memory)
	if err != nil {
		return nil, err
	}
	project, err := c.projectOf(secret, call.Project)
	if err != nil {
		return nil, err
	}
	return answer, c.feed(project).accept(r)
}

func (c *Collector) projectOf(secret, named string) (string, error) {
	key, err := c.keys.Find(secret)
	switch {
	case errors.Is(err, catalog.ErrUnknownKey):
		return "", refuse(http.StatusUnauthorized,
			"the write key is missing, unknown or revoked; footfall key create --scope write makes one")
	case err != nil:
		return "", fmt.Errorf("checking the key: %w", err)
	case key.Scope != catalog.WriteScope:
		return "", refuse(http.StatusForbidden, "this is a read key, and sending events takes a write key")
	case named != "" && named != key.Project:
		return "", refuse(http.StatusForbidden, "the key belongs to another project")
	}
	return key.Project, nil
}

func (call Call) read(memory *allowance) (*request, error) {
	agent := call.UserAgent()
	r := &request{protocol: call.Protocol.name, ip: call.IP, agent: agent[:min(len(agent), maxAgent)]}
	body, err := memory.read(call.Body)
	if err != nil {
		return nil, err
	}
	r.received = time.Now()
	r.body, err = memory.inflate(body, strings.ToLower(call.Header.Get("Content-Encoding")))
	if err != nil || call.Protocol.unwrap == nil {
		return r, err
	}
	return r, call.Protocol.unwrap(call.Request, r, memory)
}

var parsers = sync.Pool{New: func() any { return &jsontree.Parser{MaxDepth: format.MaxSDKDepth} }}

// inspect checks what can be checked before a request is acknowledged, and finds its key.
func (call Call) inspect(r *request, memory *allowance) (secret string, answer []byte, err error) {
	if call.Protocol == Lines {
		answer, err = tryLines(r)
		return bearerKey(call.Request), answer, err
	}
	body := r.body
	values := bytes.Count(body, []byte(",")) + bytes.Count(body, []byte("[")) + bytes.Count(body, []byte("{"))
	if values > maxValues {
		return "", nil, refuse(http.StatusRequestEntityTooLarge, "the body holds more than %d JSON values", maxValues)
	}
	if err := memory.take(values * valueCost); err != nil {
		return "", nil, err
	}
	parser := parsers.Get().(*jsontree.Parser)
	if len(body) < 1<<20 { // a parser keeps its largest buffers
		defer parsers.Put(parser)
	}
	document, err := parser.ParseAny(borrow(body))
	if err != nil {
		return "", nil, refuse(http.StatusBadRequest, "the body is not JSON nested at most %d deep", format.MaxSDKDepth)
	}
	protocol := call.Protocol
	if protocol == Batch {
		protocol = batchProtocol(document)
		r.protocol = protocol.name
	}
	items := protocol.items(document)
	if len(items) > maxItems {
		return "", nil, errManyItems
	}
	if protocol.envelopeSize(document)*len(items) > maxBody {
		return "", nil, refuse(http.StatusRequestEntityTooLarge,
			"what the batch's events share, counted for each, is larger than %d MiB", maxBody>>20)
	}
	return strings.Clone(protocol.key(call.Request, document, items)), protocol.answer(call.Request, items), nil
}
