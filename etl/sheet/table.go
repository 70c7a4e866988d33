package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"footfall/etl/input"
)

// ErrEncoding says that text is not UTF-8.
var ErrEncoding = errors.New("the text is not UTF-8: name its encoding with --encoding, such as --encoding gbk or --encoding windows-1252")

// Table is an open CSV, TSV or workbook with a header.
type Table struct {
	Layout
	// Epoch is for value.Times, which needs it to read a workbook's dates.
	Epoch time.Time

	file       *input.File
	titleLines int
}

// Open opens a table. known says whether a Key is that of an expected column, which helps to find the header.
func Open(path string, options input.Options, known func(key string) bool) (*Table, error) {
	file, err := input.Open(path, options)
	if err != nil {
		return nil, err
	}
	table, err := Of(file, known)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return table, nil
}

// Of is Open for a file that is open already.
func Of(file *input.File, known func(key string) bool) (*Table, error) {
	sample, err := file.Head(input.MaxLine)
	if err != nil {
		return nil, err
	}
	layout := Detect(string(sample), known)
	return &Table{Layout: layout, Epoch: file.Epoch, file: file, titleLines: strings.Count(string(sample[:layout.Start]), "\n")}, nil
}

// Close releases the file.
func (t *Table) Close() error { return t.file.Close() }

// Column finds a column by any spelling of its name, or returns -1.
func (l *Layout) Column(name string) int {
	if exact := slices.Index(l.Header, name); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(l.Header, func(header string) bool { return Key(header) == Key(name) })
}

// Each visits every row that is not empty, and stops at one that does not fit the header. It may be called
// again. The slice of cells is reused, but their text may be kept.
func (t *Table) Each(visit func(line int, cells []string) error) error {
	var cells []string
	line := t.titleLines + 1
	for record, err := range t.file.Records(t.Separator, int64(t.Start)) {
		if err != nil {
			return err
		}
		if cells, err = t.Cells(cells, strings.Clone(record)); len(record) > input.MaxLine {
			err = input.ErrTooLong
		} else if !utf8.ValidString(record) {
			err = ErrEncoding
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		if len(cells) > 0 {
			if err := visit(line, cells); err != nil {
				return err
			}
		}
		line += strings.Count(record, "\n")
	}
	return nil
}
