package output

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"footfall/report"
)

func writeCSV(w io.Writer, pages Pages) error {
	file := csv.NewWriter(w)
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

// defuse keeps a spreadsheet from running users' text as a formula.
func defuse(text string) string {
	if !strings.ContainsAny(text, "=+-@") {
		return text
	}
	return formulaStart.ReplaceAllString(text, "$1'$2")
}
