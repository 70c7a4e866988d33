package etl

import (
	"context"

	"footfall/store"
	"footfall/store/clickhouse"
)

// span is a stretch of a source that has been read. Its times are in Unix milliseconds.
type span struct {
	Source     uint64 `ch:"source"`
	Start      int64  `ch:"start"`
	End        int64  `ch:"end"`
	NextLine   int64  `ch:"next_line"`
	Hash       uint64 `ch:"hash"`
	LineHashes string `ch:"-"`
	// Open marks a last line that had no line end.
	Open      bool   `ch:"open"`
	Lines     int64  `ch:"lines"`
	Events    int64  `ch:"events"`
	Rejected  int64  `ch:"rejected"`
	FirstTime int64  `ch:"first_time"`
	LastTime  int64  `ch:"last_time"`
	Name      string `ch:"name"`
	Options   string `ch:"options"`
	Load      uint64 `ch:"load"`
	Batch     uint64 `ch:"batch"`
}

// sourceVersion stands for the sources that begin with one record.
type sourceVersion struct {
	// version is the sum of the batch numbers of their spans, which any load or unload changes.
	version uint64
}

// ledger is an outline of all sources, so that a new file needs no query.
type ledger struct {
	project *store.Project
	sources map[uint64]*outline
	heads   map[uint64]bool
	// lone holds the sources that are a single line without a line end, by name.
	lone map[string]*outline
}

type outline struct {
	Head      uint64 `ch:"any_head"`
	Source    uint64 `ch:"source"`
	Columns   uint64 `ch:"any_columns"`
	Name      string `ch:"any_name"`
	Lone      bool   `ch:"lone"`
	Flawed    bool   `ch:"flawed"` // it had rejected lines
	FirstTime int64  `ch:"first"`
	LastTime  int64  `ch:"last"`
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
		SELECT source, any(head) AS any_head, any(columns) AS any_columns, argMax(name, batch) AS any_name,
			toBool(count() = 1 AND any(open)) AS lone, toBool(sum(rejected) > 0) AS flawed,
			min(first_time) AS first, max(last_time) AS last
		FROM spans GROUP BY source`)
	l.sources, l.heads, l.lone = map[uint64]*outline{}, map[uint64]bool{}, map[string]*outline{}
	for _, o := range outlines {
		if l.sources[o.Source], l.heads[o.Head] = &o, true; o.Lone {
			l.lone[o.Name] = &o
		}
	}
	return err
}

// note adds chunks that are about to be stored.
func (l *ledger) note(chunks []*parsedChunk) {
	if l.sources == nil {
		return
	}
	for _, p := range chunks {
		o := l.sources[p.of.source]
		if o == nil {
			o = &outline{Head: p.of.head, Source: p.of.source, Columns: p.of.columns, Name: p.of.name, FirstTime: p.FirstTime}
			l.sources[o.Source] = o
		}
		o.FirstTime, o.LastTime = min(o.FirstTime, p.FirstTime), max(o.LastTime, p.LastTime)
	}
}

// during lists the sources that have events from before the last time until after the first.
func (l *ledger) during(first, last int64, wanted func(*outline) bool) (sources []uint64) {
	for source, o := range l.sources {
		if o.FirstTime <= last && o.LastTime >= first && wanted(o) {
			sources = append(sources, source)
		}
	}
	return sources
}

// checkVersions makes sure, under the write lock, that the chunks' sources are as they were when they were planned.
func checkVersions(ctx context.Context, db *clickhouse.Database, chunks []*parsedChunk) error {
	var heads []uint64
	for _, p := range chunks {
		heads = append(heads, p.of.head)
	}
	versions := map[uint64]uint64{}
	err := db.Each(ctx, "SELECT head, sum(batch) FROM spans WHERE head IN "+clickhouse.NumberList(heads)+" GROUP BY head", nil, func(row clickhouse.Row) error {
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
