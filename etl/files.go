package etl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"footfall/etl/input"
	"footfall/etl/overlap"
)

const standardInput = overlap.StandardInput

// file is a file as it was when it was listed.
type file struct {
	path, name string
	size       int64
	modified   time.Time
	// holdEnd leaves a last line without a line end for later.
	holdEnd bool
	// onlyIfKnown marks an old rotated copy, which is read only to complete what was begun under another name.
	onlyIfKnown bool
	// copyOf is the followed path of which this is a rotated copy.
	copyOf string
	// member is set for a file inside the zip at the path archive.
	member  input.Member
	archive string
}

func (f file) open(options input.Options) (*input.File, error) {
	return f.member.Open(cmp.Or(f.archive, f.path), options)
}

// unzipped puts the files inside each zip in its place.
func unzipped(files []file) (all []file) {
	for _, f := range files {
		members := input.Members(f.path)
		if members == nil {
			all = append(all, f)
		}
		for _, member := range members {
			inner := f
			inner.member, inner.archive, inner.size = member, f.path, member.Size
			inner.path, inner.name = member.In(f.path), member.In(f.name)
			all = append(all, inner)
		}
	}
	return all
}

func (f file) label() string { return shortName(f.name) }

// shortName writes a path from the working folder, if it lies below it.
func shortName(name string) string {
	here, _ := os.Getwd()
	return strings.TrimPrefix(name, here+string(filepath.Separator))
}

func (l *loader) list(ctx context.Context, paths []string) (files []file, err error) {
	for _, path := range paths {
		name := l.options.Name
		if isStream(path) {
			spool, copied, err := l.spools.start(l.project.Store.Config.Data, path)
			if err != nil {
				return nil, err
			}
			select {
			case err = <-copied:
			case <-ctx.Done():
				err = ctx.Err()
			}
			if path, name = spool, cmp.Or(name, standardInput); err != nil {
				return nil, err
			}
		}
		found, err := filesAt(path, name)
		if err != nil {
			return nil, err
		}
		if files = append(files, found...); len(found) == 0 {
			return nil, fmt.Errorf("%s holds no files", path)
		}
	}
	return unzipped(files), nil
}

// filesAt lists a file, the files below a folder, or those that match a pattern.
func filesAt(path, name string) (files []file, err error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		matches, _ := filepath.Glob(path)
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
		return filesAmong(matches), nil
	} else if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		absolute, err := filepath.Abs(path)
		return []file{{path: path, name: cmp.Or(name, absolute), size: info.Size(), modified: info.ModTime()}}, err
	}
	var paths []string
	err = filepath.WalkDir(path+string(filepath.Separator), func(inner string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case filepath.Clean(inner) == filepath.Clean(path):
		case isHidden(entry.Name()) && entry.IsDir():
			return filepath.SkipDir
		case !isHidden(entry.Name()):
			paths = append(paths, inner)
		}
		return nil
	})
	return regularFiles(paths), err
}

func filesAmong(paths []string) (files []file) {
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			found, _ := filesAt(path, "")
			files = append(files, found...)
		}
	}
	return files
}

// regularFiles asks once about each path, since a watched folder is listed again and again.
func regularFiles(paths []string) (files []file) {
	here, _ := os.Getwd()
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			name := filepath.Clean(path)
			if !filepath.IsAbs(name) {
				name = filepath.Join(here, name)
			}
			files = append(files, file{path: path, name: name, size: info.Size(), modified: info.ModTime()})
		}
	}
	return files
}

// isHidden also knows the marks of Hadoop and the locks of Excel.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") || name == "_SUCCESS" || name == "_temporary"
}

func isStream(path string) bool {
	info, err := os.Stat(path)
	return path == "-" || err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// spools are copies of streams, which cannot be read twice as recognising and recovering need.
type spools []*os.File

// start copies a stream into a file without a name, which not even a killed process leaves behind.
func (s *spools) start(folder, stream string) (path string, copied <-chan error, err error) {
	spool, err := os.CreateTemp(folder, "stream-")
	if err != nil {
		return "", nil, err
	}
	*s = append(*s, spool)
	done := make(chan error, 1)
	go func() { done <- copyStream(spool, stream) }()
	return fmt.Sprintf("/dev/fd/%d", spool.Fd()), done, os.Remove(spool.Name())
}

func copyStream(to io.Writer, stream string) (err error) {
	from := os.Stdin
	if stream != "-" {
		if from, err = os.Open(stream); err != nil {
			return err
		}
		defer from.Close()
	}
	_, err = io.Copy(to, from)
	return err
}

func (s *spools) remove() {
	for _, spool := range *s {
		spool.Close()
	}
}
