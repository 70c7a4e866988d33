package etl

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"footfall/etl/format"
	"footfall/store"
	"footfall/store/schema"
)

// A preview shows previewRows events and rejected lines, from at most previewLines lines.
const (
	previewRows  = 10
	previewLines = 10_000
)

// Preview is how a file would be read.
type Preview struct {
	Name, Format string
	// Files counts those in an uploaded zip, of which only the first, called Member, is shown.
	Files   int
	Member  string
	Columns []format.Column
	Sheets  []string
	// Options are those given, with what the file itself settled.
	Options format.Options
	Events  []schema.Event
	Rejects []Reject
	// Problem is why the file would be refused.
	Problem error
}

// Previews reads the beginnings of files, and stores nothing.
func Previews(ctx context.Context, project *store.Project, paths []string, options Options) ([]Preview, error) {
	l, err := newLoader(project, options)
	if err != nil {
		return nil, err
	}
	defer l.spools.remove()
	var previews []Preview
	files, err := l.list(ctx, paths)
	for _, f := range files {
		preview := Preview{Name: f.label(), Options: options.Format}
		preview.Problem = safely(func() error { return preview.read(f, options, l.surroundings(f)) })
		if options.Name != "" && f.archive != "" {
			preview.Name, preview.Files, preview.Member = options.Name, len(files), f.member.Name
			return []Preview{preview}, err
		}
		previews = append(previews, preview)
	}
	return previews, err
}

func (p *Preview) read(f file, options Options, surroundings format.Surroundings) error {
	text, err := f.open(options.Input)
	if err != nil {
		return err
	}
	defer text.Close()
	p.Sheets = text.Sheets
	r, err := prepare(text, options, surroundings)
	if r != nil {
		p.Format, p.Columns, p.Options = r.plan.Name, r.plan.Columns, r.plan.Options
	}
	if err != nil {
		return err
	}
	r.plan.FindSites(text.Records(r.plan.Cutter, 0))
	line := r.firstLine
	for record, err := range text.Records(r.plan.Cutter, int64(r.plan.Start)) {
		if err != nil || len(p.Events) >= previewRows || line > previewLines {
			p.Events = p.Events[:min(len(p.Events), previewRows)]
			return err
		}
		// A parser of its own, since the events are kept.
		events, err := parseSafely(r.plan.NewParser(), strings.Clone(record))
		if _, skipped := errors.AsType[format.Skip](err); err != nil && !skipped && len(p.Rejects) < previewRows {
			p.Rejects = append(p.Rejects, NewReject(p.Name, line, record, err))
		}
		for _, e := range events {
			e.Time, e.OS = e.Time.In(surroundings.Location), strings.ToLower(e.OS)
			p.Events = append(p.Events, e.Event)
		}
		line += int64(strings.Count(record, "\n"))
	}
	return nil
}

// Table lays out the events, with the fields that any of them has.
func (p Preview) Table() (names []string, rows [][]string) {
	names, rows = []string{"time"}, make([][]string, len(p.Events))
	for i, e := range p.Events {
		rows[i] = []string{e.Time.Format("2006-01-02 15:04:05.999 -07:00")}
	}
	add := func(name string, cell func(*schema.Event) string) {
		if slices.ContainsFunc(p.Events, func(e schema.Event) bool { return cell(&e) != "" }) {
			names = append(names, name)
			for i := range rows {
				rows[i] = append(rows[i], cell(&p.Events[i]))
			}
		}
	}
	add("user", func(e *schema.Event) string { return cmp.Or(e.User, e.Anonymous) })
	for _, field := range schema.Fields {
		if field.Name != "user" {
			add(field.Name, func(e *schema.Event) string { return *field.Of(e) })
		}
	}
	add("value", func(e *schema.Event) string { return optionalNumber(e.HasValue, e.Value, schema.ValueScale) })
	add("duration", func(e *schema.Event) string { return optionalNumber(e.HasDuration, int64(e.DurationMS), 3) })
	add("properties", func(e *schema.Event) string {
		var pairs []string
		for _, prop := range e.Props {
			pairs = append(pairs, prop.Name+"="+prop.Value)
		}
		return strings.Join(pairs, " ")
	})
	return names, rows
}

func optionalNumber(present bool, scaled int64, scale int32) string {
	if !present {
		return ""
	}
	return decimal.New(scaled, -scale).String()
}
