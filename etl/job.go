package etl

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/store"
	"footfall/store/schema"
)

// An event's Seq is its source's rank, above offsetBits for its place in the file.
const (
	offsetBits = 40
	offsetMask = 1<<offsetBits - 1
)

// job is a chunk to parse.
type job struct {
	*reading
	chunk                 input.Chunk
	start, line, nextLine int64
	glued                 bool
	// only, if set, lists the offsets of rejected records to try again. The rest has been stored.
	only []int64
}

// parsedChunk is what a job made.
type parsedChunk struct {
	span
	of      *reading
	block   *store.Block
	known   []uint64
	mended  []int64
	rejects []Reject
	skipped map[format.Skip]int64
	// marks let the check for overlapping exports see events that are not stored yet.
	marks []uint64
	size  int
}

func markOf(e *format.Event) uint64 {
	return uint64(e.Time.UnixMilli()) ^ schema.Key(e.User) ^ schema.Key(e.Anonymous)
}

func (j job) run(block *store.Block) *parsedChunk {
	defer j.chunk.Release()
	parser := j.parsers.Get().(*format.Parser)
	defer j.parsers.Put(parser)
	p := &parsedChunk{of: j.reading, block: block, skipped: map[format.Skip]int64{}}
	p.FirstTime = math.MaxInt64
	if j.plan.Export {
		p.marks = make([]uint64, 0, j.nextLine-j.line+1)
	}
	text, at, line, counted := j.chunk.Text, 0, j.line, 0
	if j.glued {
		at = len(input.First(input.Lines{}, text))
	}
	for record := ""; at < len(text); at += len(record) {
		record = input.First(j.plan.Cutter, text[at:])
		offset := j.start + int64(at)
		if _, wanted := slices.BinarySearch(j.only, offset); j.only != nil && !wanted {
			continue
		}
		if err := p.parse(parser, record, offset); err != nil && j.only == nil {
			line, counted = line+int64(strings.Count(text[counted:at], "\n")), at
			p.reject(err, record, offset, line)
		} else if err == nil && j.only != nil {
			p.mended = append(p.mended, offset)
		}
	}
	if j.only == nil {
		p.Start, p.End, p.NextLine, p.Open = j.start, j.start+int64(len(text)), j.nextLine, j.chunk.Open
		p.Hash, p.LineHashes = xxh3.HashString(text), lineHashes(text)
	}
	p.Events, p.Rejected = int64(p.block.Len()), int64(len(p.rejects))
	p.size += p.block.Size() + 8*len(p.marks) + 64*len(p.known) + len(p.LineHashes) + 4096
	return p
}

// parse returns the reason if the record is rejected.
func (p *parsedChunk) parse(parser *format.Parser, record string, offset int64) error {
	events, err := parser.Parse(record)
	if err != nil {
		skip, skipped := errors.AsType[format.Skip](err)
		if !skipped {
			return err
		}
		p.skipped[skip]++
	}
	p.Lines++
	for i := range events {
		e := &events[i]
		if parser.Options.KnownUsers {
			p.known = append(p.known, schema.Key(e.User))
			continue
		}
		e.Source, e.Seq = p.of.source, p.of.head&^offsetMask|uint64(offset+int64(i))&offsetMask
		millis := e.Time.UnixMilli()
		p.FirstTime, p.LastTime = min(p.FirstTime, millis), max(p.LastTime, millis)
		if parser.Export {
			p.marks = append(p.marks, markOf(e))
		}
		e.AddTo(p.block)
	}
	return nil
}

func (p *parsedChunk) reject(err error, record string, offset, line int64) {
	reject := NewReject(p.of.name, line, record, err)
	reject.source, reject.offset = p.of.source, offset
	p.rejects = append(p.rejects, reject)
	p.Lines++
	p.size += len(reject.Text) + 600
}
