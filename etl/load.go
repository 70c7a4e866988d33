// Package etl loads log files into a project, each event exactly once.
//
// What has been read is kept as spans: stretches of a file's text with their hashes, stored in the same
// batch as their events. A file whose text matches the spans of a source is that source, under whatever
// name, and only what no span covers is read. Package overlap deals with files that share rows in any other way.
package etl

import (
	"context"
	"errors"
	"fmt"
	"time"

	"footfall/etl/enrich"
	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/store"
	"footfall/store/clickhouse"
	"footfall/store/derive"
	"footfall/store/stream"
)

// Options say how to load. The zero value recognises everything from the files.
type Options struct {
	Format format.Options
	Input  input.Options
	// Replace lets a file take the place of its earlier version. Append counts all its rows, whatever others hold.
	Replace, Append bool
	// AskIfShorter refuses a file that has lost its end, and compares anew one that was replaced. It is for those who
	// can only choose Replace when they are asked.
	AskIfShorter bool
	// Name is recorded instead of the path, for a file that is only a temporary copy.
	Name string

	// Progress, if set, is told how many of the files' bytes have been read.
	Progress func(done, total int64)
	// Notify, if set, gets remarks for the user.
	Notify func(message string)
}

func (o Options) check() error {
	if o.Replace && o.Append {
		return errors.New("choose one of --replace and --append")
	}
	return o.Format.Check()
}

// Load loads files, folders and "-" for standard input, and settles the project. A file that cannot be
// loaded does not hold up the others: the summary counts what was stored even when there is an error.
func Load(ctx context.Context, project *store.Project, paths []string, options Options) (Summary, error) {
	l, err := newLoader(project, options)
	if err != nil {
		return Summary{}, err
	}
	defer l.spools.remove()
	files, err := l.list(ctx, paths)
	if err != nil {
		return Summary{}, err
	}
	failures, err := l.load(ctx, files)
	if err == nil {
		err = l.retryWhileUnavailable(ctx, func() error { return derive.RunDerivations(ctx, project) })
	}
	// Rotation leaves empty files, so one is a mistake only if there is nothing else.
	if worse := withoutEmpty(failures); len(failures) < len(files) || len(worse) > 0 {
		failures = worse
	}
	return l.summary, errors.Join(append(failures, err)...)
}

func withoutEmpty(failures []error) (kept []error) {
	for _, failure := range failures {
		if !errors.Is(failure, format.ErrEmpty) {
			kept = append(kept, failure)
		}
	}
	return kept
}

// loader is one load. Only its pipeline starts goroutines.
type loader struct {
	project *store.Project
	options Options
	places  *enrich.Places
	spools  spools
	summary Summary
	// These are set while following, by path.
	cursors   map[string]*cursor
	referrers map[string]*format.Referrers
	begun     map[string]bool // one of its rotated copies was loaded

	round *round
	// The rest starts afresh with each attempt.
	ledger      *ledger
	pipeline    *pipeline
	done, total int64
}

func newLoader(project *store.Project, options Options) (*loader, error) {
	if options.Progress == nil {
		options.Progress = func(int64, int64) {}
	}
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	places, err := enrich.OpenPlaces(project.Store.Config.GeoIP)
	return &loader{project: project, options: options, places: places}, errors.Join(err, options.check())
}

// load stores what is new in the files. It returns the failures of single files, and what stopped it.
func (l *loader) load(ctx context.Context, files []file) (failures []error, err error) {
	l.round = newRound(l.summary)
	if len(files) == 0 {
		return nil, nil
	}
	err = l.project.DB.Marked(loadingJob, func() error {
		return l.retryWhileUnavailable(ctx, func() error {
			if failures, err = l.attempt(ctx, files); err != nil {
				clear(l.cursors)
			}
			return err
		})
	})
	return failures, err
}

func (l *loader) attempt(ctx context.Context, files []file) (failures []error, err error) {
	if err := l.withdraw(ctx); err != nil {
		return nil, err
	}
	l.ledger = &ledger{project: l.project, readsAhead: len(files) >= manyFiles, loading: map[string]bool{}}
	l.pipeline = &pipeline{project: l.project, summary: &l.summary, round: l.round, heads: map[uint64]bool{}}
	defer l.pipeline.stop()
	l.done, l.total, l.summary.Earlier = 0, 0, 0
	clear(l.begun)
	for _, f := range files {
		l.total, l.ledger.loading[f.name] = l.total+f.size, true
	}
	for _, f := range files {
		err := safely(func() error { return l.loadFile(ctx, f) })
		if fault, ok := errors.AsType[FileError](err); ok {
			failures = append(failures, fmt.Errorf("%s: %w", f.label(), fault))
		} else if err != nil {
			return failures, err
		}
		l.done += f.size
		l.options.Progress(l.done, l.total)
	}
	if err := l.pipeline.flush(ctx); err != nil {
		return failures, err
	}
	return failures, l.settle(ctx)
}

// safely makes a panic the fault of the file that was being read, and of no other.
func safely(read func() error) (err error) {
	panicked := stream.Safely(func() error {
		err = read()
		return nil
	})
	if panicked != nil {
		return ofFile(fmt.Errorf("a fault in Footfall kept it from reading the file\n%w", panicked))
	}
	return err
}

// FileError is the fault of one file, and not of the database.
type FileError struct{ error }

func (e FileError) Unwrap() error { return e.error }

func ofFile(err error) error {
	if err == nil {
		return nil
	}
	return FileError{err}
}

// retryWhileUnavailable repeats work until it has had the database, and no other load came between
// its reading and writing.
func (l *loader) retryWhileUnavailable(ctx context.Context, work func() error) error {
	for pause := 100 * time.Millisecond; ; {
		err := work()
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errOvertaken):
			continue
		case !clickhouse.IsUnavailable(err):
			return err
		case pause == 400*time.Millisecond:
			l.options.Notify(fmt.Sprintf("Waiting for the database: %v", err))
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
			pause = min(2*pause, 3*time.Second)
		}
	}
}
