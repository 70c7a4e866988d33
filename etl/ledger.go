package etl

import (
	"context"
	"fmt"
	"slices"

	"footfall/store"
	"footfall/store/clickhouse"
)

// span is a stretch of a source that has been read. Its times are in Unix milliseconds.
type span struct {
	Head       uint64 `ch:"head"`
	Source     uint64 `ch:"source"`
	Start      int64  `ch:"start"`
	End        int64  `ch:"end"`
	NextLine   int64  `ch:"next_line"`
	Hash       uint64 `ch:"hash"`
	LineHashes string `ch:"-"`
	// Open marks a last line that had no line end.
	Open bool `ch:"open"`
	// Unfinished says that a new file went on after it.
	Unfinished bool   `ch:"unfinished"`
	Lines      int64  `ch:"lines"`
	Events     int64  `ch:"events"`
	Rejected   int64  `ch:"rejected"`
	FirstTime  int64  `ch:"first_time"`
	LastTime   int64  `ch:"last_time"`
	Name       string `ch:"name"`
	Options    string `ch:"options"`
	Load       uint64 `ch:"load"`
	Batch      uint64 `ch:"batch"`
}

// sourceVersion stands for the sources that begin with one record.
type sourceVersion struct {
	// version is the sum of the batch numbers of their spans, which any load or unload changes.
	version uint64
}

// ledger is an outline of all sources, so that a new file needs no query.
type ledger struct {
	project *store.Project
	heads   map[uint64]bool
	// lone holds the heads of the sources that are a single line without a line end, by name.
	lone map[string]uint64
	// successors has, for each source that has given way, the names of the later versions.
	successors map[uint64][]string
	// loading holds the names of the load's files.
	loading map[string]bool
	// unread has, by head, the spans that were read ahead for a load of many files, and that no file has asked for.
	readsAhead bool
	unread     map[uint64][]span
}

// manyFiles is the number from which one query for all spans costs less than one for each file.
const manyFiles = 50

const spansSQL = `
	SELECT head, source, start, end, next_line, hash, open, unfinished, lines, events, rejected, first_time, last_time,
		name, options, load, batch
	FROM spans WHERE %s ORDER BY source, start`

// spansOf gives the spans of the sources that begin with one record. A second file with that head gets them afresh,
// since the first may have changed them.
func (l *ledger) spansOf(ctx context.Context, head uint64) ([]span, error) {
	if spans, found := l.unread[head]; found {
		delete(l.unread, head)
		return spans, nil
	}
	return settled[span](ctx, l.project, fmt.Sprintf(spansSQL, fmt.Sprint("head = ", head)))
}

// readAhead leaves out the sources of many spans, such as followed logs, which would take much memory.
func (l *ledger) readAhead(ctx context.Context) error {
	spans, err := settled[span](ctx, l.project,
		fmt.Sprintf(spansSQL, "head IN (SELECT head FROM spans GROUP BY head HAVING count() <= 20)"))
	l.unread = map[uint64][]span{}
	for _, s := range spans {
		l.unread[s.Head] = append(l.unread[s.Head], s)
	}
	return err
}

func (l *ledger) replaced(source uint64) bool { return len(l.successors[source]) > 0 }

// canComeBack reports whether a file is a version that was replaced. If the load has its successor too, as a folder
// may, the two would only change places each time.
func (l *ledger) canComeBack(r *reading) bool {
	return l.replaced(r.source) &&
		!slices.ContainsFunc(l.successors[r.source], func(name string) bool { return name != r.name && l.loading[name] })
}

// standing is higher for a source that has not been replaced.
func (l *ledger) standing(source uint64) int {
	if l.replaced(source) {
		return 0
	}
	return 1
}

type outline struct {
	Head     uint64   `ch:"any_head"`
	Source   uint64   `ch:"source"`
	Name     string   `ch:"any_name"`
	Lone     bool     `ch:"lone"`
	Replaces []uint64 `ch:"replaces"`
}

// settled reads under the write lock, so that no batch that may yet be undone is seen.
func settled[T any](ctx context.Context, project *store.Project, sql string) (rows []T, err error) {
	err = project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		rows, err = clickhouse.Select[T](ctx, w.DB, sql)
		return err
	})
	return rows, err
}

func (l *ledger) read(ctx context.Context) error {
	if l.lone != nil {
		return nil
	}
	outlines, err := settled[outline](ctx, l.project, `
		SELECT source, any(head) AS any_head, argMax(name, batch) AS any_name, toBool(count() = 1 AND any(open)) AS lone,
			any(earlier) AS replaces
		FROM spans LEFT JOIN (SELECT successor, groupArray(source) AS earlier FROM replacements GROUP BY successor) AS r
			ON successor = source
		GROUP BY source`)
	l.heads, l.lone, l.successors = map[uint64]bool{}, map[string]uint64{}, map[uint64][]string{}
	for _, o := range outlines {
		l.heads[o.Head] = true
		for _, earlier := range o.Replaces {
			l.successors[earlier] = append(l.successors[earlier], o.Name)
		}
		if o.Lone {
			l.lone[o.Name] = o.Head
		}
	}
	if err == nil && l.readsAhead {
		return l.readAhead(ctx)
	}
	return err
}

// checkVersions makes sure, under the write lock, that the chunks' sources are as they were when they were planned.
func checkVersions(ctx context.Context, db *clickhouse.Database, chunks []*parsedChunk) error {
	var heads []uint64
	for _, p := range chunks {
		heads = append(heads, p.of.head)
	}
	versions := map[uint64]uint64{}
	sql := "SELECT head, sum(batch) FROM spans WHERE head IN " + clickhouse.NumberList(heads) + " GROUP BY head"
	err := db.Each(ctx, sql, nil, func(row clickhouse.Row) error {
		var head, version uint64
		err := row.Scan(&head, &version)
		versions[head] = version
		return err
	})
	for _, p := range chunks {
		if err == nil && versions[p.of.head] != p.of.sourceVersion.version {
			return errOvertaken
		}
	}
	return err
}
