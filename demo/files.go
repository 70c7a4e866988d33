package demo

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// files are the paths of what the fictional company already has.
type files struct{ log, knownUsers, shop string }

// generate writes the shop's history up to now. The same now gives the same bytes.
func generate(folder string, now time.Time) (files, error) {
	s := simulate(now)
	paths := files{filepath.Join(folder, "events.jsonl"), filepath.Join(folder, "known-users.txt"), filepath.Join(folder, "shop")}
	if err := os.MkdirAll(paths.shop, 0o700); err != nil {
		return paths, err
	}
	return paths, errors.Join(
		writeLog(paths.log, s.events),
		os.WriteFile(paths.knownUsers, []byte(strings.Join(s.known, "\n")+"\n"), 0o600),
		s.shop.write(paths.shop, now))
}

func writeLog(path string, events []event) error {
	inOrder := make([]*event, len(events))
	for i := range events {
		inOrder[i] = &events[i]
	}
	slices.SortStableFunc(inOrder, func(a, b *event) int { return a.Time.Compare(b.Time) })
	return writeJSONLines(path, inOrder)
}

func writeJSONLines[T any](path string, lines []T) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	encoder := json.NewEncoder(out)
	for _, line := range lines {
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return errors.Join(out.Flush(), file.Close())
}
