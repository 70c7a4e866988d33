package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// usage is what server and engine take together.
type usage struct{ percentOfCore, megabytesAMinute float64 }

// usageOver measures a span of time, after they have had some to settle.
func (f *installation) usageOver(ctx context.Context, settling, span time.Duration) (usage, error) {
	var seconds, bytes [2]float64
	for i, pause := range []time.Duration{settling, span} {
		select {
		case <-ctx.Done():
			return usage{}, ctx.Err()
		case <-time.After(pause):
		}
		enginePID, err := f.EnginePID()
		if err != nil {
			return usage{}, err
		}
		for _, pid := range []int{enginePID, f.Server.Process.Pid} {
			used, usedErr := processorTime(pid)
			written, writtenErr := bytesWritten(pid)
			if err := errors.Join(usedErr, writtenErr); err != nil {
				return usage{}, err
			}
			seconds[i], bytes[i] = seconds[i]+used, bytes[i]+written
		}
	}
	return usage{100 * (seconds[1] - seconds[0]) / span.Seconds(), (bytes[1] - bytes[0]) / 1e6 / span.Minutes()}, nil
}

func bytesWritten(pid int) (bytes float64, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/io", pid))
	if err != nil {
		return 0, err
	}
	_, figure, _ := strings.Cut(string(text), "\nwrite_bytes:")
	_, err = fmt.Sscan(figure, &bytes)
	return bytes, err
}

// processorTime adds a process's user and system time, which Linux gives in hundredths of a second.
func processorTime(pid int) (seconds float64, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	_, afterName, _ := strings.Cut(string(text), ") ")
	var user, system float64
	_, err = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:13], " "), &user, &system)
	return (user + system) / 100, err
}
