package etl

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/sheet"
)

// sampleSize is how much of a file's beginning is used to recognise it.
const sampleSize = 2 * input.MaxLine

// reading is an open file, with how it is read and which source it is.
type reading struct {
	file
	text *input.File
	*parsePlan
	sourceVersion *sourceVersion
	source        uint64
	// isNew says that the source has not been read to its end before, and appended that it repeats no other.
	isNew, appended bool
}

// parsePlan is what a file's beginning says.
type parsePlan struct {
	plan    *format.Plan
	parsers sync.Pool
	// head is the hash of the titles, the header and the first record.
	head uint64
	// columns is the same for files with the same columns.
	columns   uint64
	firstLine int64
	options   string
	// numbered says that a column named id only counts the rows.
	numbered bool
}

func (l *loader) surroundings(f file) format.Surroundings {
	return format.Surroundings{
		Location: l.project.Location, Places: l.places, Path: f.path, PageParameters: l.project.PageParameters,
	}
}

// stretch is a part of a file that is still to be read.
type stretch struct {
	start, end, line int64
	// glued says that the stretch begins with the line end of a record that has been read.
	glued bool
}

const endOfFile = math.MaxInt64

func prepare(text *input.File, options Options, surroundings format.Surroundings) (*parsePlan, error) {
	start, damage := text.Head(sampleSize)
	sample := string(start)
	if strings.Trim(sample, " \t\r\n") == "" {
		return nil, cmp.Or(damage, format.ErrEmpty)
	}
	if err := checkIsText(sample); err != nil {
		return nil, err
	}
	surroundings.Epoch = text.Epoch
	plan, err := format.Prepare(sample, options.Format, surroundings)
	if plan == nil || err != nil && damage != nil {
		return nil, cmp.Or(damage, err)
	}
	described, _ := json.Marshal(options.Format)
	r := &parsePlan{plan: plan, options: string(described)}
	r.firstLine = int64(strings.Count(sample[:plan.Start], "\n")) + 1
	r.parsers.New = func() any { return r.plan.NewParser() }
	r.head, r.columns = headOf(sample, plan), columnsOf(plan)
	if titles := sample[:plan.Start]; strings.ToValidUTF8(titles, "") != titles && options.Input.Encoding == "" {
		return r, sheet.ErrEncoding
	}
	if err != nil {
		return r, err
	}
	if err := plan.Survey(text.Records(plan.Cutter, int64(plan.Start)), options.Input.Encoding != ""); err != nil {
		return r, err
	}
	if r.numbered = numbersRows(plan, sample); hasFalseIDs(plan, sample) {
		r.plan, err = format.Prepare(sample, withoutIDs(plan), surroundings)
		r.plan = cmp.Or(r.plan, plan)
	}
	return r, err
}

// checkIsText names the files that people take for logs, and whose lines would be misread.
func checkIsText(sample string) error {
	switch {
	case strings.HasPrefix(sample[min(len(sample), 257):], "ustar") && strings.Contains(sample[:257], "\x00"):
		return errors.New("this is a tar archive: unpack it, and load the folder")
	case strings.HasPrefix(sample, "\xfd7zXZ"):
		return errors.New("this file is compressed with xz: unpack it, as with xzcat FILE | footfall load -")
	case strings.Count(sample[:min(len(sample), 200)], "\x00") > 50 &&
		strings.Count(sample, "\n\x00")+strings.Count(sample, "\x00\n") > 1:
		return errors.New("the file is binary or UTF-16: for the latter, add --encoding utf-16le or --encoding utf-16be")
	}
	return nil
}

func headOf(sample string, plan *format.Plan) uint64 {
	rest := strings.TrimLeft(sample[plan.Start:], " \t\r\n")
	first := strings.TrimRight(input.First(input.Lines{}, rest), "\r\n")
	head := xxh3.HashString(sample[:len(sample)-len(rest)+len(first)])
	if plan.Options.KnownUsers { // the same file may bring events too
		return ^head
	}
	return head
}

func columnsOf(plan *format.Plan) uint64 {
	var keys []string
	for _, column := range plan.Columns {
		if column.Field != "" || plan.Name == "table" { // the properties of JSON lines come and go
			keys = append(keys, sheet.Key(column.Name))
		}
	}
	slices.Sort(keys)
	return xxh3.HashString(plan.Name + "\n" + strings.Join(keys, "\n"))
}

