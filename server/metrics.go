package server

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"footfall/store"
)

const scrapeTimeout = 5 * time.Second

// metricsHandler answers Prometheus.
type metricsHandler struct{ store *store.Store }

// listen gives Prometheus, which cannot sign in, an address of its own until stop is called.
func (h metricsHandler) listen(address string) (stop func() error, err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("metrics_listen: %w", err)
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", h)
	scrapes := &http.Server{Handler: mux, ReadHeaderTimeout: scrapeTimeout}
	go func() { _ = scrapes.Serve(listener) }()
	return scrapes.Close, nil
}

func (h metricsHandler) send(c *Call) error {
	h.ServeHTTP(c.Writer, c.Request)
	return nil
}

// ServeHTTP reads sizes from the database, so that they include what other processes have loaded.
func (h metricsHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	current := prometheus.NewRegistry()
	gauge := func(name, help string, value float64) {
		current.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "footfall_" + name, Help: help},
			func() float64 { return value }))
	}
	up := 0.0
	if sum, err := sumProjects(r.Context(), h.store); err != nil {
		slog.Warn("metrics lack the database's figures", "error", err)
	} else {
		up = 1
		gauge("events", "Events stored.", float64(sum.Events))
		gauge("storage_bytes", "Size of the projects' tables on disk.", float64(sum.Bytes))
		gauge("storage_parts", "Parts of the projects' tables.", float64(sum.Parts))
		gauge("loaded_lines", "Lines read by the loads that have not been undone.", float64(sum.Lines))
		gauge("rejected_lines", "Lines rejected by those loads.", float64(sum.Rejected))
		gauge("last_change_timestamp_seconds", "When events last came or went.", float64(max(0, sum.LastChange.Unix())))
	}
	gauge("database_up", "Whether ClickHouse answered during this scrape.", up)
	gauge("spool_bytes", "Size of the files in which live events wait to be stored.",
		float64(folderSize(filepath.Join(h.store.Config.Data, "spool"))))
	promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, current}, promhttp.HandlerOpts{}).ServeHTTP(w,
		r)
}

func sumProjects(ctx context.Context, s *store.Store) (sum store.Totals, err error) {
	ctx, cancel := context.WithTimeout(ctx, scrapeTimeout)
	defer cancel()
	projects, err := s.Projects(ctx)
	for _, info := range projects {
		project, err := s.Project(ctx, info.Name)
		if err != nil {
			return sum, err
		}
		totals, err := project.Totals(ctx)
		if err != nil {
			return sum, err
		}
		sum.Events += totals.Events
		sum.Bytes += totals.Bytes
		sum.Parts += totals.Parts
		sum.Lines += totals.Lines
		sum.Rejected += totals.Rejected
		if totals.LastChange.After(sum.LastChange) {
			sum.LastChange = totals.LastChange
		}
	}
	return sum, err
}

// folderSize passes over errors, since spool files vanish while it walks.
func folderSize(folder string) (size int64) {
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}
