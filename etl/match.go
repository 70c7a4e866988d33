package etl

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/zeebo/xxh3"

	"footfall/etl/overlap"
	"footfall/store"
)

// match is what a file has in common with a source.
type match struct {
	// spans are those whose text the file has, in order.
	spans []span
	// outgrown is a last line that was stored and has since become longer.
	outgrown *span
	// exhausted says that the file ends inside or right after the last of the spans.
	exhausted bool
	// shorter says that the source goes on after the file's end, and unfinished that its first load was broken off.
	shorter, unfinished bool
}

// recognise finds which source a file is, or makes it a new one.
func (l *loader) recognise(ctx context.Context, r *reading) (found match, err error) {
	if err := l.ledger.read(ctx); err != nil {
		return found, err
	}
	if head, lone := l.ledger.lone[r.name]; lone && head != r.head {
		if err := l.dropHalfFirstLine(ctx, r, head); err != nil {
			return found, err
		}
	}
	r.sourceVersion, r.source = &sourceVersion{}, r.head
	if !l.ledger.heads[r.head] {
		l.ledger.heads[r.head] = true
		return found, nil
	}
	var sources map[uint64][]span
	if sources, r.sourceVersion.version, err = l.spansOf(ctx, r.head); err != nil {
		return found, err
	}
	for source, spans := range sources {
		m, same, err := l.compare(ctx, r, spans)
		if err != nil {
			return found, err
		}
		m.unfinished = spans[len(spans)-1].Unfinished
		// A file that was cut short and has replaced its longer version begins as that does.
		better := cmp.Or(l.ledger.standing(source)-l.ledger.standing(r.source), cmp.Compare(m.reach(), found.reach()),
			cmp.Compare(r.source, source)) > 0
		if same && (found.spans == nil || better) {
			found, r.source = m, source
		}
	}
	// It is read anew, so that this load can be undone as any other.
	if found.spans != nil && (l.options.Replace || l.options.AskIfShorter) && l.ledger.canComeBack(r) {
		found = match{}
	}
	if found.shorter && l.cursors == nil && l.isEarlierVersion(r, sources[r.source]) {
		if l.options.Replace || l.options.AskIfShorter && l.options.Append {
			found = match{}
		} else if l.options.AskIfShorter {
			return found, ofFile(l.cutShort(r, sources[r.source]))
		}
	}
	for found.spans == nil && sources[r.source] != nil {
		r.source++
	}
	if found.outgrown != nil {
		r.sourceVersion.version -= found.outgrown.Batch
		err = l.dropSpan(ctx, r.head, *found.outgrown)
	}
	return found, err
}

func (m match) reach() int64 {
	if m.exhausted {
		return endOfFile
	} else if len(m.spans) == 0 {
		return 0
	}
	return m.spans[len(m.spans)-1].End
}

func (l *loader) spansOf(ctx context.Context, head uint64) (sources map[uint64][]span, version uint64, err error) {
	if l.pipeline.heads[head] {
		delete(l.ledger.unread, head)
		if err := l.pipeline.flush(ctx); err != nil {
			return nil, 0, err
		}
	}
	spans, err := l.ledger.spansOf(ctx, head)
	sources = map[uint64][]span{}
	for _, s := range spans {
		if version += s.Batch; s.End > 0 {
			sources[s.Source] = append(sources[s.Source], s)
		}
	}
	return sources, version, err
}

// compare reports whether the file has the text of every span, as far as it goes.
func (l *loader) compare(ctx context.Context, r *reading, spans []span) (m match, same bool, err error) {
	raw, err := r.text.From(0)
	if err != nil {
		return m, false, ofFile(err)
	}
	defer raw.Close()
	reader, m := bufio.NewReaderSize(raw, 64<<10), match{spans: []span{}}
	var text bytes.Buffer
	var at int64
	for _, s := range spans {
		text.Reset()
		if _, err = reader.Discard(int(s.Start - at)); err == nil {
			_, err = io.CopyN(&text, reader, s.End-s.Start)
		}
		if at = s.End; errors.Is(err, io.EOF) && text.Len() == 0 {
			m.shorter = true
			return m, true, nil
		} else if errors.Is(err, io.EOF) {
			s.Lines = int64(bytes.Count(text.Bytes(), []byte("\n")))
			m.spans, m.exhausted, m.shorter = append(m.spans, s), true, true
			same, err = l.beginsSpan(ctx, r, s, text.String())
			return m, same, err
		} else if err != nil || xxh3.Hash(text.Bytes()) != s.Hash {
			return m, false, ofFile(err)
		}
		next, err := reader.Peek(1)
		m.exhausted = errors.Is(err, io.EOF)
		if s.Open && len(next) > 0 && (s.Rejected > 0 || next[0] != '\n' && next[0] != '\r') {
			m.outgrown = &s
		} else {
			m.spans = append(m.spans, s)
		}
	}
	return m, true, ctx.Err()
}

func (s span) condition(head uint64) string {
	return fmt.Sprintf("head = %d AND source = %d AND start = %d AND end = %d AND batch = %d",
		head, s.Source, s.Start, s.End, s.Batch)
}

// gaps lists the stretches that no span covers.
func (m match) gaps(r *reading) (gaps []stretch) {
	next := stretch{start: int64(r.plan.Start), line: r.firstLine}
	for _, s := range m.spans {
		if next.end = s.Start; next.start < next.end {
			gaps = append(gaps, next)
		}
		next = stretch{start: s.End, line: s.NextLine, glued: s.Open}
	}
	if next.end = endOfFile; !m.exhausted {
		gaps = append(gaps, next)
	}
	return gaps
}

// dropHalfFirstLine undoes a source that was only the beginning of this file's first record, and so has another head.
func (l *loader) dropHalfFirstLine(ctx context.Context, r *reading, head uint64) error {
	sources, _, err := l.spansOf(ctx, head)
	for _, spans := range sources {
		m, same, err := l.compare(ctx, r, spans)
		if err != nil {
			return err
		}
		if same && m.outgrown != nil && m.outgrown.Name == r.name && r.name != standardInput {
			return l.dropSpan(ctx, head, *m.outgrown)
		}
	}
	return err
}

// dropSpan removes a span last of all, so that an interruption leaves it to be dropped again.
func (l *loader) dropSpan(ctx context.Context, head uint64, s span) error {
	return l.project.Write(ctx, func(ctx context.Context, w *store.Writer) error {
		var present uint64
		if err := w.DB.Scan(ctx, "SELECT count() FROM spans WHERE "+s.condition(head), nil, &present); err != nil {
			return err
		} else if present == 0 {
			return errOvertaken
		}
		within := fmt.Sprintf("source = %d AND %%s BETWEEN %d AND %d", s.Source, s.Start, s.End-1)
		events := fmt.Sprintf(within, fmt.Sprintf("bitAnd(seq, %d)", offsetMask))
		if err := overlap.NoteRemoval(ctx, w, s.condition(head)); err != nil {
			return err
		}
		if err := w.Remove(ctx, store.Removal{Condition: events, Held: events}); err != nil {
			return err
		}
		if err := w.DB.Exec(ctx, "DELETE FROM rejects WHERE "+fmt.Sprintf(within, "offset")); err != nil {
			return err
		}
		return w.DB.Exec(ctx, "DELETE FROM spans WHERE "+s.condition(head))
	})
}
