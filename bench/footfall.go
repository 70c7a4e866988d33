package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"footfall/config"
	"footfall/store"
	"footfall/store/engine"
)

// installation is a Footfall data folder, used only through bin/footfall.
type installation struct {
	data, address string
	server        *exec.Cmd
}

// install opens a data folder with a public project in UTC. fresh says that the project is new.
func (b *bench) install(ctx context.Context, name string) (f *installation, fresh bool, err error) {
	f = &installation{data: filepath.Join(b.folder, name)}
	err = f.inspect(ctx, func(s *store.Store) error {
		_, err := s.CreateProject(ctx, store.ProjectInfo{Name: store.DefaultProject, Timezone: "UTC", WeekStart: time.Monday, Public: true})
		return err
	})
	if errors.Is(err, store.ErrExists) {
		return f, false, nil
	}
	return f, true, err
}

func (f *installation) inspect(ctx context.Context, look func(*store.Store) error) error {
	settings := config.Default()
	settings.Data = f.data
	s, err := store.Open(ctx, settings)
	if err != nil {
		return err
	}
	return errors.Join(look(s), s.Close())
}

func (f *installation) diskUse(ctx context.Context) (bytes uint64, err error) {
	err = f.inspect(ctx, func(s *store.Store) error {
		project, err := s.Project(ctx, store.DefaultProject)
		if err == nil {
			bytes, err = bytesOnDisk(ctx, project.DB)
		}
		return err
	})
	return bytes, err
}

func (f *installation) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "bin/footfall", append([]string{"--data", f.data}, args...)...)
}

// finished describes a command that has run.
type finished struct {
	output  string
	elapsed time.Duration
	// peak is its largest resident size, in bytes.
	peak int64
}

func timed(command *exec.Cmd) (finished, error) {
	var messages bytes.Buffer
	command.Stderr = &messages
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		return finished{}, fmt.Errorf("%s: %w: %s", command, err, messages.String())
	}
	return finished{strings.TrimSpace(string(output)), time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

func (f *installation) run(ctx context.Context, args ...string) (finished, error) {
	return timed(f.command(ctx, args...))
}

func (f *installation) serve(ctx context.Context) error {
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	f.address = "http://" + free.Addr().String()
	f.server = f.command(ctx, "serve", "--listen", free.Addr().String())
	if err := errors.Join(free.Close(), f.server.Start()); err != nil {
		return err
	}
	for range 600 {
		if _, _, err = f.get(ctx, "/api/v1/projects/default/reports/active?days=1"); err == nil {
			break
		}
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

// stop ends the server, if there is one, and waits for the engine.
func (f *installation) stop() {
	if f.server != nil {
		_ = f.server.Process.Signal(syscall.SIGTERM)
		_ = f.server.Wait()
		f.server = nil
	}
	_ = engine.WaitForExit(store.EngineDir(f.data))
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

func send(request *http.Request) ([]byte, time.Duration, error) {
	start := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %.300s", request.URL, response.Status, body)
	}
	return body, time.Since(start), err
}

func (f *installation) get(ctx context.Context, path string) ([]byte, time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.address+path, nil)
	if err != nil {
		return nil, 0, err
	}
	return send(request)
}

const reportPath = "/api/v1/projects/default/reports/"

func (f *installation) ask(ctx context.Context, q question) ([]string, time.Duration, error) {
	body, elapsed, err := f.get(ctx, reportPath+q.Report+"?"+q.values().Encode())
	if err != nil {
		return nil, 0, err
	}
	var table struct{ Rows []map[string]any }
	err = json.Unmarshal(body, &table)
	return q.answer(table.Rows), elapsed, err
}

// memory returns a figure of /proc/PID/status, such as VmRSS or VmHWM, for the server and the engine together.
func (f *installation) memory(figure string) (bytes int64) {
	enginePID, _ := os.ReadFile(filepath.Join(store.EngineDir(f.data), "pid"))
	for _, pid := range []string{string(enginePID), fmt.Sprint(f.server.Process.Pid)} {
		status, _ := os.ReadFile("/proc/" + pid + "/status")
		_, rest, _ := strings.Cut(string(status), figure+":")
		var kilobytes int64
		_, _ = fmt.Sscan(rest, &kilobytes)
		bytes += kilobytes << 10
	}
	return bytes
}
