package server_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/server"
	"footfall/server/servertest"
	"footfall/store"
	"footfall/store/catalog"
	"footfall/store/clickhouse"
	"footfall/store/engine"
	"footfall/store/storetest"
	"footfall/telemetry"
)

func TestReadinessFollowsTheDatabase(t *testing.T) {
	data := storetest.Data(t)
	s := servertest.StartAsVisitor(t, storetest.Open(t, data))
	address := strings.TrimPrefix(s.URL, "http://")
	require.NoError(t, server.Probe(t.Context(), address))

	library := os.Getenv(engine.LibraryVariable)
	t.Setenv(engine.LibraryVariable, filepath.Join(data, "missing"))
	storetest.KillEngine(t, data)
	require.NoError(t, engine.WaitForExit(clickhouse.EngineDir(data)))
	assert.ErrorContains(t, server.Probe(t.Context(), address), "503")
	assert.NotContains(t, s.Do(http.MethodGet, "/readyz", "").Body, data)
	assert.Equal(t, "ok\n", s.Get("/healthz"))

	t.Setenv(engine.LibraryVariable, library)
	_, err := s.Store.Projects(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "ok\n", s.Get("/readyz"))
}

func TestMetricsAndLogsNameNoProjectOrToken(t *testing.T) {
	installation := storetest.Open(t, storetest.Data(t))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, free.Close())
	installation.Config.MetricsListen = free.Addr().String()
	project, err := installation.CreateProject(t.Context(), store.ProjectInfo{Name: secret, Timezone: "UTC"})
	require.NoError(t, err)
	storetest.Insert(t, project, threeDays()...)
	s := servertest.StartOn(t, installation)

	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(telemetry.NewLogger(&log, config.Log{Format: config.LogFormat{JSON: true}, Level: slog.LevelDebug}))
	s.Get("/api/v1/projects/" + secret + "/reports/active?filter=os:eq:" + secret)
	s.Do(http.MethodGet, "/join/"+secret, "")
	s.Do(strings.ToUpper(secret), "/"+secret, "")
	s.Do(http.MethodPost, "/api/v1/projects/"+secret+"/events", "{}", "Authorization", "Bearer "+secret)

	scraper := s.Visitor()
	scraper.URL = "http://" + installation.Config.MetricsListen
	metrics := scraper.Get("/metrics")
	for _, line := range []string{
		"footfall_events 7\n", "footfall_database_up 1\n", `footfall_report_duration_seconds_count{report="active"}`,
		`footfall_http_requests_total{method="GET",route="/join/:token",status="404"}`, `footfall_collect_requests_total{outcome="refused"}`,
	} {
		assert.Contains(t, metrics, line)
	}
	assert.Contains(t, log.String(), `"msg":"request","method":"GET","route":"/join/:token","status":404`)
	assert.NotContains(t, strings.ToLower(metrics+log.String()), secret)
	assert.Contains(t, s.Get("/metrics"), "footfall_events 7\n")
}

func TestShutdownLetsARequestFinish(t *testing.T) {
	t.Parallel()
	project := storetest.Project(t, "UTC")
	app, err := server.New(project.Store)
	require.NoError(t, err)
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listener := watchedListener{socket, make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- app.Serve(ctx, listener) }()

	// The server asks for the body once the handler reads it, and gets it only after it has stopped listening.
	body, sender := io.Pipe()
	go func() {
		<-listener.closed
		_, _ = io.WriteString(sender, `{"event":"open","user_id":"ann"}`)
		_ = sender.Close()
	}()
	request, err := http.NewRequestWithContext(httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: stop}),
		http.MethodPost, "http://"+socket.Addr().String()+"/api/v1/projects/"+project.Name+"/events", body)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+newKey(t, project, catalog.WriteScope))
	request.Header.Set("Expect", "100-continue")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, http.StatusOK, response.StatusCode)
	require.NoError(t, <-stopped)

	// Other tests' servers share the spool, and one of them may be storing the event just now.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		require.NoError(c, app.Collector.Flush(t.Context(), project.Name))
		totals, err := project.Totals(t.Context())
		require.NoError(c, err)
		assert.EqualValues(c, 1, totals.Events)
	}, time.Minute, 20*time.Millisecond)
}

type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	defer close(l.closed)
	return l.Listener.Close()
}
