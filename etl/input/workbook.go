package input

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A workbook is unpacked in memory, unlike text.
const (
	maxWorkbook         = 100 << 20
	maxUnpackedWorkbook = 2 << 30
)

// convertWorkbook replaces the file by a nameless one that holds a sheet as CSV. Cells keep their stored
// values, because the displayed ones are rounded and follow the author's language.
func (f *File) convertWorkbook(options Options) error {
	sheet := options.Sheet
	if f.Size > maxWorkbook {
		return errors.New("the workbook is larger than 100 MiB: save it as CSV")
	}
	book, err := excelize.OpenReader(io.NewSectionReader(f.file, 0, f.Size),
		excelize.Options{UnzipSizeLimit: maxUnpackedWorkbook})
	if err != nil || book.SheetCount == 0 {
		return errors.New("this is not a readable .xlsx workbook of at most 2 GiB unpacked: save it as CSV")
	}
	defer book.Close()
	sheets := book.GetSheetList()
	index := slices.IndexFunc(sheets, func(name string) bool { return sheet == "" || strings.EqualFold(name, sheet) })
	if index < 0 {
		return fmt.Errorf("there is no sheet %q: --sheet takes %s", sheet, strings.Join(sheets, ", "))
	}
	f.Packed, f.Sheets, f.Epoch = true, sheets, time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if props, err := book.GetWorkbookProps(); err == nil && props.Date1904 != nil && *props.Date1904 {
		f.Epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	rewrite := func(cells []string) ([]string, error) { return cells, nil }
	if options.Typed {
		displayed, err := book.Rows(sheets[index])
		if err != nil {
			return damaged(err)
		}
		defer displayed.Close()
		rewrite = (&typedCells{displayed: displayed, epoch: f.Epoch}).next
	}
	return f.replace(func(out io.Writer) error { return writeSheet(out, book, sheets[index], rewrite) })
}

func writeSheet(out io.Writer, book *excelize.File, sheet string, rewrite func([]string) ([]string, error)) error {
	rows, err := book.Rows(sheet)
	if err != nil {
		return damaged(err)
	}
	defer rows.Close()
	writer := csv.NewWriter(out)
	for rows.Next() {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err == nil {
			cells, err = rewrite(cells)
		}
		if err != nil {
			return damaged(err)
		}
		if err := writer.Write(cells); err != nil {
			return err
		}
	}
	writer.Flush()
	return cmp.Or(rows.Error(), writer.Error())
}