func (l *loader) loadFile(ctx context.Context, f file) error {
	if refusal := l.round.refusals[f.path]; refusal != nil {
		return ofFile(refusal)
	}
	text, err := f.open(l.options.Input)
	if err != nil {
		return ofFile(err)
	}
	defer text.Close()
	r := &reading{file: f, text: text, appended: l.options.Append}
	if rest, resumed := l.resume(r); resumed {
		r.findSites(rest.start)
		l.round.open(r, false)
		return l.read(ctx, r, rest)
	}
	surroundings := l.surroundings(f)
	surroundings.Referrers = l.referrersOf(f)
	if r.parsePlan, err = prepare(text, l.options, surroundings); err != nil {
		return ofFile(err)
	}
	known, err := l.recognise(ctx, r)
	if err != nil || l.predates(f, known) {
		return err
	}
	r.isNew = known.spans == nil || known.unfinished
	l.round.open(r, false)
	if err = l.readGaps(ctx, r, known); err == nil {
		l.round.open(r, l.options.Replace)
	}
	return err
}

func (l *loader) readGaps(ctx context.Context, r *reading, known match) error {
	if err := l.revisit(ctx, r, known); err != nil {
		return err
	}
	stretches := known.gaps(r)
	if len(stretches) == 0 {
		return nil
	}
	if l.options.Input.Sheet != "" && r.text.Sheets == nil {
		l.options.Notify(r.label() + " is not a workbook, so --sheet does not apply and all of it is read.")
	}
	r.findSites(0)
	for _, s := range stretches {
		if err := l.read(ctx, r, s); err != nil {
			return err
		}
	}
	return nil
}

// findSites takes a pass over an access log, which is spared where nothing is left to load.
func (r *reading) findSites(from int64) { r.plan.FindSites(r.text.Records(r.plan.Cutter, from)) }

// revisit deals with the part of a file that has been read before.
func (l *loader) revisit(ctx context.Context, r *reading, known match) error {
	var other *span
	for i, s := range known.spans {
		if s.Load != l.summary.Number {
			l.summary.Earlier += s.Lines
		}
		if s.Options != r.options {
			other = &known.spans[i]
		}
	}
	if _, followed := l.cursors[r.path]; followed {
		return nil
	}
	if other != nil {
		l.options.Notify(fmt.Sprintf("%s was already loaded with other options, and its events stay as they are. "+
			"To redo it, run %s and load it again.", r.label(), Command("unload", l.project, other.Load)))
	}
	if l.ledger.replaced(r.source) {
		l.options.Notify(r.label() + " was loaded before and then replaced. " +
			"To go back to it, load it alone with --replace.")
	}
	return l.retryRejects(ctx, r, known.spans)
}

// read sends a stretch through the pipeline.
func (l *loader) read(ctx context.Context, r *reading, s stretch) error {
	next := cursor{parsePlan: r.parsePlan, sourceVersion: r.sourceVersion, source: r.source}
	err := r.eachJob(ctx, s, func(j job, position int64) error {
		l.options.Progress(l.done+int64(float64(r.size)*float64(position)/float64(r.text.Size)), l.total)
		if l.cursors != nil {
			next.advance(j)
		}
		return l.pipeline.submit(ctx, j)
	})
	if err == nil && l.cursors != nil && s.end == endOfFile {
		l.remember(r, &next)
	}
	return err
}

// eachJob cuts a stretch into jobs, which visit must run. It also tells the position in the file on disk.
func (r *reading) eachJob(ctx context.Context, s stretch, visit func(j job, position int64) error) error {
	reader, err := r.text.From(s.start)
	if err != nil {
		return ofFile(err)
	}
	defer reader.Close()
	chunks := input.Chunks{Reader: io.LimitReader(reader, s.end-s.start), Cutter: r.plan.Cutter}
	// Each job waits for the next chunk, which shows whether it is the last.
	var waiting *job
	for ctx.Err() == nil {
		position := reader.Position()
		chunk, err := chunks.Next()
		ended := errors.Is(err, io.EOF) || chunk.Open && r.holdEnd && !r.text.Packed
		if r.text.Truncated() {
			ended, err = false, input.ErrTruncated
		}
		if waiting != nil {
			waiting.unfinished = !ended
			if err := visit(*waiting, position); err != nil {
				return err
			}
		}
		if ended {
			return nil
		} else if err != nil {
			return ofFile(err)
		}
		waiting = &job{reading: r, chunk: chunk, start: s.start, line: s.line, glued: s.glued || chunk.Continued}
		s.start, s.line, s.glued = s.start+int64(len(chunk.Text)), s.line+int64(strings.Count(chunk.Text, "\n")), false
		waiting.nextLine = s.line
	}
	return ctx.Err()
}
