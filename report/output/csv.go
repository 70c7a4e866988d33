package output

import (
	"bufio"
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"footfall/report"
)

func writeCSV(w io.Writer, pages Pages) error {
	file := csv.NewWriter(bufio.NewWriterSize(w, 64<<10))
	var record []string
	err := eachRow(pages, func(columns []report.Column) error {
		for _, column := range columns {
			record = append(record, defuse(column.Name))
		}
		return file.Write(record)
	}, func(columns []report.Column, cells []any) error {
		for i, cell := range cells {
			if record[i] = columns[i].Format(cell); columns[i].Type == report.Text {
				record[i] = defuse(record[i])
			}
		}
		return file.Write(record)
	})
	if err != nil {
		return err
	}
	file.Flush()
	return file.Error()
}

// A spreadsheet that splits lines at semicolons or tabs starts a cell after those too.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([=+\-@])`)

// defuse keeps a spreadsheet from running users' text as a formula. The pattern is too slow to try on every cell.
func defuse(text string) string {
	before := byte('\n')
	for _, b := range []byte(text) {
		if (before == ';' || before < ' ') && strings.IndexByte("=+-@", b) >= 0 {
			return formulaStart.ReplaceAllString(text, "$1'$2")
		}
		before = b
	}
	return text
}
