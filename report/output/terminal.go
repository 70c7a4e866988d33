package output

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"footfall/report"
)

// mostAligned is the number of rows after which a table begins anew, with its heading.
const mostAligned = 50_000

// writeTerminal aligns the columns, counting wide characters twice.
func writeTerminal(w io.Writer, pages Pages) error {
	out := bufio.NewWriter(w)
	var gathered report.Table
	for table, err := range pages {
		if err != nil {
			return err
		}
		if len(gathered.Rows) >= mostAligned && len(table.Rows) > 0 {
			writeAligned(out, &gathered)
			gathered.Rows = nil
		}
		gathered.Columns, gathered.Previous = table.Columns, cmp.Or(gathered.Previous, table.Previous)
		gathered.Rows = append(gathered.Rows, table.Rows...)
	}
	writeAligned(out, &gathered)
	if previous := gathered.Previous; previous != nil {
		fmt.Fprintf(out, "\nPrevious period, %s to %s:\n", previous.Meta.From, previous.Meta.To)
		writeAligned(out, previous)
	}
	return out.Flush()
}

func writeAligned(out io.Writer, table *report.Table) {
	lines := make([][]string, 1+len(table.Rows))
	widths := make([]int, len(table.Columns))
	for i, column := range table.Columns {
		lines[0] = append(lines[0], Printable(column.Name))
		for n, row := range table.Rows {
			lines[n+1] = append(lines[n+1], readable(column, row[i]))
		}
		for _, line := range lines {
			widths[i] = max(widths[i], uniseg.StringWidth(line[i]))
		}
	}
	for _, line := range lines {
		for i, text := range line {
			padding := strings.Repeat(" ", widths[i]-uniseg.StringWidth(text))
			if line[i] = text + padding; table.Columns[i].Type.Numeric() {
				line[i] = padding + text
			}
		}
		fmt.Fprintln(out, strings.TrimRight(strings.Join(line, "  "), " "))
	}
}

func readable(column report.Column, cell any) string {
	number, isFloat := cell.(float64)
	switch {
	case cell == nil:
		return "-"
	case column.Type == report.Rate:
		return fmt.Sprintf("%.1f%%", 100*number)
	case isFloat:
		return strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.3f", number), "0"), ".")
	}
	return Printable(column.Format(cell))
}

// Printable quotes text that holds control characters, which a terminal would obey.
func Printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.QuoteToGraphic(text)
	}
	return text
}
