package output

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"footfall/calendar"
	"footfall/report"
)

var numberFormats = map[report.Type]string{
	report.Text: "@", report.Date: "yyyy-mm-dd", report.Time: "yyyy-mm-dd hh:mm:ss",
	report.Integer: "#,##0", report.Rate: "0.00%", report.Money: "#,##0.00",
}

// workbook goes on to another sheet when one is full. Text is written as text, never as a formula.
type workbook struct {
	file   *excelize.File
	sheet  *excelize.StreamWriter
	styles []int
	sheets int
	row    int
}

func writeWorkbook(w io.Writer, pages Pages) error {
	book := &workbook{file: excelize.NewFile()}
	defer book.file.Close()
	if err := eachRow(pages, book.startSheet, book.addRow); err != nil {
		return err
	}
	if err := book.sheet.Flush(); err != nil {
		return err
	}
	// Left to itself, the library would gather the whole archive in memory first.
	book.file.SetZipWriter(func(io.Writer) excelize.ZipWriter {
		archive := zip.NewWriter(w)
		archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
			return flate.NewWriter(w, flate.BestSpeed) // the standard one takes longer than making the rows
		})
		return archive
	})
	return book.file.Write(io.Discard)
}

func (b *workbook) startSheet(columns []report.Column) error {
	b.sheets++
	name := fmt.Sprintf("Sheet%d", b.sheets)
	_, err := b.file.NewSheet(name)
	if err != nil {
		return err
	}
	if b.sheet, err = b.file.NewStreamWriter(name); err != nil {
		return err
	}
	bold, err := b.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	header := make([]any, len(columns))
	b.styles = make([]int, len(columns))
	for i, column := range columns {
		header[i] = excelize.Cell{StyleID: bold, Value: column.Name}
		if format, ok := numberFormats[column.Type]; ok && err == nil {
			b.styles[i], err = b.file.NewStyle(&excelize.Style{CustomNumFmt: &format})
		}
	}
	b.row = 1
	return errors.Join(err,
		b.sheet.SetColWidth(1, len(columns), 19),
		b.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}),
		b.sheet.SetRow("A1", header))
}

func (b *workbook) addRow(columns []report.Column, cells []any) error {
	if b.row == excelize.TotalRows {
		if err := errors.Join(b.sheet.Flush(), b.startSheet(columns)); err != nil {
			return err
		}
	}
	row := make([]any, len(cells))
	for i, cell := range cells {
		switch value := cell.(type) {
		case calendar.Day:
			cell = value.Time()
		case time.Time: // a workbook has no zones, so it gets the local clock
			_, offset := value.Zone()
			cell = value.UTC().Add(time.Duration(offset) * time.Second)
		case decimal.Decimal:
			cell = value.InexactFloat64()
		}
		row[i] = excelize.Cell{StyleID: b.styles[i], Value: cell}
	}
	b.row++
	return b.sheet.SetRow("A"+strconv.Itoa(b.row), row)
}
