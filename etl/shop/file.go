package shop

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"footfall/etl/input"
	"footfall/etl/sheet"
)

// file is an open export: a table with a header, JSON lines, or Sqoop's tabs without one.
type file struct {
	*input.File
	layout
	// header is nil for JSON and Sqoop.
	header    *sheet.Layout
	firstLine int
	split     func(cells []string, record string) ([]string, error)
}

func openFile(e export, options Options) (*file, error) {
	opened, err := e.member.Open(e.path, input.Options{Encoding: options.Encoding})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.name, err)
	}
	f := &file{File: opened, firstLine: 1}
	if err := f.findLayout(e.table, options.Mapping); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", e.name, err), f.Close())
	}
	return f, nil
}

// CheckFile says why the file at a path does not hold the tables that TablesIn names.
func CheckFile(path string, options Options) error {
	exports, _, err := findExports(path, options)
	if err == nil {
		_, err = findLayouts(exports, options)
	}
	return err
}

func findLayouts(exports []export, options Options) (layouts []layout, err error) {
	for _, e := range exports {
		f, err := openFile(e, options)
		if err != nil {
			return nil, err
		}
		layouts = append(layouts, f.layout)
		if err := f.Close(); err != nil {
			return nil, err
		}
	}
	return layouts, nil
}

func (f *file) findLayout(t *table, mapping Mapping) error {
	head, err := f.Head(input.MaxLine)
	if err != nil {
		return err
	}
	sample, known := string(head), map[string]bool{}
	if strings.HasPrefix(sample, "\x89LZO") {
		return errors.New("the file is packed with LZO: unpack it with lzop -d")
	}
	for _, c := range t.columns {
		names, _ := mapping.columnNames(t, c)
		for _, name := range names {
			known[sheet.Key(name)] = true
		}
	}
	if strings.HasPrefix(strings.TrimSpace(sample), "{") {
		return f.findObjectLayout(t, mapping, known)
	}
	header := sheet.Detect(sample, func(key string) bool { return known[key] })
	names := slices.DeleteFunc(slices.Clone(header.Header), func(name string) bool { return !known[sheet.Key(name)] })
	if len(names) > 1 || header.Column("id") == 0 || len(names) == 1 && mapping.Columns[t.name] != nil {
		f.header, f.firstLine = &header, 1+strings.Count(sample[:header.Start], "\n")
		f.split = header.Cells
		f.layout, err = newLayout(t, mapping, header.Column)
		return err
	}
	fits := strings.TrimSpace(sample) == ""
	for line := range strings.Lines(sample) {
		fits = fits || strings.Count(line, "\t")+1 == len(t.columns)
	}
	if !fits {
		return fmt.Errorf("found neither a header with the columns of %s, such as id and %s, "+
			"nor Sqoop's %d tab-separated columns",
			t.name, t.columns[1].name, len(t.columns))
	}
	f.split = f.sqoopCells
	f.layout, err = newLayout(t, Mapping{}, func(name string) int {
		return slices.IndexFunc(t.columns, func(c column) bool { return c.name == name })
	})
	return err
}

// each visits every row that is not empty, with the reason why it does not fit the layout, if there is one.
func (f *file) each(visit func(line int, cells []string, misfit error) error) error {
	start, cutter := 0, input.Cutter(input.Lines{})
	if f.header != nil {
		start, cutter = f.header.Start, f.header.Separator
	}
	reader, err := f.From(int64(start))
	if err != nil {
		return err
	}
	defer reader.Close()
	chunks := input.Chunks{Reader: reader, Cutter: cutter}
	var cells []string
	for line := f.firstLine; ; {
		chunk, err := chunks.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !utf8.ValidString(chunk.Text) {
			return sheet.ErrEncoding
		}
		for rest := chunk.Text; rest != ""; {
			record := input.First(cutter, rest)
			if cells, err = f.split(cells, record); err != nil || len(cells) > 0 {
				if err := visit(line, cells, err); err != nil {
					return err
				}
			}
			rest, line = rest[len(record):], line+strings.Count(record, "\n")
		}
		chunk.Release()
	}
}

// sqoopCells knows no quotes, as Sqoop writes none.
func (f *file) sqoopCells(cells []string, record string) ([]string, error) {
	if cells = cells[:0]; strings.TrimSpace(record) == "" {
		return cells, nil
	}
	for cell := range strings.SplitSeq(record, "\t") {
		cells = append(cells, strings.TrimSpace(cell))
	}
	if len(cells) != len(f.cells) {
		return cells, fmt.Errorf("the row has %d columns, where a Sqoop export of %s has %d", len(cells),
			f.table.name, len(f.cells))
	}
	return cells, nil
}
