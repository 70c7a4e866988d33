// Package drive uses a Footfall installation as its users do: through the program and over HTTP.
package drive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"footfall/store/clickhouse"
	"footfall/store/engine"
)

// Installation is a data folder and, once started, its server.
type Installation struct {
	Program, Data string
	// URL stays the same across restarts.
	URL    string
	Server *exec.Cmd
	// Env starts without the caller's environment, whose settings could point at a real installation.
	Env []string
	// Log, if set, gets the server's messages.
	Log io.Writer
}

// New picks a free loopback port for a data folder's server.
func New(program, data string) (*Installation, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return &Installation{Program: program, Data: data, URL: "http://" + free.Addr().String(), Env: []string{"TZ=UTC"}}, free.Close()
}

// Command prepares one of the program's commands.
func (f *Installation) Command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, f.Program, append([]string{"--data", f.Data}, args...)...)
	command.Env = f.Env
	return command
}

// Finished describes a command that has run.
type Finished struct {
	Output  string
	Elapsed time.Duration
	// Peak is its largest resident size, in bytes.
	Peak int64
}

// Timed runs a command to its end.
func Timed(command *exec.Cmd) (Finished, error) {
	var messages bytes.Buffer
	command.Stderr = &messages
	start := time.Now()
	output, err := command.Output()
	if err != nil {
		return Finished{}, fmt.Errorf("%s: %w: %s", command, err, messages.String())
	}
	return Finished{strings.TrimSpace(string(output)), time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10}, nil
}

// Run runs one of the program's commands.
func (f *Installation) Run(ctx context.Context, args ...string) (Finished, error) {
	return Timed(f.Command(ctx, args...))
}

// ServeArgs is the command that serves at URL.
func (f *Installation) ServeArgs() []string {
	return []string{"serve", "--listen", strings.TrimPrefix(f.URL, "http://")}
}

// Start starts the server without waiting for it.
func (f *Installation) Start() error {
	server := f.Command(context.Background(), f.ServeArgs()...)
	server.Stderr = f.Log
	if err := server.Start(); err != nil {
		return err
	}
	f.Server = server
	return nil
}

// Serve starts the server and waits until it is ready.
func (f *Installation) Serve(ctx context.Context) error {
	if err := f.Start(); err != nil {
		return err
	}
	return Await(ctx, 30*time.Second, func() error { _, _, err := f.Get(ctx, "/readyz"); return err })
}

// EndServer signals the server, if there is one, and waits for it.
func (f *Installation) EndServer(signal os.Signal) (err error) {
	if f.Server != nil {
		err = f.Server.Process.Signal(signal)
		_ = f.Server.Wait() // it reports the signal
		f.Server = nil
	}
	return err
}

// Stop ends the server and waits for the engine.
func (f *Installation) Stop() {
	_ = f.EndServer(syscall.SIGTERM)
	_ = engine.WaitForExit(clickhouse.EngineDir(f.Data))
}

// EnginePID is the process id of the engine that was started last.
func (f *Installation) EnginePID() (int, error) {
	text, err := os.ReadFile(filepath.Join(clickhouse.EngineDir(f.Data), "pid"))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(string(text))
}

// KillEngine fails if no engine runs.
func (f *Installation) KillEngine() error {
	pid, err := f.EnginePID()
	if err != nil {
		return err
	}
	return syscall.Kill(pid, syscall.SIGKILL)
}

// CheckDrained fails while live events wait in the spool.
func (f *Installation) CheckDrained() error {
	waiting, err := filepath.Glob(filepath.Join(f.Data, "spool", "*", "*.spool"))
	if len(waiting) > 0 {
		return fmt.Errorf("%d files wait in the spool", len(waiting))
	}
	return err
}

// Await repeats check until it succeeds. When patience runs out, it returns the last failure.
func Await(ctx context.Context, patience time.Duration, check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if err := check(); err == nil {
			return nil
		} else if ctx.Err() != nil || time.Now().After(deadline) {
			return errors.Join(err, context.Cause(ctx))
		}
	}
}
