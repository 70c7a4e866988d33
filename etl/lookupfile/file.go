// Package lookupfile reads the rows of a lookup table from CSV, a workbook, Parquet or JSON.
package lookupfile

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/zeebo/xxh3"

	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/query"
	"footfall/store/lookup"
)

// Limits on a table. The key counts as a column.
const (
	MaxRows       = 5_000_000
	MaxColumns    = 100
	MaxCellBytes  = 10_000
	maxNameLength = 100
)

// Options say what a file cannot say about itself.
type Options struct {
	// Key names the column of keys. The default is the first.
	Key             string
	Encoding, Sheet string
	Decimal         value.DecimalMark
	DateOrder       value.DateOrder
}

// File is an open file of a lookup table.
type File struct {
	*input.File
	// Header names the columns, and the key first. Columns without a name are left out, and counted in Unnamed.
	Header  []string
	Unnamed int
	// RowCount is known after Check.
	RowCount int

	options Options
	each    rowReader
	// places has the file's own position for each name of the Header.
	places  []int
	columns []*column
	// wholeIDs makes the key 501.0 into 501, as loading does with the ids of events.
	wholeIDs bool
}

// Open finds a file's columns. The caller closes any file that is returned, even with an error.
func Open(path string, options Options) (*File, error) {
	switch {
	case !slices.Contains([]value.DateOrder{"", value.DayFirst, value.MonthFirst}, options.DateOrder):
		return nil, query.Problemf("the date order is dmy or mdy")
	case !slices.Contains([]value.DecimalMark{"", value.Point, value.Comma}, options.Decimal):
		return nil, query.Problemf("the decimal mark is point or comma")
	}
	opened, err := input.Open(path, input.Options{Encoding: options.Encoding, Sheet: options.Sheet, Typed: true})
	if err != nil {
		return nil, err
	}
	f := &File{File: opened, options: options}
	names, each, err := readHeader(opened)
	if err != nil {
		return f, err
	}
	f.each = each
	return f, f.chooseColumns(names)
}

func (f *File) chooseColumns(names []string) error {
	for place, name := range names {
		switch name = strings.Join(strings.Fields(name), " "); {
		case name == "":
			f.Unnamed++
		case !utf8.ValidString(name):
			return sheet.ErrEncoding
		case utf8.RuneCountInString(name) > maxNameLength:
			return query.Problemf("a column's name has at most %d letters: %.40q has more", maxNameLength, name)
		case slices.Contains(f.Header, name):
			return query.Problemf("two columns are called %q: rename one", name)
		case len(f.Header) == MaxColumns:
			return query.Problemf("a lookup table has at most %d columns", MaxColumns)
		default:
			f.Header, f.places = append(f.Header, name), append(f.places, place)
		}
	}
	if len(f.Header) < 2 {
		return query.Problemf("the file needs a header with a key and at least one more column")
	}
	if f.options.Key != "" && !f.ChooseKey(f.options.Key) {
		return query.Problemf("there is no column %q; the file has %s", f.options.Key, strings.Join(f.Header, ", "))
	}
	return nil
}

// ChooseKey makes a column the key, if the file has it under any spelling.
func (f *File) ChooseKey(name string) (found bool) {
	key := (&sheet.Layout{Header: f.Header}).Column(name)
	if key >= 0 {
		f.Header, f.places = toFront(f.Header, key), toFront(f.places, key)
	}
	return key >= 0
}

func toFront[T any](all []T, at int) []T { return slices.Concat(all[at:at+1], all[:at], all[at+1:]) }

// eachRow visits the cells under the Header. Their slice is reused.
func (f *File) eachRow(visit func(line int, cells []string) error) error {
	chosen := make([]string, len(f.places))
	visit = withoutTotals(visit)
	return f.each(func(line int, cells []string) error {
		for i, place := range f.places {
			if chosen[i] = cells[place]; format.IsNull(chosen[i]) {
				chosen[i] = ""
			}
		}
		if f.wholeIDs {
			chosen[0] = format.WholeID(chosen[0])
		}
		if !slices.ContainsFunc(chosen, isFilled) {
			return nil
		}
		return visit(line, chosen)
	})
}

func isFilled(cell string) bool { return cell != "" }

// Check reads the whole file, for a table that joins on a field. It finds any fault before a row is stored, and learns
// how numbers and dates are written. Times without a zone are in the location.
func (f *File) Check(on query.Field, location *time.Location) error {
	f.wholeIDs, f.RowCount = on.Origin == query.Column && on.Type == query.Text, 0
	f.columns = make([]*column, len(f.Header))
	for i := range f.columns {
		f.columns[i] = &column{name: f.Header[i], times: value.Times{Location: location, Order: f.options.DateOrder}}
	}
	keys := keyLines{lines: map[uint64]int32{}, byValue: on.Type.Numeric()}
	err := f.eachRow(func(line int, cells []string) error {
		if f.RowCount++; f.RowCount > MaxRows {
			return query.Problemf("a lookup table has at most %d rows", MaxRows)
		}
		for i, cell := range cells {
			if len(cell) > MaxCellBytes {
				return query.Problemf("line %d: the cell under %s is longer than %d bytes", line, f.Header[i], MaxCellBytes)
			} else if cell != "" && i > 0 {
				f.columns[i].see(line, cell)
			}
		}
		return keys.add(line, cells[0])
	})
	if err != nil {
		return err
	} else if f.RowCount == 0 {
		return query.Problemf("the file has a header and no rows")
	}
	return settle(f.columns, f.options.Decimal)
}

// keyLines holds the line of each key, by the hash that the join uses.
type keyLines struct {
	lines   map[uint64]int32
	byValue bool
}

func (k keyLines) add(line int, key string) error {
	if key == "" {
		return query.Problemf("line %d has no key", line)
	} else if format.IsRounded(key) {
		return query.Problemf("line %d: a spreadsheet has rounded the key %s; export the column again as text", line, key)
	}
	usual := key
	if k.byValue && plainNumber.MatchString(key) {
		usual = decimal.RequireFromString(key).String()
	}
	hash := xxh3.HashString(usual)
	if earlier, repeated := k.lines[hash]; repeated {
		return query.Problemf("line %d: the key %.80q is repeated from line %d", line, key, earlier)
	}
	k.lines[hash] = int32(line)
	return nil
}

var errStopped = errors.New("the reader has stopped")

// Rows yields the rows of a checked file, with numbers and dates as programs write them. Their cells are reused.
func (f *File) Rows() iter.Seq2[lookup.Row, error] {
	return func(yield func(lookup.Row, error) bool) {
		err := f.eachRow(func(line int, cells []string) error {
			for i, c := range f.columns {
				cells[i] = c.plain(cells[i])
			}
			if !yield(lookup.Row{Line: line, Cells: cells}, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(lookup.Row{}, err)
		}
	}
}
