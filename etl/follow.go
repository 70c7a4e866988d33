package etl

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"footfall/etl/format"
	"footfall/store"
)

const (
	// pollPause spaces the batches of a busy log, each of which is a part for ClickHouse to merge.
	pollPause = 1500 * time.Millisecond
	// quietTime is how long a file must rest before a last line without a line end is taken.
	quietTime = time.Minute
	// failurePause is the wait after a failure that is not a file's.
	failurePause = 10 * time.Second
)

// Follow loads the paths, and then whatever comes to them, until ctx or a followed stream ends.
// Failures go to Options.Notify. It does not settle the project.
func Follow(ctx context.Context, project *store.Project, paths []string, options Options) (Summary, error) {
	l, err := newLoader(project, options)
	if err != nil {
		return Summary{}, err
	}
	defer l.spools.remove()
	l.cursors, l.referrers, l.begun = map[string]*cursor{}, map[string]*format.Referrers{}, map[string]bool{}
	f := follower{loader: l, started: time.Now(), names: map[string]string{}, said: map[string]bool{}}
	var streamEnd <-chan error
	for _, path := range paths {
		name := ""
		if isStream(path) {
			if path, streamEnd, err = l.spools.start(project.Store.Config.Data, path); err != nil {
				return Summary{}, err
			}
			name = standardInput
		}
		f.names[path] = name
	}
	for {
		pause := pollPause
		if err := f.poll(ctx); err != nil && ctx.Err() == nil {
			if _, moved := project.Current(ctx); errors.Is(moved, store.ErrMoved) {
				return l.summary, moved
			}
			l.options.Notify(err.Error())
			pause = failurePause
		}
		select {
		case <-ctx.Done():
			return l.summary, nil
		case err := <-streamEnd:
			if f.streamEnded = true; len(paths) == 1 {
				err = errors.Join(err, f.poll(ctx))
				return l.summary, err
			}
		case <-time.After(pause):
		}
	}
}

type follower struct {
	*loader
	started     time.Time
	names       map[string]string // the paths, with the name of each that is a stream
	streamEnded bool
	seen        map[string]file
	said        map[string]bool
}

func (f *follower) poll(ctx context.Context) error {
	present := map[string]file{}
	var changed []file
	for _, found := range f.look() {
		if _, listed := present[found.path]; !listed && f.seen[found.path] != found {
			changed = append(changed, found)
		}
		present[found.path] = found
	}
	failures, err := f.load(ctx, unzipped(changed))
	for _, failure := range withoutEmpty(failures) {
		f.sayOnce(failure)
	}
	if err == nil {
		f.seen = present
		maps.DeleteFunc(f.cursors, func(path string, _ *cursor) bool { return present[path].path == "" })
	}
	return err
}

func (f *follower) sayOnce(err error) {
	if !f.said[err.Error()] {
		f.said[err.Error()] = true
		f.options.Notify(err.Error())
	}
}

func (f *follower) look() (files []file) {
	for path, name := range f.names {
		found, err := filesAt(path, name)
		if err != nil && (f.seen == nil || !errors.Is(err, fs.ErrNotExist)) {
			f.sayOnce(err)
		}
		if name == "" {
			found = append(f.rotatedCopies(path), found...)
		}
		for _, one := range found {
			one.holdEnd = name == "" && time.Since(one.modified) < quietTime || name != "" && !f.streamEnded
			files = append(files, one)
		}
	}
	return files
}

var rotation = regexp.MustCompile(`^[-._]\d[-._\dT]*(\.\w+){0,2}$`)

// rotatedCopies finds the likes of app.log.1 and app-20250301.log.gz beside app.log. They hold the lines
// that were written between the last look and the rotation.
func (f *follower) rotatedCopies(path string) []file {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	folder, base := filepath.Split(path)
	entries, _ := os.ReadDir(cmp.Or(folder, "."))
	var paths []string
	for _, entry := range entries {
		for _, stem := range []string{base, strings.TrimSuffix(base, filepath.Ext(base))} {
			if rest, found := strings.CutPrefix(entry.Name(), stem); found && rotation.MatchString(rest) && entry.Name() != base {
				paths = append(paths, folder+entry.Name())
			}
		}
	}
	copies := regularFiles(paths)
	slices.SortStableFunc(copies, func(a, b file) int { return a.modified.Compare(b.modified) })
	for i, c := range copies {
		if strings.HasPrefix(filepath.Base(c.path), base) { // app-2.log may be another log than app.log
			copies[i].copyOf = path
		}
		copies[i].onlyIfKnown = c.modified.Before(f.started) || copies[i].copyOf == ""
	}
	return copies
}

// predates reports whether a rotated copy is from before its log was first followed. Copies come oldest first,
// so one that follows a known copy was rotated while nobody followed.
func (l *loader) predates(f file, known match) bool {
	if len(known.spans) > 0 && f.copyOf != "" {
		l.begun[f.copyOf] = true
	}
	return f.onlyIfKnown && len(known.spans) == 0 && !l.begun[f.copyOf]
}

// referrersOf lets a followed access log remember its site's hosts when rotation has emptied it.
func (l *loader) referrersOf(f file) *format.Referrers {
	if l.referrers != nil && l.referrers[f.path] == nil {
		l.referrers[f.path] = &format.Referrers{}
	}
	return l.referrers[f.path]
}
