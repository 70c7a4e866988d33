//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// failures counts what users were told when something failed.
type failures struct {
	mutex  sync.Mutex
	counts map[string]int
}

var (
	particulars = regexp.MustCompile(`(/|http:)[^\s:]+|time=\S+|[0-9a-f_.-]*\d[0-9a-f_.-]{3,}`)
	aboutSpace  = regexp.MustCompile(`(?i)no space left|not enough space|cannot reserve|disk is full`)
	alarming    = regexp.MustCompile(`panic|fatal error|LOGICAL_ERROR|did not start: *$`)
)

func (f *failures) note(who, message string) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.counts == nil {
		f.counts = map[string]int{}
	}
	f.counts[who+": "+particulars.ReplaceAllString(strings.TrimSpace(message), "…")]++
}

// messages notes the errors that a process prints.
type messages struct {
	*failures
	who string
}

func (m messages) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("footfall:")) || bytes.Contains(line, []byte("ERROR")) || alarming.Match(line) {
			m.note(m.who, string(line))
		}
	}
	return len(text), nil
}

// review fails on a crash, and on a full disk that was not called one.
func (f *failures) review(list bool) (err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	met := false
	for _, message := range slices.Sorted(maps.Keys(f.counts)) {
		if list {
			fmt.Printf("%5d × %.400s\n", f.counts[message], message)
		}
		full := aboutSpace.MatchString(message)
		met = met || full
		plain := strings.Contains(message, "disk is full") || strings.Contains(message, "no space left on device")
		if err == nil && (alarming.MatchString(message) || full && !plain) {
			err = fmt.Errorf("users must not be told this: %.400s", message)
		}
	}
	if *fills > 0 && !met {
		return errors.Join(err, errors.New("nothing reported a full disk"))
	}
	return err
}
