package format

import (
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode/utf8"

	"footfall/etl/sheet"
	"footfall/etl/value"
)

// A survey reads surveySize bytes, and on while something is open. It gives up on the decimal mark after markSearch.
const (
	surveySize = 256 << 10
	markSearch = 16 << 20
)

// ErrEmpty says that a file has no record.
var ErrEmpty = errors.New("the file has no lines to load")

var errSerial = errors.New("the times are small numbers, of which only some could be a spreadsheet's days: " +
	"write them as dates or Unix times")

type findings struct {
	size, usable, rejected int
	foreign, undecodable   int // usable lines beyond ASCII, and lines that only their encoding spoils
	swappable, unmarked    int
	serials, early         int // times that were taken for day numbers, and those that are too small for that
	orders                 map[value.DateOrder]bool
	marks                  map[value.DecimalMark]bool
	first, doubt           error
}

// Survey settles from a file's records what single ones leave open: the order of day and month, the
// decimal mark, and whether orders come whole. It fails if the file should not be loaded as planned.
// trustEncoding turns undecodable text from such a failure into rejected lines.
func (plan *Plan) Survey(records iter.Seq2[string, error], trustEncoding bool) error {
	p := plan.NewParser()
	f := findings{orders: map[value.DateOrder]bool{}, marks: map[value.DecimalMark]bool{}}
	for record, err := range records {
		if err != nil && f.usable == 0 {
			return err
		}
		f.note(p, record)
		dateOpen := f.significant(f.swappable) && len(f.orders) == 0
		markOpen := p.Numbers.Doubted && plan.Options.Decimal == "" && len(f.marks) == 0 && f.size < markSearch
		if f.size > surveySize && f.usable > 0 && !dateOpen && !markOpen {
			break
		}
	}
	if order, settled := only(f.orders); settled && plan.Options.DateOrder == "" {
		plan.Options.DateOrder = order
		return plan.Survey(records, trustEncoding)
	}
	// A workbook's own numbers have points, whatever its text cells show.
	mark, settled := only(f.marks)
	if settled && plan.Options.Decimal == "" && (mark == value.Point || plan.surroundings.Epoch.IsZero()) {
		plan.Options.Decimal = mark
		return plan.Survey(records, trustEncoding)
	}
	if err := f.verdict(p, trustEncoding); err != nil {
		return err
	}
	if plan.Format == orderExport {
		return plan.surveyOrders(records)
	}
	return nil
}

func (f *findings) verdict(p *Parser, trustEncoding bool) error {
	switch {
	case !trustEncoding && f.undecodable > f.foreign && p.readRequest == nil &&
		(p.table.bindings != nil || f.significant(f.undecodable)):
		return sheet.ErrEncoding
	case f.significant(f.swappable), f.significant(f.unmarked):
		return f.doubt
	case p.Numbers.Doubted && p.Options.Decimal == "" && p.Cutter == sheet.Separator(';'):
		return value.ErrDecimalMark
	case f.serials > 0 && f.significant(f.early):
		return errSerial
	case f.usable > 0:
		return nil
	case f.rejected > 0 && p.unmappedKeys(f.first) != nil:
		return p.unmappedKeys(f.first)
	case f.rejected > 0:
		return fmt.Errorf("no line can be read as %s: %w\nIf the file is in another format, name it with --format",
			p.Name, f.first)
	}
	return ErrEmpty
}

func (f *findings) note(p *Parser, record string) {
	f.size += len(record)
	_, err := p.Parse(record)
	if p.Times.Seen != "" {
		f.orders[p.Times.Seen] = true
	}
	if p.Numbers.Seen != "" {
		f.marks[p.Numbers.Seen] = true
	}
	switch _, skipped := errors.AsType[Skip](err); {
	case errors.Is(err, Blank):
		return
	case err == nil || skipped:
		if p.row.has(timeField) && isSerial(p.row.slots[timeField].text) && p.surroundings.Epoch.IsZero() {
			f.serials++
		}
		if f.usable++; utf8.RuneCountInString(record) < len(record) {
			f.foreign++
		}
		return
	case errors.Is(err, errEarly):
		f.early++
	case errors.Is(err, value.ErrDateOrder):
		f.swappable, f.doubt = f.swappable+1, err
	case errors.Is(err, value.ErrDecimalMark):
		f.unmarked, f.doubt = f.unmarked+1, err
	case errors.Is(err, sheet.ErrEncoding):
		if _, err := p.Parse(strings.ToValidUTF8(record, "")); err == nil && strings.HasSuffix(record, "\n") {
			f.undecodable++
		}
	}
	if f.rejected++; f.first == nil {
		f.first = err
	}
}

func isSerial(text string) bool {
	return len(text) >= 5 && strings.Trim(text[:5], "0123456789") == "" &&
		(len(text) == 5 || text[5] == '.' || text[5] == ',')
}

// unmappedKeys looks for the reason why no line of JSON was usable in the keys of the first lines.
func (plan *Plan) unmappedKeys(cause error) error {
	var names []string
	for _, column := range plan.Columns {
		names = append(names, column.Name)
	}
	if rivals, conflict := errors.AsType[Rivals](cause); conflict {
		return plan.checkColumns(names, []Rivals{rivals})
	} else if errors.Is(cause, ErrNoUser) || errors.Is(cause, ErrNoTime) || errors.Is(cause, ErrNoEvent) {
		return plan.checkColumns(names, nil)
	}
	return nil
}

// significant tells a trait of the file from a stray line.
func (f *findings) significant(lines int) bool { return lines > 0 && lines*20 >= f.usable }

func only[K comparable](set map[K]bool) (member K, alone bool) {
	for member = range set {
		break
	}
	return member, len(set) == 1
}
