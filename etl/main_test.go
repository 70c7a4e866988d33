package etl_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/derivations"
	"footfall/etl"
	"footfall/store"
	"footfall/store/storetest"
)

// childVariable makes the test program a loader that can be killed. It holds a childJob as JSON.
const childVariable = "FOOTFALL_TEST_LOAD"

type childJob struct {
	Data, Cluster, Project string
	Paths                  []string
	Replace                bool
	// BatchSize, if set, lets small files take many batches.
	BatchSize int
}

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		if err := loadAsChild(job); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	storetest.Main(m)
}

func loadAsChild(described string) error {
	var job childJob
	if err := json.Unmarshal([]byte(described), &job); err != nil {
		return err
	}
	if job.BatchSize > 0 {
		etl.SetBatchSize(job.BatchSize)
	}
	ctx, settings := context.Background(), config.Default()
	settings.Data, settings.ClickHouse.Cluster = job.Data, job.Cluster
	s, err := store.Open(ctx, settings, derivations.All())
	if err != nil {
		return err
	}
	defer s.Close()
	project, err := s.Project(ctx, job.Project)
	if err == nil {
		_, err = etl.Load(ctx, project, job.Paths, etl.Options{Replace: job.Replace})
	}
	if _, refused := errors.AsType[etl.Overlap](err); refused {
		return nil
	}
	return err
}

// startLoader starts a process, and returns once the answer to a query has changed or the process has ended.
func (s *site) startLoader(job childJob, progress string) (*exec.Cmd, <-chan error) {
	settings := s.project.Store.Config
	job.Data, job.Cluster, job.Project = settings.Data, settings.ClickHouse.Cluster, s.project.Name
	described, err := json.Marshal(job)
	require.NoError(s, err)
	before, ended := s.ask(progress), make(chan error, 1)
	loader := exec.CommandContext(s.Context(), os.Args[0])
	loader.Env, loader.Stderr = append(os.Environ(), childVariable+"="+string(described)), os.Stderr
	require.NoError(s, loader.Start())
	go func() { ended <- loader.Wait() }()
	for s.ask(progress) == before && len(ended) == 0 {
		time.Sleep(2 * time.Millisecond)
	}
	return loader, ended
}

// The answer to batchOpened changes when a writer begins a batch, and that to batchStored when it has finished one.
const (
	batchOpened = "SELECT max(number) FROM journal"
	batchStored = "SELECT max(batch) FROM spans WHERE batch IN (SELECT number FROM journal WHERE closed)"
)

// site is a project and a folder of files.
type site struct {
	*testing.T
	project *store.Project
	folder  string
	options etl.Options
}

func newSite(t *testing.T) *site {
	return &site{T: t, project: storetest.Project(t, "UTC"), folder: t.TempDir()}
}

func (s *site) path(name string) string { return filepath.Join(s.folder, name) }

// write compresses a file whose name ends in .gz.
func (s *site) write(name, text string) {
	content := []byte(text)
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := writer.Write(content)
		require.NoError(s, err)
		require.NoError(s, writer.Close())
		content = packed.Bytes()
	}
	require.NoError(s, os.WriteFile(s.path(name), content, 0o600))
}

func (s *site) extend(name, text string) {
	file, err := os.OpenFile(s.path(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(s, err)
	defer file.Close()
	_, err = file.WriteString(text)
	require.NoError(s, err)
}

func (s *site) try(names ...string) (etl.Summary, error) {
	var paths []string
	for _, name := range names {
		paths = append(paths, s.path(name))
	}
	return etl.Load(s.Context(), s.project, paths, s.options)
}

func (s *site) load(names ...string) etl.Summary {
	s.Helper()
	summary, err := s.try(names...)
	require.NoError(s, err)
	return summary
}

func (s *site) unload(summary etl.Summary) {
	_, err := etl.Unload(s.Context(), s.project, summary.Number)
	require.NoError(s, err)
}

func (s *site) ask(sql string) (answer string) {
	s.Helper()
	require.NoError(s, s.project.DB.Scan(s.Context(), "SELECT ifNull(toString(("+sql+")), '')", nil, &answer))
	return answer
}

// events lists user:page or user:event for every event, sorted.
func (s *site) events() string {
	return s.ask("SELECT arrayStringConcat(arraySort(groupArray(concat(user_id, ':', if(page = '', event, page)))), ' ') FROM events")
}

func (s *site) rejects() (lines []string) {
	require.NoError(s, etl.EachReject(s.Context(), s.project, etl.RejectFilter{}, 0, 100, func(r etl.Reject) error {
		lines = append(lines, fmt.Sprintf("%s:%d %s", filepath.Base(r.Name), r.Line, r.Reason))
		return nil
	}))
	return lines
}

// visit is a line of a weblog.
func visit(user, page string) string {
	return "192.0.2.1," + user + ",2025-03-01 10:00:00," + page + "\n"
}

// longLog is a weblog of about 50 bytes a line, spread over days in no order.
func longLog(lines, days int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "192.0.2.1,user%d,%d,/products/page/%d\n", i%997, 1420070400+i*7919%days*86400+i%86400, i%31)
	}
	return text.String()
}
