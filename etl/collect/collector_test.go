package collect

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/derive"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type fixture struct {
	*testing.T
	project   *store.Project
	collector *Collector
	key       string
}

func setUp(t *testing.T) fixture {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	key, err := project.Keys().Create(t.Context(), catalog.WriteScope, "")
	require.NoError(t, err)
	return fixture{t, project, New(project.Store), key}
}

// post sends a body in which KEY stands for the write key, and returns the status.
func (f fixture) post(protocol *Protocol, query, body string) int {
	r := httptest.NewRequest(http.MethodPost, "/?token="+f.key+"&"+query, strings.NewReader(strings.ReplaceAll(body, "KEY", f.key)))
	_, err := f.collector.Accept(Call{Request: r, Protocol: protocol, IP: "192.0.2.1"})
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Status
	}
	require.NoError(f, err)
	return http.StatusOK
}

func (f fixture) send(protocol *Protocol, body string) {
	f.Helper()
	require.Equal(f, http.StatusOK, f.post(protocol, "", body))
}

// rows stores what was sent, and returns a query's rows with spaces between their cells.
func (f fixture) rows(columns, from string) (rows []string) {
	f.Helper()
	require.NoError(f, f.collector.Flush(f.Context(), f.project.Name))
	require.NoError(f, derive.RunDerivations(f.Context(), f.project))
	require.NoError(f, f.project.DB.Scan(f.Context(), "SELECT groupArray(line) FROM (SELECT concatWithSeparator(' ', "+columns+") AS line FROM "+from+")", nil, &rows))
	return rows
}

