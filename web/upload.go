package web

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store/schema"
)

// UploadResult is how the load of an uploaded file ended.
type UploadResult struct {
	etl.Summary
	Notes   []string
	Problem string
	// Overlap is set if the user must say how the file relates to an earlier one.
	Overlap *etl.Overlap
}

// UploadPreview is the data of the page that checks a file before it is loaded.
type UploadPreview struct {
	etl.Preview
	Form url.Values
	// Main holds the fields that most files have or that this one has, and More the rest.
	Main, More []fieldChoice
	// Dropped names the columns that are not stored.
	Properties, Dropped []string
	Grid                *Grid
	Explained           string
}

type fieldChoice struct {
	Name, Label string
	// Chosen is the column that the user picked, and Taken the one in use.
	Chosen, Taken string
	Columns       []format.Column
}

var (
	mainFields      = []string{"user", "time", "event", "page", "value"}
	mainOrderFields = []string{"order_id", "time", "user", "item", "value", "price", "quantity"}
)

// NewUploadPreview lays out a file's preview under the form's choices. The problem may be nil.
func NewUploadPreview(page *Page, preview etl.Preview, form url.Values, problem error) UploadPreview {
	data := UploadPreview{Preview: preview, Form: form, Grid: previewGrid(page, preview)}
	if problem != nil {
		data.Explained = ExplainUpload(page, problem)
	}
	data.listFields(page)
	return data
}

func (p *UploadPreview) listFields(page *Page) {
	unmapped, _ := errors.AsType[*format.Unmapped](p.Problem)
	unmapped = cmp.Or(unmapped, &format.Unmapped{})
	main := mainFields
	if p.Format == format.Orders || p.Format == format.OrderExport || unmapped.Orders {
		main = mainOrderFields
	}
	others := slices.DeleteFunc(slices.Concat(format.OrderFields, format.FieldNames),
		func(name string) bool { return slices.Contains(main, name) })
	for _, name := range slices.Concat(main, others) {
		choice := fieldChoice{
			Name: name, Label: uploadLabel(page, name), Chosen: p.Form.Get("map." + name), Columns: p.Columns,
		}
		contested := slices.ContainsFunc(unmapped.Rivals, func(r format.Rivals) bool { return r.Field == name })
		i := slices.IndexFunc(p.Columns, func(c format.Column) bool { return c.Field == name })
		if i >= 0 && !contested {
			choice.Taken = p.Columns[i].Name
		}
		if choice.Chosen+choice.Taken != "" || slices.Contains(main, name) {
			p.Main = append(p.Main, choice)
		} else {
			p.More = append(p.More, choice)
		}
	}
	for _, column := range p.Columns {
		if name, renamed := strings.CutPrefix(column.Field, "prop."); renamed || column.Field == "" {
			p.Properties = append(p.Properties, cmp.Or(name, column.Name))
		} else if column.Field == format.NoColumn {
			p.Dropped = append(p.Dropped, column.Name)
		}
	}
}

func uploadLabel(page *Page, name string) string {
	if i := slices.IndexFunc(schema.Fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
		return page.T(schema.Fields[i].Label)
	}
	return map[string]string{
		"time": page.T("Time"), "value": page.T("Value"), "duration": page.T("Duration"), "is_new": page.T("Is new"),
		"anonymous_id": page.T("Anonymous id"), "user_agent": page.T("User agent"), "properties": page.T("Properties"),
		"order_id": page.T("Order id"), "quantity": page.T("Quantity"), "price": page.T("Unit price"),
		"order_total": page.T("Order total"), "order_status": page.T("Status"),
	}[name]
}

func previewGrid(page *Page, preview etl.Preview) *Grid {
	names, rows := preview.Table()
	grid := &Grid{Label: page.T("The first events"), Rows: make([][]Cell, len(rows))}
	for i, name := range names {
		heading, class := Heading{Label: uploadLabel(page, name), Numeric: name == "value" || name == "duration"}, ""
		if grid.Head = append(grid.Head, heading); heading.Numeric {
			class = "number"
		}
		for n, row := range rows {
			grid.Rows[n] = append(grid.Rows[n], Cell{Text: row[i], Title: row[i], Class: class})
		}
	}
	return grid
}

// ExplainUpload points to the form where the loader's own message names an option of the command.
func ExplainUpload(page *Page, problem error) string {
	for _, known := range []struct {
		cause error
		text  string
	}{
		{format.ErrEmpty, page.T("The file has no rows.")},
		{value.ErrDateOrder, page.T("Day and month could be swapped. Choose the date order.")},
		{value.ErrDecimalMark, page.T("A number such as 1,234 can be read in two ways. Choose the decimal mark.")},
		{sheet.ErrEncoding, page.T("The text is not UTF-8. Choose its encoding.")},
	} {
		if errors.Is(problem, known.cause) {
			return known.text
		}
	}
	if unmapped, ok := errors.AsType[*format.Unmapped](problem); ok {
		return explainUnmapped(page, unmapped)
	}
	if taken, ok := errors.AsType[format.ColumnTaken](problem); ok {
		return page.T("The column %s is chosen for two fields.", string(taken))
	}
	first, _, _ := strings.Cut(problem.Error(), "\n")
	return page.T("This file cannot be loaded: %s.", first)
}

func explainUnmapped(page *Page, u *format.Unmapped) string {
	var sentences, missing []string
	for _, option := range u.Unknown {
		_, column, _ := strings.Cut(option, "=")
		sentences = append(sentences, page.T("The file has no column %s.", column))
	}
	for _, name := range u.Missing {
		missing = append(missing, uploadLabel(page, name))
	}
	if missing != nil {
		sentences = append(sentences, page.T("Choose a column below for: %s.", strings.Join(missing, ", ")))
	}
	for _, r := range u.Rivals {
		sentences = append(sentences, page.T("%[1]s: choose between the columns %[2]s and %[3]s.",
			uploadLabel(page, r.Field), r.First, r.Second))
	}
	if slices.Contains(u.Missing, "event") {
		sentences = append(sentences, page.T("If all rows are the same event, such as purchase, type its name instead."))
	} else if slices.Contains(u.Missing, "value") {
		sentences = append(sentences, page.T("A unit price and a quantity can stand in for the value."))
	}
	return strings.Join(append(sentences, page.T("The file's columns are: %s.", u.ListColumns("%.40s"))), " ")
}

// encodings are those that the preview offers besides UTF-8.
var encodings = []string{
	"GBK", "Big5", "Shift_JIS", "EUC-KR", "Windows-1252", "Windows-1250", "Windows-1251", "UTF-16LE",
}
