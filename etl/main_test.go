package etl_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/derivations"
	"footfall/etl"
	"footfall/store"
	"footfall/store/storetest"
)

// childVariable makes the test program a loader that can be killed. It holds a data folder, a project and a file.
const childVariable = "FOOTFALL_TEST_LOAD"

func TestMain(m *testing.M) {
	if job := strings.Split(os.Getenv(childVariable), "\n"); len(job) == 4 {
		if err := loadAsChild(job[0], job[1], job[2], job[3]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	storetest.Main(m)
}

func loadAsChild(data, cluster, name, path string) error {
	etl.SetBatchSize(1)
	ctx, settings := context.Background(), config.Default()
	settings.Data, settings.ClickHouse.Cluster = data, cluster
	s, err := store.Open(ctx, settings, derivations.All())
	if err != nil {
		return err
	}
	defer s.Close()
	project, err := s.Project(ctx, name)
	if err == nil {
		_, err = etl.Load(ctx, project, []string{path}, etl.Options{})
	}
	return err
}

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
