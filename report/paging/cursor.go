package paging

import (
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"time"

	"footfall/report"
)

// cursor is one reader's place in one report.
type cursor struct {
	question string
	offset   int
	expiry   *time.Timer

	// request and first are the first page's, the latter without its rows, which sent counts by their identity.
	request     report.Request
	first       report.Table
	sent        map[uint64]int32
	identifying []int
	compares    bool

	next   func() (*report.Table, error, bool)
	stop   func()
	cancel context.CancelFunc
	// ahead has the rows that have been read and belong to later pages.
	ahead [][]any
}

func newCursor(question string, request report.Request, page *report.Table) *cursor {
	c := &cursor{
		question: question, offset: page.Meta.NextOffset, request: request, first: *page,
		sent: make(map[uint64]int32, len(page.Rows)), identifying: identifying(page.Columns),
		compares: page.Previous != nil,
	}
	c.first.Rows, c.first.Previous = nil, nil
	for _, row := range page.Rows {
		c.sent[c.identity(row)]++
	}
	return c
}

var seed = maphash.MakeSeed()

// identifying lists the columns that stay the same while events arrive. Those are the keys, except that a row with a
// time is known by that and its other text, since a sign-in gives it another user.
func identifying(columns []report.Column) (places []int) {
	timed := slices.ContainsFunc(columns, func(c report.Column) bool { return c.Name == report.TimeColumn.Name })
	for i, c := range columns {
		describes := c.Type == report.Text && c.Name != report.UserColumn.Name && !c.Grows
		if !timed && c.Key || timed && (describes || c.Name == report.TimeColumn.Name) {
			places = append(places, i)
		}
	}
	return places
}

func (c *cursor) identity(row []any) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for _, i := range c.identifying {
		maphash.WriteComparable(&hash, row[i] == nil)
		maphash.WriteComparable(&hash, c.first.Columns[i].Format(row[i]))
	}
	return hash.Sum64()
}

func (c *cursor) streams() bool { return c.next != nil }

// page gives the next rows. A comparison's are counted off, since events seldom arrive for its days.
func (c *cursor) page(ctx context.Context, request report.Request, limit int) (_ *report.Table, err error) {
	table := c.first
	if err := c.readAhead(ctx, limit+1); err != nil {
		return nil, err
	}
	size := min(limit, len(c.ahead))
	table.Rows, c.ahead, c.offset = c.ahead[:size], slices.Clone(c.ahead[size:]), c.offset+size
	if table.Meta.Truncated, table.Meta.NextOffset = len(c.ahead) > 0, 0; table.Meta.Truncated {
		table.Meta.NextOffset = c.offset
	}
	if c.compares {
		request.Previous, request.Now = true, c.request.Now
		table.Previous, err = table.Report.Answer(ctx, request)
	}
	return &table, err
}

func (c *cursor) readAhead(ctx context.Context, rows int) error {
	if !c.streams() {
		var lasting context.Context
		lasting, c.cancel = context.WithCancel(context.Background())
		c.next, c.stop = iter.Pull2(c.first.Report.Stream(lasting, c.request.With("compare", "")))
	}
	defer context.AfterFunc(ctx, c.cancel)()
	for len(c.ahead) < rows {
		table, err, more := c.next()
		if !more || err != nil {
			return err
		}
		c.ahead = append(c.ahead, slices.DeleteFunc(table.Rows, c.wasSent)...)
	}
	return nil
}

func (c *cursor) wasSent(row []any) bool {
	if len(c.sent) == 0 {
		return false
	}
	identity := c.identity(row)
	times := c.sent[identity]
	if c.sent[identity] = times - 1; times <= 1 {
		delete(c.sent, identity)
	}
	return times > 0
}

func (c *cursor) close() {
	if c.streams() {
		c.cancel()
		c.stop()
	}
}
