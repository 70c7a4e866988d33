package etl

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/stream"
)

// batchSize bounds the memory of a batch. One is filled while another is stored.
var batchSize = 64 << 20

// maxJobs bounds memory too. More parsers would only wait for the database.
const maxJobs = 4

// errOvertaken says that another process changed a source since this one looked at it.
var errOvertaken = errors.New("another load came between")

// pipeline parses jobs in parallel and stores their chunks in order, while the next are parsed.
type pipeline struct {
	project *store.Project
	summary *Summary
	round   *round

	heads   map[uint64]bool // of the files that were submitted
	spare   []*store.Block
	running []chan *parsedChunk
	pending []*parsedChunk
	size    int
	failure error
	storing chan outcome // nil unless a batch is being stored
}

type outcome struct {
	chunks []*parsedChunk
	number uint64
	stored store.Stored
	// met says that the batch meets another source in time.
	met bool
	err error
}

func (p *pipeline) submit(ctx context.Context, j job) error {
	done, block := make(chan *parsedChunk, 1), p.project.NewBlock()
	if len(p.spare) > 0 {
		block, p.spare = p.spare[len(p.spare)-1], p.spare[:len(p.spare)-1]
	}
	go func() {
		chunk := new(parsedChunk)
		failure := stream.Safely(func() error {
			chunk = j.run(block)
			return nil
		})
		chunk.failure = failure
		done <- chunk
	}()
	p.heads[j.head] = true
	p.running = append(p.running, done)
	if p.collect(min(runtime.GOMAXPROCS(0), maxJobs)); p.size < batchSize {
		return nil
	}
	return p.send(ctx)
}

// collect waits until no more jobs are running than are allowed.
func (p *pipeline) collect(allowed int) {
	for ; len(p.running) > allowed; p.running = p.running[1:] {
		if next := <-p.running[0]; next.failure != nil {
			p.failure = next.failure
		} else if next.End > 0 || len(next.mended) > 0 {
			p.pending, p.size = append(p.pending, next), p.size+next.size
		}
	}
}

func (p *pipeline) send(ctx context.Context) error {
	if err := cmp.Or(p.wait(), p.failure); err != nil || len(p.pending) == 0 {
		return err
	}
	result, storing := outcome{chunks: p.pending, number: p.summary.Number}, make(chan outcome, 1)
	p.pending, p.size, p.storing = nil, 0, storing
	go func() {
		result.err = stream.Safely(func() error { return p.project.Write(ctx, result.store) })
		storing <- result
	}()
	return nil
}

// wait waits for the batch that is being stored, and counts it.
func (p *pipeline) wait() error {
	if p.storing == nil {
		return nil
	}
	result := <-p.storing
	if p.storing, p.summary.Number = nil, result.number; result.err != nil {
		return result.err
	}
	p.round.add(result)
	for _, chunk := range result.chunks {
		if p.summary.add(chunk); chunk.block.Len() > 1000 {
			p.spare = append(p.spare, chunk.block.Reuse())
		}
	}
	p.summary.Events -= int64(result.stored.Repeats + result.stored.Withheld)
	p.summary.Repeats += int64(result.stored.Repeats)
	p.summary.Withheld += int64(result.stored.Withheld)
	return nil
}

// flush stores everything that was submitted.
func (p *pipeline) flush(ctx context.Context) error {
	p.collect(0)
	if err := p.send(ctx); err != nil {
		return err
	}
	return p.wait()
}

// stop ends the goroutines and frees the memory. What was not stored is read again by the next attempt.
func (p *pipeline) stop() {
	p.collect(0)
	_ = p.wait()
	p.pending, p.spare = nil, nil
}

func (o *outcome) store(ctx context.Context, w *store.Writer) (err error) {
	if err := checkVersions(ctx, w.DB, o.chunks); err != nil {
		return err
	}
	if o.number == 0 {
		if o.number, err = w.NextLoadNumber(ctx); err != nil {
			return err
		}
	}
	batch := store.Batch{
		OfFiles: true,
		Attach:  func(ctx context.Context, stored store.Stored) error { return o.attach(ctx, w, stored) },
	}
	for _, p := range o.chunks {
		batch.Blocks = append(batch.Blocks, p.block)
	}
	stored, err := w.Insert(ctx, batch)
	for _, p := range o.chunks {
		p.of.sourceVersion.version += stored.Number
	}
	o.stored = stored
	return err
}

func (o *outcome) attach(ctx context.Context, w *store.Writer, stored store.Stored) (err error) {
	var arrivals []overlap.Arrival
	var spans [][]any
	var known []uint64
	var rejects []Reject
	for _, p := range o.chunks {
		r := p.of
		spans = append(spans, []any{
			r.head, r.source, p.Start, p.End, p.NextLine, p.Hash, p.LineHashes, p.Open, p.mended, p.Lines, p.Events,
			p.Rejected, p.FirstTime, p.LastTime, r.name, r.plan.Name, r.columns, r.options, r.appended, o.number,
			stored.Number, w.Location.String(), r.numbered, p.Unfinished,
		})
		period := overlap.Period{First: p.FirstTime, Last: p.LastTime}
		arrivals = append(arrivals, overlap.Arrival{Period: period, Source: r.source, Events: p.Events, New: r.isNew})
		known = append(known, p.known...)
		rejects = append(rejects, p.rejects...)
	}
	if err := w.AddKnownUsers(ctx, stored, known); err != nil {
		return err
	}
	if err := storeRejects(ctx, w.DB, o.number, stored, rejects); err != nil {
		return err
	}
	if o.met, err = overlap.NoteArrivals(ctx, w, stored.Number, arrivals); err != nil {
		return err
	}
	return w.DB.Insert(ctx, `spans (head, source, start, end, next_line, hash, line_hashes, open, mended, lines, events,
		rejected, first_time, last_time, name, format, columns, options, appended, load, batch,
		zone, numbered, unfinished)`, spans...)
}
