package output

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"

	"footfall/report"
)

// writeJSON joins the pages into the one document that a single page would be.
func writeJSON(w io.Writer, pages Pages) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var first, last *report.Table
	var encoder report.RowEncoder
	separator := ""
	for table, err := range pages {
		if err != nil {
			return err
		}
		if last = table; first == nil {
			first = table
			columns, _ := json.Marshal(table.LabelledColumns())
			fmt.Fprintf(out, `{"columns":%s,"rows":[`, columns)
		}
		for _, row := range table.Rows {
			_, _ = out.Write(encoder.Append(append(out.AvailableBuffer(), separator...), table.Columns,
				row)) // Flush reports errors
			separator = ","
		}
	}
	tail, err := json.Marshal(struct {
		Meta     report.Meta   `json:"meta"`
		Previous *report.Table `json:"previous,omitempty"`
	}{last.Meta, first.Previous})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "],%s\n", tail[1:])
	return out.Flush()
}
