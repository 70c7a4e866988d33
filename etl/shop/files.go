package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"footfall/etl/value"
)

func (l *loader) readFolder(ctx context.Context, source string) error {
	exports, ignored, err := findExports(source)
	if l.summary.Ignored = ignored; err != nil {
		return err
	}
	// Every header is checked before the first row is stored.
	var layouts []layout
	for _, e := range exports {
		f, err := openFile(e, l.options)
		if err != nil {
			return err
		}
		layouts = append(layouts, f.layout)
		if err := f.Close(); err != nil {
			return err
		}
	}
	if err := l.announce(ctx, layouts); err != nil {
		return err
	}
	var latestOrder uint64
	for _, e := range exports {
		// An export that names no day is as new as its latest order.
		exported := latestOrder
		if day := cmp.Or(e.day, l.options.Day, dayOfPath(filepath.Base(source))); day > 0 {
			exported = uint64((day + 1).Start(l.project.Location).UnixMilli()) - 1
		} else if e.table == tables[0] {
			exported = 0
		}
		latest, err := l.readChangedFile(ctx, e, exported)
		if err != nil {
			return fmt.Errorf("%s: %w", e.path, err)
		}
		if e.table == tables[0] {
			latestOrder = max(latestOrder, latest)
		}
	}
	return nil
}

// fileRead remembers a file that was stored whole. One with bad rows is read, and reported, again.
type fileRead struct {
	Fingerprint string `json:"fingerprint"`
	Latest      uint64 `json:"latest"`
}

// readChangedFile passes over a file that has not changed. It returns the latest time at which a row of it did.
func (l *loader) readChangedFile(ctx context.Context, e export, exported uint64) (uint64, error) {
	path, err := filepath.Abs(e.path)
	if err != nil {
		return 0, err
	}
	content, err := hashFile(path)
	if err != nil {
		return 0, err
	}
	var before fileRead
	if err := l.project.ReadShopNote(ctx, "file "+path, &before); err != nil {
		return 0, err
	}
	fingerprint := fmt.Sprint(content, exported, l.project.Timezone, l.options.Encoding, l.options.DateOrder, l.options.Decimal)
	if before.Fingerprint == fingerprint && !l.options.Full {
		l.counts(e.table).Unchanged++
		return before.Latest, nil
	}
	rejected := l.counts(e.table).Rejected
	latest, err := l.readFile(ctx, e, exported)
	if err != nil || l.counts(e.table).Rejected > rejected {
		return latest, err
	}
	return latest, l.project.WriteShopNote(ctx, "file "+path, fileRead{fingerprint, latest})
}

func hashFile(path string) (uint64, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, f)
	return hash.Sum64(), err
}

func (l *loader) readFile(ctx context.Context, e export, exported uint64) (uint64, error) {
	f, err := openFile(e, l.options)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	b := l.newBatch(f.layout, exported)
	b.times.Epoch, b.times.Order, b.numbers.Mark = f.Epoch, l.options.DateOrder, l.options.Decimal
	if !f.Epoch.IsZero() || f.header == nil { // workbooks and Sqoop store numbers in one way only
		b.numbers.Mark = cmp.Or(b.numbers.Mark, value.Point)
	}
	surveyed := false
	err = f.each(func(line int, cells []string, problem error) error {
		if problem == nil {
			problem = b.parse(cells)
		}
		if !surveyed && (isAmbiguous(problem) || b.numbers.Doubted && b.numbers.Mark == "") {
			surveyed = true
			problem = cmp.Or(b.survey(f), b.parse(cells))
		}
		switch {
		case isAmbiguous(problem):
			return fmt.Errorf("line %d: %w", line, problem)
		case problem != nil:
			l.reject(e.table, fmt.Sprintf("%s:%d", e.path, line), problem)
			return nil
		}
		return b.keep(ctx)
	})
	if err != nil {
		return 0, err
	}
	return b.latest, b.flush(ctx)
}

func isAmbiguous(err error) bool {
	return errors.Is(err, value.ErrDateOrder) || errors.Is(err, value.ErrDecimalMark)
}

// survey reads the whole file for a date and a number that can be read in one way only, which settle the others.
func (b *batch) survey(f *file) error {
	err := f.each(func(_ int, cells []string, misfit error) error {
		for i, c := range b.table.columns {
			if at := b.cells[i]; misfit == nil && at >= 0 && !isNull(cells[at]) {
				_ = b.parseCell(new(cell), c, cells[at]) // only what the parsers see matters
			}
		}
		return nil
	})
	b.times.Order, b.numbers.Mark = cmp.Or(b.times.Order, b.times.Seen), cmp.Or(b.numbers.Mark, b.numbers.Seen)
	return err
}
