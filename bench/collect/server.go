package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"footfall/store"
	"footfall/store/engine"
)

// server is an installation in a temporary folder.
type server struct {
	data, url         string
	writeKey, readKey string
	process           *exec.Cmd
}

func install(ctx context.Context) (s *server, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s = &server{url: "http://" + listener.Addr().String()}
	if s.data, err = os.MkdirTemp("", "footfall-bench-"); errors.Join(err, listener.Close()) != nil {
		return nil, errors.New("cannot make a data folder and find a free port")
	}
	for scope, key := range map[string]*string{"write": &s.writeKey, "read": &s.readKey} {
		printed, err := s.command("key", "create", "--scope", scope).Output()
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s key create: %w", *program, err), os.RemoveAll(s.data))
		}
		*key = strings.TrimSpace(string(printed))
	}
	if err := errors.Join(s.start(), s.awaitExactly(ctx, "none", 0)); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

// command leaves out the environment, whose settings could point at a real installation.
func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(*program, append(args, "--data", s.data)...)
	cmd.Env, cmd.Stderr = []string{"TZ=UTC"}, os.Stderr
	return cmd
}

func (s *server) start() error {
	s.process = s.command("serve", "--listen", strings.TrimPrefix(s.url, "http://"))
	return s.process.Start()
}

func (s *server) stop(signal os.Signal) error {
	err := s.process.Process.Signal(signal)
	_ = s.process.Wait() // it reports the signal
	return err
}

func (s *server) remove() error {
	return errors.Join(s.stop(syscall.SIGTERM), engine.WaitForExit(store.EngineDir(s.data)), os.RemoveAll(s.data))
}

func (s *server) killNowAndThen(ctx context.Context) (err error) {
	for kill := 0; kill < *kills && err == nil; kill++ {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(*duration / time.Duration(*kills+1)):
		}
		if kill%2 == 0 {
			err = errors.Join(s.stop(syscall.SIGKILL), s.start())
		} else {
			err = s.killEngine()
		}
	}
	return err
}

func (s *server) killEngine() error {
	text, err := os.ReadFile(filepath.Join(store.EngineDir(s.data), "pid"))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

func (s *server) report(ctx context.Context, query string) ([]byte, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/api/v1/projects/default/reports/"+query, nil)
	request.Header.Set("Authorization", "Bearer "+s.readKey)
	return answerTo(http.DefaultClient, request)
}

func (s *server) askForReports(ctx context.Context) (t timings) {
	queries := []string{"active?by=version", "retention", "trends?by=os"}
	for i := 0; ; i++ {
		start := time.Now()
		_, err := s.report(ctx, queries[i%len(queries)])
		if ctx.Err() != nil {
			return t
		}
		t.note(start, err)
		time.Sleep(500 * time.Millisecond)
	}
}

// awaitExactly waits until the spool is empty and reports count the events numbered from 0, each once.
func (s *server) awaitExactly(ctx context.Context, event string, events int) error {
	want := fmt.Sprintf("0 files waiting, count %d, sum %d", events, events*(events-1)/2)
	var found string
	for deadline := time.Now().Add(patience); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
		waiting, _ := filepath.Glob(filepath.Join(s.data, "spool", "*", "*.spool"))
		if found = fmt.Sprintf("%d files waiting", len(waiting)); len(waiting) == 0 {
			found += fmt.Sprintf(", count %s, sum %s", s.total(ctx, event, "events"), s.total(ctx, event, "sum"))
		}
		if found == want {
			return nil
		}
	}
	return fmt.Errorf("%s events: expected %s, but found %s", event, want, found)
}

func (s *server) total(ctx context.Context, event, measure string) string {
	var table struct{ Rows []struct{ Value json.Number } }
	answer, err := s.report(ctx, "trends?interval=none&event="+event+"&measure="+measure)
	if err == nil {
		err = json.Unmarshal(answer, &table)
	}
	if err != nil || len(table.Rows) != 1 {
		return fmt.Sprintf("unknown (%v)", err)
	}
	return table.Rows[0].Value.String()
}
