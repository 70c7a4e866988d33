//go:build linux

package main

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"footfall/bench/drive"
)

// The projects. Orders come from events in the first and from tables in the second.
const (
	eventsProject = "default"
	shopProject   = "shop"
	pingsProject  = "pings"
)

// site is an installation with the projects, and a write key and a read key for each.
type site struct {
	*drive.Installation
	keys, readKeys map[string]string
}

func install(ctx context.Context, data string) (*site, error) {
	installation, err := drive.New(*program, data)
	if err != nil {
		return nil, err
	}
	s := &site{installation, map[string]string{}, map[string]string{}}
	for _, project := range []string{eventsProject, shopProject, pingsProject} {
		if _, err := s.Run(ctx, "project", "create", project, "--timezone", "Europe/Berlin"); err != nil {
			return nil, err
		}
		if s.readKeys[project], err = s.Key(ctx, "read", "--project", project); err != nil {
			return nil, err
		}
		if s.keys[project], err = s.Key(ctx, "write", "--project", project); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Get asks for a reportPath with its project's read key, since some reports list people.
func (s *site) Get(ctx context.Context, path string) ([]byte, time.Duration, error) {
	project, _, _ := strings.Cut(strings.TrimPrefix(path, "/api/v1/projects/"), "/")
	return s.Call(ctx, http.MethodGet, path, s.readKeys[project], nil)
}

// track sends the items of a PostHog batch.
func (s *site) track(ctx context.Context, items string) error {
	_, _, err := s.Call(ctx, http.MethodPost, "/batch", "",
		[]byte(`{"api_key":"`+s.keys[eventsProject]+`","batch":[`+items+`]}`))
	return err
}

// soak is the troubled installation, and what it has been given.
type soak struct {
	*site
	disk     *disk
	input    string
	failures failures

	running    sync.Map // *os.Process by role
	killed     map[string]int
	deadEngine int

	batches []string
	// pings says of each whether it was acknowledged.
	pings []bool
}

// expose runs a command where it can be killed.
func (s *soak) expose(ctx context.Context, role string, args ...string) ([]byte, error) {
	var output bytes.Buffer
	command := s.Command(ctx, args...)
	command.Stdout, command.Stderr = &output, messages{&s.failures, role}
	if err := command.Start(); err != nil {
		return nil, err
	}
	s.running.Store(role, command.Process)
	defer s.running.Delete(role)
	err := command.Wait()
	return output.Bytes(), err
}

// supervise starts a command again whenever it ends, as systemd would.
func (s *soak) supervise(ctx context.Context, role string, args ...string) {
	for ctx.Err() == nil {
		_, _ = s.expose(ctx, role, args...) // its messages have been noted
		rest(ctx, 200*time.Millisecond)
	}
}

func appendTo(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.Write(text)
	return err
}