func (f fixture) spooled() []string {
	files, err := filepath.Glob(filepath.Join(f.collector.dir, f.project.Name, "*"))
	require.NoError(f, err)
	return files
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func form(name, data string) string {
	return url.Values{name: {base64.StdEncoding.EncodeToString([]byte(data))}}.Encode()
}

func plainEvent(name string) string {
	return `{"api_key":"KEY","event":"` + name + `","distinct_id":"ann"}`
}

func TestASpoolIsStoredOnceWhereverItsWriterDied(t *testing.T) {
	f := setUp(t)
	f.send(PostHog, plainEvent("a"))
	f.send(PostHog, plainEvent("b"))
	successor := f
	successor.collector = New(f.project.Store)
	require.Empty(t, successor.rows("event", "events"), "a living writer's file is left alone")

	require.NoError(t, f.collector.feed(f.project.Name).spool.seal())
	path := f.spooled()[0]
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	torn := append(bytes.Clone(whole), whole[:30]...)
	require.NoError(t, os.WriteFile(path, torn, 0o600))
	for patience := 2 * time.Millisecond; len(f.spooled()) > 0; patience = patience * 3 / 2 {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		err := successor.collector.Flush(ctx, f.project.Name)
		cancel()
		require.Less(t, patience, time.Minute, err)
	}
	require.NoError(t, os.WriteFile(path, torn, 0o600)) // as if it had died before deleting the file
	require.Equal(t, []string{"a", "b"}, successor.rows("event", "events ORDER BY seq"))
	require.Empty(t, f.spooled())
}

func TestTwoCollectorsShareAFolder(t *testing.T) {
	first := setUp(t)
	second := first
	second.collector = New(first.project.Store)
	var senders sync.WaitGroup
	for i, f := range []fixture{first, second, first, second} {
		senders.Go(func() {
			for n := range 50 {
				if f.send(PostHog, plainEvent(fmt.Sprint(i, "-", n))); n%20 == 0 {
					require.NoError(t, f.collector.Flush(t.Context(), f.project.Name))
				}
			}
		})
	}
	senders.Wait()
	require.NoError(t, second.collector.Flush(t.Context(), first.project.Name))
	require.Equal(t, []string{"200 200"}, first.rows("count(), uniqExact(event)", "events"))
}

func TestARetryCountsOnceDespiteAnotherClockCorrection(t *testing.T) {
	f := setUp(t)
	attempt := func(sentAt string) {
		f.send(Segment("track"), `{"writeKey":"KEY","event":"buy","userId":"ann","messageId":"m1","timestamp":"2025-03-01T10:00:00Z","sentAt":"`+sentAt+`"}`)
	}
	attempt("2025-03-01T11:00:00Z")
	require.Equal(t, []string{"buy 60"}, f.rows("event, round(dateDiff('second', time, now()) / 60)", "events"))
	f.collector = New(f.project.Store)
	attempt("2025-03-01T11:05:00Z")
	require.Equal(t, []string{"buy"}, f.rows("event", "events"))
}

func TestRefusals(t *testing.T) {
	f := setUp(t)
	readKey, err := f.project.Keys().Create(t.Context(), catalog.ReadScope, "")
	require.NoError(t, err)
	for body, status := range map[string]int{
		``:                                          http.StatusBadRequest,
		`{"api_key":"KEY",`:                         http.StatusBadRequest,
		gzipped(plainEvent("a"))[:20]:               http.StatusBadRequest,
		strings.Repeat("[", 400):                    http.StatusBadRequest,
		`{"event":"a"}`:                             http.StatusUnauthorized,
		`{"api_key":"` + readKey + `"}`:             http.StatusForbidden,
		strings.Repeat(" ", maxBody+1):              http.StatusRequestEntityTooLarge,
		gzipped(strings.Repeat(" ", maxBody+1)):     http.StatusRequestEntityTooLarge,
		"[" + strings.Repeat("0,", maxValues+1):     http.StatusRequestEntityTooLarge,
		"[0" + strings.Repeat(",0", maxItems) + "]": http.StatusRequestEntityTooLarge,
	} {
		require.Equal(t, status, f.post(PostHog, "", body), "%.40q", body)
	}
	shared := `{"writeKey":"KEY","context":{"userAgent":"` + strings.Repeat("a", 1<<20) + `"},"batch":[{}` + strings.Repeat(",{}", 20) + "]}"
	require.Equal(t, http.StatusRequestEntityTooLarge, f.post(Segment("batch"), "", shared))
	require.Equal(t, http.StatusBadRequest, f.post(Sensors, "", "gzip=9&"+form("data", "{}")))
	require.Zero(t, f.collector.memory.Load())

	f.collector.memory.Store(maxMemory)
	require.Equal(t, http.StatusServiceUnavailable, f.post(PostHog, "", plainEvent("a")))
	f.collector.memory.Store(0)
	f.collector.feed(f.project.Name).spool.backlog.Store(maxBacklog + 1)
	require.Equal(t, http.StatusServiceUnavailable, f.post(PostHog, "", plainEvent("a")))
	require.Empty(t, f.spooled())
}

func TestEventsWaitInTheSpoolWhileTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, storetest.Data(t))
	project, err := s.CreateProject(t.Context(), store.ProjectInfo{Name: "shop", Timezone: "UTC"})
	require.NoError(t, err)
	f := fixture{T: t, project: project, collector: New(s)}
	f.key, err = project.Keys().Create(t.Context(), catalog.WriteScope, "")
	require.NoError(t, err)
	f.send(PostHog, plainEvent("before"))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	require.NoError(t, s.Catalog.Exec(ctx, "RENAME TABLE records TO away")) // neither keys nor projects can be read
	var running sync.WaitGroup
	running.Go(func() { f.collector.Run(ctx) })
	const during = 30
	for range during { // for longer than keys stay fresh
		f.send(PostHog, plainEvent("during"))
		time.Sleep(100 * time.Millisecond)
	}
	require.LessOrEqual(t, len(f.spooled()), 3, "an outage does not leave a file for each second")
	require.NoError(t, s.Catalog.Exec(ctx, "RENAME TABLE away TO records"))
	stop()
	running.Wait()
	require.Empty(t, f.spooled(), "stopping stores the rest")
	require.Equal(t, []string{fmt.Sprint(1 + during)}, f.rows("count()", "events"))
}

func TestTheSpoolLeavesTheDisksReserveFree(t *testing.T) {
	f := setUp(t)
	spool := &f.collector.feed(f.project.Name).spool
	spool.reserve = 1 << 62
	require.ErrorIs(t, spool.append(&request{protocol: Lines.name}), syscall.ENOSPC)
	spool.reserve = 0
	f.send(PostHog, plainEvent("a"))
	require.Equal(t, []string{"a"}, f.rows("event", "events"))
}

func TestAParsersPanicRejectsOnlyItsRequest(t *testing.T) {
	f := setUp(t)
	in, err := newIntake(f.project)
	require.NoError(t, err)
	call := &request{protocol: PostHog.name, received: time.Now(), body: []byte(plainEvent("a"))}
	parser := in.items
	in.items = nil
	in.read(call)
	in.items = parser
	in.read(call)
	require.Len(t, in.rejected, 1)
	require.Contains(t, in.rejected[0].Reason, "a fault in Footfall")
	require.Equal(t, 1, in.block.Len())
}

func TestTheScriptIsSmall(t *testing.T) { require.Less(t, len(Script), 2000) }
