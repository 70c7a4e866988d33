package etl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/overlap"
	"footfall/store"
	"footfall/store/schema"
)

// An event's Seq is its source's rank, above the bits for its place in the file.
const offsetMask = 1<<overlap.OffsetBits - 1

// parseRecord is a variable so that a test can make it panic.
var parseRecord = (*format.Parser).Parse

var errParserFailed = errors.New("a fault in Footfall kept it from reading the line")

// job is a chunk to parse.
type job struct {
	*reading
	chunk                 input.Chunk
	start, line, nextLine int64
	glued                 bool
	// unfinished says that the stretch goes on after the chunk.
	unfinished bool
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
	size    int
	// failure is a panic outside the parser, after which the block cannot be trusted.
	failure error
}

func (j job) run(block *store.Block) *parsedChunk {
	defer j.chunk.Release()
	parser := j.parsers.Get().(*format.Parser)
	defer func() { j.parsers.Put(parser) }()
	p := &parsedChunk{of: j.reading, block: block, skipped: map[format.Skip]int64{}}
	p.FirstTime = math.MaxInt64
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
		err := p.parse(parser, record, offset)
		if fault, ok := errors.AsType[format.Fault](err); ok && errors.Is(fault.Reason, errParserFailed) {
			parser = j.plan.NewParser() // its state is unknown
		}
		if err != nil && j.only == nil {
			line, counted = line+int64(strings.Count(text[counted:at], "\n")), at
			p.reject(err, record, offset, line)
		} else if err == nil && j.only != nil {
			p.mended = append(p.mended, offset)
		}
	}
	if j.only == nil {
		p.Start, p.End, p.NextLine, p.Open = j.start, j.start+int64(len(text)), j.nextLine, j.chunk.Open
		p.Unfinished = j.unfinished && j.isNew
		p.Hash, p.LineHashes = xxh3.HashString(text), lineHashes(text)
	}
	p.Events, p.Rejected = int64(p.block.Len()), int64(len(p.rejects))
	p.size += p.block.Size() + 64*len(p.known) + len(p.LineHashes) + 4096
	return p
}

// parseSafely rejects a line on which the parser panics, so that a followed log gets past it.
func parseSafely(parser *format.Parser, record string) (events []format.Event, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			events, err = nil, format.Fault{Reason: errParserFailed, Value: fmt.Sprint(cause)}
		}
	}()
	return parseRecord(parser, record)
}

// parse returns the reason if the record is rejected.
func (p *parsedChunk) parse(parser *format.Parser, record string, offset int64) error {
	events, err := parseSafely(parser, record)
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
		if e.Session == "-1" || e.Session == "-1.0" { // as tools write that there is none
			e.Session = ""
		}
		e.Source, e.Seq = p.of.source, p.of.head&^offsetMask|uint64(offset+int64(i))&offsetMask
		millis := e.Time.UnixMilli()
		p.FirstTime, p.LastTime = min(p.FirstTime, millis), max(p.LastTime, millis)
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
