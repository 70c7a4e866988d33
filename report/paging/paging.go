// Package paging lets a program read a report page by page while events arrive, and get each row once.
//
// The first page is an ordinary answer, since most callers want no other. The second begins a stream of the whole
// report, less the first page's rows, and later pages go on with that stream.
package paging

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"footfall/report"
	"footfall/store/clickhouse"
)

// A cursor that is past its first page holds a query in the engine, so there are fewer of those.
const (
	mostCursors = 32
	mostStreams = 4
)

// Cursors remembers where readers have got to. The zero value is ready to use.
type Cursors struct {
	mutex sync.Mutex
	// waiting has the one that was used longest ago first.
	waiting []*cursor
}

// Answer is Report.Answer for one reader. An offset at which none of their pages has ended is simply counted off.
func (all *Cursors) Answer(
	ctx context.Context, r *report.Report, request report.Request, reader string,
) (table *report.Table, err error) {
	db := request.Project.DB // a cursor from before an erasure still has the person's rows
	question := fmt.Sprintf("%q %s %s %d %s?%s", reader, db.Name(), db.Purges.Stamp(), request.Project.Audience, r.Name,
		request.With("offset", "").With("limit", "").Values.Encode())
	offset, _ := strconv.Atoi(request.Values.Get("offset"))
	limit, valid := pageSize(r, request) // the report itself says what is wrong with a limit
	c := all.take(func(c *cursor) bool { return valid && c.question == question && c.offset == offset })
	if c != nil {
		table, err = c.page(ctx, request, limit)
	} else if table, err = r.Answer(ctx, request); err == nil && offset == 0 && table.Meta.Truncated {
		c = newCursor(question, request, table)
	}
	switch {
	case c != nil && err == nil && table.Meta.Truncated:
		all.keep(c)
	case c != nil:
		c.close()
	}
	return table, err
}

func pageSize(r *report.Report, request report.Request) (limit int, valid bool) {
	param, _ := r.Param("limit")
	limit, err := strconv.Atoi(cmp.Or(request.Values.Get(param.Name), param.Default))
	return limit, err == nil && param.Min <= limit && limit <= param.Max && len(request.Values[param.Name]) <= 1
}

// take removes the first cursor that matches, which is then the caller's alone.
func (all *Cursors) take(matches func(*cursor) bool) *cursor {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	i := slices.IndexFunc(all.waiting, matches)
	if i < 0 {
		return nil
	}
	c := all.waiting[i]
	all.waiting = slices.Delete(all.waiting, i, i+1)
	c.expiry.Stop()
	return c
}

// drop closes the first cursor that matches, if there is one.
func (all *Cursors) drop(matches func(*cursor) bool) bool {
	c := all.take(matches)
	if c != nil {
		c.close()
	}
	return c != nil
}

func (all *Cursors) keep(c *cursor) {
	question, offset, streams := c.question, c.offset, c.streams()
	all.drop(func(other *cursor) bool { return other.question == question && other.offset == offset })
	alike := func(other *cursor) bool { return other.streams() == streams }

	all.mutex.Lock()
	count := len(slices.DeleteFunc(slices.Clone(all.waiting), func(other *cursor) bool { return !alike(other) }))
	all.waiting = append(all.waiting, c)
	c.expiry = time.AfterFunc(clickhouse.LongestPause, func() {
		all.drop(func(other *cursor) bool { return other == c })
	})
	all.mutex.Unlock()

	if count >= mostCursors || streams && count >= mostStreams {
		all.drop(alike)
	}
}

// Close ends the queries of all cursors.
func (all *Cursors) Close() error {
	for all.drop(func(*cursor) bool { return true }) {
		continue
	}
	return nil
}
