package collect

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
)

// wantedFile, in a project's spool, asks whichever process collects to store what it has put off.
const wantedFile = "wanted"

// usualWait is how long events lie in a spool that is not put off.
const usualWait = 2 * time.Second

// AwaitPutOff is for a command that reads a project. If a server has put off its events, it waits a little for them.
func AwaitPutOff(ctx context.Context, project *store.Project) error {
	dir := filepath.Join(spoolsOf(project.Store), project.Name)
	files, _ := filepath.Glob(filepath.Join(dir, "*"+spoolSuffix)) // the pattern is valid
	if !slices.ContainsFunc(files, isPutOff) {
		return nil
	}
	if err := os.WriteFile(filepath.Join(dir, wantedFile), nil, 0o600); err != nil {
		return err
	}
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	for end := time.Now().Add(longestPause + time.Second); time.Now().Before(end) && ctx.Err() == nil; {
		if !slices.ContainsFunc(files, exists) {
			return derive.CatchUp(ctx, project)
		}
		time.Sleep(20 * time.Millisecond)
	}
	return ctx.Err()
}

// isPutOff is false for an old file, which a server that has ended has left.
func isPutOff(path string) bool {
	nanoseconds, _ := strconv.ParseInt(strings.TrimSuffix(filepath.Base(path), spoolSuffix), 10, 64)
	age := time.Since(time.Unix(0, nanoseconds))
	return usualWait < age && age < clickhouse.Recently
}

// isWanted reports whether a command has asked for the events, and takes the request away.
func (s *spool) isWanted() bool { return os.Remove(filepath.Join(s.dir, wantedFile)) == nil }
