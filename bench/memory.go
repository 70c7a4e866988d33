package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// memory returns a figure of /proc/PID/status, such as VmHWM, for the server and the engine together.
func (f *installation) memory(figure string) int64 {
	enginePID, _ := f.EnginePID()
	return readBytes(fmt.Sprintf("/proc/%d/status", enginePID), figure) + readBytes(fmt.Sprintf("/proc/%d/status", f.Server.Process.Pid), figure)
}

// resident adds up all the processes of the program, and counts a page that they share once.
func (f *installation) resident() (bytes int64) {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", f.Server.Process.Pid))
	links, _ := filepath.Glob("/proc/[0-9]*/exe")
	for _, link := range links {
		if target, _ := os.Readlink(link); target == program {
			bytes += readBytes(filepath.Join(filepath.Dir(link), "smaps_rollup"), "Pss")
		}
	}
	return bytes
}

// peakDuring looks at the resident memory ten times a second.
func (f *installation) peakDuring(work func() error) (peak int64, err error) {
	done := make(chan error)
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return max(peak, f.resident()), err
		case <-time.After(100 * time.Millisecond):
			peak = max(peak, f.resident())
		}
	}
}

func readBytes(path, figure string) (bytes int64) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), "\n"+figure+":")
	_, _ = fmt.Sscan(rest, &bytes)
	return bytes << 10
}
