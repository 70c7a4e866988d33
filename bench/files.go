package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"footfall/store"
)

const linesPerFile = 20

func viewLine(at time.Time, user string) []byte {
	return fmt.Appendf(nil, `{"time":%q,"user":%q,"event":"page_view","page":"/"}`+"\n",
		at.UTC().Format(time.RFC3339Nano), user)
}

// manyFiles loads a folder of small logs, checks it again, and adds lines to it while it is watched.
func (b *bench) manyFiles(ctx context.Context) error {
	f, _, err := b.install(ctx, "files")
	if err != nil {
		return err
	}
	defer f.Stop()
	logs, settings := filepath.Join(b.folder, "logs"), filepath.Join(b.folder, "watch.toml")
	err = errors.Join(writeLogs(logs, b.fileCount),
		os.WriteFile(settings, fmt.Appendf(nil, "[[source]]\npath = %q\n", logs), 0o600))
	if err != nil {
		return err
	}
	if _, err := f.Run(ctx, "load", logs); err != nil {
		return err
	}
	again, err := f.Run(ctx, "load", logs)
	if err != nil {
		return err
	}
	printAtMost(fmt.Sprintf("Checking %d loaded files", b.fileCount), again.Elapsed.Seconds(), 3, " s")

	f.Env = append(f.Env, "FOOTFALL_CONFIG="+settings)
	if err := f.Serve(ctx); err != nil {
		return err
	}
	return f.inspect(ctx, func(s *store.Store) error {
		var slowest time.Duration
		for n := range 4 {
			start := time.Now()
			if err := extendLog(logs, n%b.fileCount, viewLine(start, "newcomer")); err != nil {
				return err
			}
			if err := awaitEvents(ctx, s, store.DefaultProject, b.fileCount*linesPerFile+n+1); err != nil {
				return err
			}
			if n > 0 { // the first comes while the server checks the folder
				slowest = max(slowest, time.Since(start))
			}
		}
		printAtMost("A new line in that folder while it is watched, slowest of three", slowest.Seconds(), 3, " s")
		return nil
	})
}

// writeLogs gives each file a minute of its own, and dates it back, as an archive's files are.
func writeLogs(folder string, count int) error {
	err := os.MkdirAll(folder, 0o700)
	for n := 0; n < count && err == nil; n++ {
		var lines []byte
		start := time.Now().Add(time.Duration(n-count-10) * time.Minute)
		for i := range linesPerFile {
			lines = append(lines, viewLine(start.Add(time.Duration(i)*time.Second), fmt.Sprint("user-", n))...)
		}
		err = errors.Join(extendLog(folder, n, lines), os.Chtimes(logPath(folder, n), start, start))
	}
	return err
}

func logPath(folder string, n int) string { return filepath.Join(folder, fmt.Sprintf("%05d.jsonl", n)) }

func extendLog(folder string, n int, lines []byte) error {
	file, err := os.OpenFile(logPath(folder, n), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
