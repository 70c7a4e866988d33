package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"syscall"
	"time"

	"footfall/bench/drive"
)

// server is an installation in a temporary folder.
type server struct {
	*drive.Installation
	writeKey, readKey string
}

func install(ctx context.Context) (*server, error) {
	data, err := os.MkdirTemp("", "footfall-bench-")
	if err != nil {
		return nil, err
	}
	s := new(server)
	if s.Installation, err = drive.New(*program, data); err != nil {
		return nil, errors.Join(err, os.Remove(data))
	}
	s.Log = os.Stderr
	for scope, key := range map[string]*string{"write": &s.writeKey, "read": &s.readKey} {
		if *key, err = s.Key(ctx, scope); err != nil {
			return nil, errors.Join(err, s.remove())
		}
	}
	if err := errors.Join(s.Start(), s.awaitExactly(ctx, "none", 0)); err != nil {
		return nil, errors.Join(err, s.remove())
	}
	return s, nil
}

func (s *server) remove() error {
	s.Stop()
	return os.RemoveAll(s.Data)
}

func (s *server) killNowAndThen(ctx context.Context) (err error) {
	for kill := 0; kill < *kills && err == nil; kill++ {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(*duration / time.Duration(*kills+1)):
		}
		if kill%2 == 0 {
			err = errors.Join(s.EndServer(syscall.SIGKILL), s.Start())
		} else {
			err = s.KillEngine()
		}
	}
	return err
}

func (s *server) report(ctx context.Context, query string) ([]byte, error) {
	answer, _, err := s.Call(ctx, http.MethodGet, "/api/v1/projects/default/reports/"+query, s.readKey, nil)
	return answer, err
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
	want := fmt.Sprintf("count %d, sum %d", events, events*(events-1)/2)
	return drive.Await(ctx, patience, func() error {
		if err := s.CheckDrained(); err != nil {
			return err
		}
		if found := fmt.Sprintf("count %s, sum %s", s.total(ctx, event, "events"), s.total(ctx, event, "sum")); found != want {
			return fmt.Errorf("%s events: expected %s, but found %s", event, want, found)
		}
		return nil
	})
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
