// Package format turns the records of log files into events. Each format has a file, and an entry in formats.
//
// Another analytics tool is a Vendor, whose one normaliser serves both its exports and, through ReadLive, the calls
// of its SDKs. To add one, write vendor_NAME.go and list it in vendors. Its owns recognises an item, and its normalise
// fills a call with setTime, read and the event's fields, and ends with track or identify. An item is a line of JSON
// or a row of a table, whose columns become its members. Package collect has only the transport of live calls.
package format

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footfall/etl/enrich"
	"footfall/etl/input"
	"footfall/etl/value"
)

// Format is one kind of file.
type Format struct {
	Name string
	// Export marks the formats in which tools export a span of time, so that two files may overlap.
	Export bool

	recognises func(line string) bool
	// prepare, if set, learns from the beginning of the file.
	prepare func(plan *Plan, sample string) error
	// parse gets a record with its line end, if it has one.
	parse func(p *Parser, record string) error
	// readRequest is set for the logs of web servers, whose parse is parseRequest. It gets a line without its end.
	readRequest func(p *Parser, line string, r *request) error
	// vendor is set for the exports of another analytics tool.
	vendor *Vendor
}

// formats lists the more particular before the more general.
var formats = append(vendorFormats(),
	app, mall, accessJSON, jsonl, bundle, beacon, appClean, w3c, elb, access, weblog, table)

// Names lists the formats.
func Names() (names []string) {
	for _, format := range formats {
		names = append(names, format.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Options are the user's choices about how to read a file.
type Options struct {
	Format string `json:",omitempty"`
	// Columns names the columns of a table without a header; "-" skips one.
	Columns []string `json:",omitempty"`
	// Map picks the column for a field, and Set gives a field or prop.NAME a constant.
	Map         map[string]string `json:",omitempty"`
	Set         map[string]string `json:",omitempty"`
	DateOrder   value.DateOrder   `json:",omitempty"`
	Decimal     value.DecimalMark `json:",omitempty"`
	Sites       []string          `json:",omitempty"`
	KeepBots    bool              `json:",omitempty"`
	UploadsOnly bool              `json:",omitempty"`
	// LogFormat describes an access log in nginx's or Apache's syntax.
	LogFormat string `json:",omitempty"`
	// KnownUsers says that the file lists users who were there before the data begins.
	KnownUsers bool `json:",omitempty"`
}

// Check finds the mistakes that need no file to be seen.
func (o Options) Check() error {
	if o.Format != "" && !slices.Contains(Names(), o.Format) {
		return fmt.Errorf("--format %q is unknown: use one of %s", o.Format, strings.Join(Names(), ", "))
	}
	if !slices.Contains([]value.DateOrder{"", value.DayFirst, value.MonthFirst}, o.DateOrder) {
		return fmt.Errorf("--date-order %q is unknown: use dmy or mdy", o.DateOrder)
	}
	if !slices.Contains([]value.DecimalMark{"", value.Point, value.Comma}, o.Decimal) {
		return fmt.Errorf("--decimal %q is unknown: use point or comma", o.Decimal)
	}
	if o.LogFormat != "" {
		if o.Format != "" && o.Format != access.Name {
			return errors.New("--log-format describes an access log: leave out --format")
		}
		if _, err := parseLogFormat(o.LogFormat); err != nil {
			return err
		}
	}
	_, _, err := o.choices()
	return err
}

// Surroundings are what a file's text does not say.
type Surroundings struct {
	Location *time.Location
	// Epoch is that of a workbook.
	Epoch  time.Time
	Places *enrich.Places
	// Path is that of the file, if it has one.
	Path string
	// PageParameters are the query parameters that tell the project's pages apart.
	PageParameters []string
	// Referrers, if set, carries on from the earlier files of an access log.
	Referrers *Referrers
}

// Plan is how one file is read.
type Plan struct {
	*Format
	Options Options
	Cutter  input.Cutter
	// Start is the offset of the first record, after any titles and header.
	Start int
	// Columns is the mapping of a table, or of the keys at the beginning of a JSON file.
	Columns []Column

	surroundings Surroundings
	constants    []constant
	mapped       map[string]target // by sheet.Key of the column
	orders       *orderPlan
	table        tablePlan
	sites        map[string]bool
	pattern      *logPattern
	w3cParts     []part
	nesting      *nesting
	// eventData holds, by id, the properties that another file has for this one's events.
	eventData map[string]string
	// hasOwnTable, if set, says which events of Segment's table tracks another file has.
	hasOwnTable func(event string) bool
}

// Prepare recognises a file from its beginning. If only the mapping is at fault, there is a plan too, to show its
// Columns.
func Prepare(sample string, options Options, surroundings Surroundings) (plan *Plan, err error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	if options.LogFormat != "" {
		options.Format = access.Name
	}
	if options.Format == "" && len(options.Columns) == 0 && len(options.Map) == 0 && !options.KnownUsers {
		options.Format = exportingVendor(sample)
	}
	if options.Format == "" && (len(options.Columns) > 0 || !surroundings.Epoch.IsZero()) {
		options.Format = table.Name
	}
	plan = &Plan{Format: recognise(sample, options.Format), Options: options, Cutter: input.Lines{}}
	plan.surroundings = surroundings
	plan.mapped, plan.constants, _ = options.choices()
	if plan.Format == accessJSON && options.Format == "" && len(plan.mapped) > 0 {
		plan.Format = jsonl
	}
	if plan.Format != table {
		plan.Options.Decimal = cmp.Or(options.Decimal, value.Point)
	}
	if options.KnownUsers {
		plan.Format = knownUsers
	} else if len(plan.mapped) > 0 && (!plan.Export || plan.vendor != nil) {
		return nil, fmt.Errorf("--map is for tables and JSON lines, but this file is read as %s: "+
			"leave it out, or add --format", plan.Name)
	}
	if i := slices.IndexFunc(plan.constants, constant.isTyped); i >= 0 && !plan.Export {
		return nil, fmt.Errorf("--set %s is for tables and JSON lines, but this file is read as %s",
			plan.constants[i].name, plan.Name)
	}
	if plan.prepare != nil {
		err = plan.prepare(plan, sample)
	}
	return plan, err
}

// recognise picks the format of most of the first lines, since a log may begin with a broken one.
func recognise(sample, name string) *Format {
	if name != "" {
		return formats[slices.IndexFunc(formats, func(f *Format) bool { return f.Name == name })]
	}
	lines := firstLines(sample, 100)
	if slices.ContainsFunc(lines[:min(len(lines), 10)], isW3C) {
		return w3c
	}
	if startsWithHeader(lines) {
		return table
	}
	votes := map[*Format]int{}
	for _, line := range lines {
		votes[formats[slices.IndexFunc(formats, func(f *Format) bool { return f.recognises(line) })]]++
	}
	best := slices.MaxFunc(formats[:len(formats)-1], func(a, b *Format) int { return cmp.Compare(votes[a], votes[b]) })
	if votes[best] == 0 || votes[best]*10 < votes[table] {
		return table
	}
	return best
}

func firstLines(sample string, limit int) (lines []string) {
	for line := range strings.Lines(sample) {
		if line = strings.TrimSpace(line); line != "" && len(line) <= input.MaxLine {
			lines = append(lines, line)
		}
		if len(lines) == limit {
			break
		}
	}
	return lines
}
