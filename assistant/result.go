package assistant

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"footfall/report"
)

// These keep a result, with its comparison, within what clients pass on to a model.
const (
	usualRows = 300
	mostRows  = 1000
	rowBytes  = 16 << 10
	metaBytes = 6 << 10
)

// result is a report's table in few tokens.
type result struct {
	Link string `json:"link,omitempty"`
	Cut  cuts   `json:"cut,omitempty"`
	// Figures are the page's headlines.
	Figures []string `json:"figures,omitempty"`
	Meta    object   `json:"meta"`
	// Legend says what the columns of figures mean.
	Legend map[string]string `json:"legend,omitempty"`
	table
	Previous *result `json:"previous,omitempty"`
}

// newResult makes one page of a report, which begins at an offset.
func newResult(r *report.Report, t *report.Table, offset int) (_ *result, err error) {
	now := &result{Legend: legendOf(t)}
	now.table = now.Cut.tableOf(t.Columns, t.Rows)
	if now.Meta, err = now.Cut.metaOf(r, t.Meta); err != nil {
		return nil, err
	}
	parts, more := []*result{now}, t.Meta.Truncated
	if t.Previous != nil {
		now.Previous = &result{table: now.Cut.tableOf(t.Previous.Columns, t.Previous.Rows)}
		if now.Previous.Meta, err = now.Cut.metaOf(r, t.Previous.Meta); err != nil {
			return nil, err
		}
		if slices.Equal(now.Columns, now.Previous.Columns) {
			now.Previous.Columns = nil
		}
		parts, more = append(parts, now.Previous), more || t.Previous.Meta.Truncated
	}
	shown := 0
	for _, part := range parts {
		shown = max(shown, len(part.Rows))
	}
	for _, part := range parts { // both end at the same row, so that one offset goes on with both
		if fit := fitting(part.Rows, rowBytes); fit < len(part.Rows) {
			shown, more = min(shown, fit), true
		}
	}
	for _, part := range parts {
		part.Rows = part.Rows[:min(shown, len(part.Rows))]
	}
	if more {
		now.Cut.add("Only rows %d to %d are here, and more follow: repeat the call with offset=%[2]d. Or ask for "+
			"fewer, with a filter, a longer interval, or sort and limit.", offset+1, offset+shown)
	}
	return now, nil
}

func (c *cuts) tableOf(columns []report.Column, rows [][]any) table {
	t := table{Rows: make([][]any, len(rows))}
	for _, column := range columns {
		t.Columns = append(t.Columns, column.Name)
	}
	for i, row := range rows {
		for place, cell := range row {
			t.Rows[i] = append(t.Rows[i], c.cell(columns[place], cell))
		}
	}
	return t
}

func (c *cuts) cell(column report.Column, cell any) any {
	switch cell.(type) {
	case nil, bool, int64:
		return cell
	}
	if _, isText := cell.(string); !isText && column.Type.Numeric() {
		return rounded(json.Number(column.Format(cell)))
	}
	return c.text(column.Format(cell))
}

func legendOf(t *report.Table) map[string]string {
	legend := map[string]string{}
	for _, column := range t.Columns {
		if column.Key || !column.Type.Numeric() {
			continue
		}
		meaning := t.Meta.Unit.Reword(cmp.Or(column.Help, column.Label))
		if column.Named {
			meaning = strings.TrimSpace(column.Label + ". " + t.Meta.Unit.Reword(column.Help))
		}
		if column.Type != report.Integer && column.Type != report.Number {
			meaning += " (" + cmp.Or(column.Currency, string(column.Type)) + ")"
		}
		legend[column.Name] = meaning
	}
	return legend
}

// metaOf starts from the API's meta, so that a new member reaches assistants too.
func (c *cuts) metaOf(r *report.Report, meta report.Meta) (members object, _ error) {
	encoded, err := json.Marshal(meta)
	if err == nil {
		err = decode(encoded, &members)
	}
	if err != nil {
		return nil, err
	}
	needless := []string{"report", "project", "timezone", "truncated", "next_offset"}
	if !r.Takes("from") {
		needless = append(needless, "from", "to", "interval")
	}
	for _, name := range needless {
		delete(members, name)
	}
	c.compact("meta", members)
	for _, name := range []string{"segments", "extra"} {
		if size(members[name]) > metaBytes {
			delete(members, name)
			c.add("meta.%s is left out for its size. A longer interval or fewer segments make it smaller.", name)
		}
	}
	return members, nil
}
