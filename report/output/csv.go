package output

import (
	"encoding/csv"
	"io"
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

// defuse keeps a spreadsheet from running users' text as a formula.
func defuse(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r\n", rune(text[0])) {
		return "'" + text
	}
	return text
}
