package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"footfall/etl/value"
)

func (l *loader) readFolder(ctx context.Context, source string) error {
	exports, ignored, err := findExports(source, l.options)
	if l.summary.Ignored = ignored; err != nil {
		return err
	}
	for i, e := range exports {
		exports[i].day = cmp.Or(e.day, l.options.Day, dayOfPath(filepath.Base(l.source)))
		l.undated = l.undated || exports[i].day == 0
	}
	// Every header is checked before the first row is stored.
	layouts, err := findLayouts(exports, l.options)
	if err != nil {
		return err
	}
	if err := l.announce(ctx, layouts); err != nil {
		return err
	}
	return l.readExports(ctx, exports)
}

func (l *loader) readExports(ctx context.Context, exports []export) error {
	slices.SortStableFunc(exports, func(a, b export) int {
		return cmp.Or(slices.Index(tables, a.table)-slices.Index(tables, b.table), cmp.Compare(a.day, b.day))
	})
	var latestOrder uint64
	var undatedOrders *delivery
	for len(exports) > 0 {
		d := &delivery{loader: l, table: exports[0].table, day: exports[0].day, times: map[string]exportTimes{}}
		// An export that names no day is as new as its latest order.
		exported := latestOrder
		if d.day > 0 {
			exported = uint64((d.day + 1).Start(l.project.Location).UnixMilli()) - 1
		} else if d.table == tables[0] {
			exported, undatedOrders = 0, d
		}
		for ; len(exports) > 0 && exports[0].table == d.table && exports[0].day == d.day; exports = exports[1:] {
			last := len(exports) == 1 || exports[1].table != d.table || exports[1].day != d.day
			latest, err := d.readChangedFile(ctx, exports[0], exported, last)
			if err != nil {
				return fmt.Errorf("%s: %w", exports[0].name, err)
			}
			if d.table == tables[0] {
				latestOrder = max(latestOrder, latest)
			}
		}
		if err := d.removeLost(ctx, cmp.Or(undatedOrders, d)); err != nil {
			return err
		}
		if err := l.undoIfInterrupted(ctx, 0); err != nil {
			return err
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
func (d *delivery) readChangedFile(ctx context.Context, e export, exported uint64, last bool) (uint64, error) {
	content, err := e.hash()
	if err != nil {
		return 0, err
	}
	path := e.member.In(cmp.Or(d.options.Name, sourceName(e.path)))
	if d.options.Mapping.Tables[e.table.name] != "" { // one file may then serve several tables
		path += " " + e.table.name
	}
	from := origin{key: xxh3.HashString(fmt.Sprint(path, " ", int(e.day))), day: e.day, exported: exported}
	d.origins = append(d.origins, from.key)
	var before fileRead
	if err := d.project.ReadShopNote(ctx, noteOf(from.key), &before); err != nil {
		return 0, err
	}
	o := d.options
	fingerprint := fmt.Sprint(content, exported, d.project.Timezone, o.Encoding, o.DateOrder, o.Decimal) +
		o.Mapping.fingerprint(e.table)
	if before.Fingerprint == fingerprint && !o.Full {
		d.counts(e.table).Unchanged++
		return before.Latest, nil
	}
	b, err := d.readFile(ctx, e, from)
	if err != nil {
		return 0, err
	}
	d.reread = d.reread || b.staged
	covered := fmt.Sprint("origin = ", from.key)
	if last && d.counts(e.table).failed() { // a table that cannot be read says nothing of what it has lost
		covered = "0"
	}
	corrects, err := b.correctsWithoutDay(ctx, path, fingerprint)
	if err == nil {
		err = b.finish(ctx, comparison{covered: covered, corrects: corrects})
	}
	if b.rejected > 0 {
		fingerprint = ""
	}
	if err != nil || fingerprint == before.Fingerprint {
		return b.latest, err
	}
	return b.latest, d.project.WriteShopNote(ctx, noteOf(from.key), fileRead{fingerprint, b.latest})
}

// correctsWithoutDay reports whether a file that names no day is an earlier export over again: it lies at the same
// path, or ends on the same day.
func (b *batch) correctsWithoutDay(ctx context.Context, path, fingerprint string) (bool, error) {
	if b.day != 0 || !b.staged {
		return false, nil
	}
	var inFormat1 fileRead
	if err := b.project.ReadShopNote(ctx, "file "+path, &inFormat1); err != nil {
		return false, err
	}
	if b.origins[b.key] != nil || inFormat1.Fingerprint != "" && inFormat1.Fingerprint != fingerprint {
		return true, nil
	}
	return b.isOfStoredDay(ctx)
}

func (e export) hash() (uint64, error) {
	if e.member.Name != "" {
		return uint64(e.member.Size)<<32 | uint64(e.member.Checksum), nil
	}
	f, err := os.Open(e.path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	hash := xxh3.New()
	_, err = io.Copy(hash, f)
	return hash.Sum64(), err
}

func (l *loader) readFile(ctx context.Context, e export, from origin) (*batch, error) {
	f, err := openFile(e, l.options)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	b, err := l.newBatch(ctx, f.layout, from)
	if err != nil {
		return nil, err
	}
	b.times.Epoch, b.times.Order, b.numbers.Mark = f.Epoch, l.options.DateOrder, l.options.Decimal
	if !f.Epoch.IsZero() || f.header == nil { // workbooks, JSON and Sqoop store numbers in one way only
		b.numbers.Mark = cmp.Or(b.numbers.Mark, value.Point)
	}
	surveyed := false
	err = f.each(func(line int, cells []string, problem error) error {
		b.row[0] = cell{} // a row that does not fit has no known id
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
			b.reject(fmt.Sprintf("%s:%d", e.name, line), problem)
			return b.keepUnreadable(ctx, 0)
		}
		return b.keep(ctx, 0)
	})
	return b, err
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
