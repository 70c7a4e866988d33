package server

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/sheet"
	"footfall/etl/value"
	"footfall/store/schema"
	"footfall/web"
)

// uploadOptions reads the preview's form.
func uploadOptions(form url.Values) etl.Options {
	options := etl.Options{
		Name:    path.Base(form.Get("name")),
		Replace: form.Get("overlap") == "replace",
		Append:  form.Get("overlap") == "append",
		Input:   input.Options{Encoding: form.Get("encoding"), Sheet: form.Get("sheet")},
		Format: format.Options{
			Map: map[string]string{}, Set: map[string]string{},
			DateOrder: value.DateOrder(form.Get("date_order")), Decimal: value.DecimalMark(form.Get("decimal")),
		},
	}
	for _, field := range format.FieldNames {
		if column := form.Get("map." + field); column != "" {
			options.Format.Map[field] = column
		}
	}
	if event := strings.TrimSpace(form.Get("event")); event != "" {
		options.Format.Set["event"] = event
	}
	if columns := strings.TrimSpace(form.Get("columns")); columns != "" {
		options.Format.Columns = strings.Split(strings.ReplaceAll(columns, ", ", ","), ",")
	}
	return options
}

type previewPage struct {
	etl.Preview
	Form url.Values
	// Main holds the fields that most files have or that this one has, and More the rest.
	Main, More []fieldChoice
	Properties []string
	Grid       *web.Grid
	Explained  string
}

type fieldChoice struct {
	Name, Label string
	// Chosen is the column that the user picked, and Taken the one in use.
	Chosen, Taken string
	Columns       []format.Column
}

var mainFields = []string{"user", "time", "event", "page", "value"}

func previewUpload(c *Call) error {
	path, err := c.upload()
	if err != nil {
		return err
	}
	page, data := c.Page(), previewPage{Form: c.Request.URL.Query()}
	options := uploadOptions(data.Form)
	mistake := options.Format.Check()
	if mistake != nil { // the columns are needed to mend it
		options.Format = format.Options{Columns: options.Format.Columns}
	}
	previews, err := etl.Previews(c.Ctx(), c.Project, []string{path}, options)
	if err != nil {
		return err
	}
	data.Preview = previews[0]
	if problem := cmp.Or(mistake, data.Problem); problem != nil {
		data.Explained = explainUpload(page, problem)
	}
	data.listFields(page)
	data.Grid = previewGrid(page, data.Preview)
	return c.Show(http.StatusOK, "Check the file", "data-preview", data)
}

func (p *previewPage) listFields(page *web.Page) {
	rivals, _ := errors.AsType[format.Rivals](p.Problem)
	others := slices.DeleteFunc(slices.Clone(format.FieldNames), func(name string) bool { return slices.Contains(mainFields, name) })
	for _, name := range slices.Concat(mainFields, others) {
		choice := fieldChoice{Name: name, Label: uploadLabel(page, name), Chosen: p.Form.Get("map." + name), Columns: p.Columns}
		if i := slices.IndexFunc(p.Columns, func(c format.Column) bool { return c.Field == name }); i >= 0 && rivals.Field != name {
			choice.Taken = p.Columns[i].Name
		}
		if choice.Chosen+choice.Taken != "" || slices.Contains(mainFields, name) {
			p.Main = append(p.Main, choice)
		} else {
			p.More = append(p.More, choice)
		}
	}
	for _, column := range p.Columns {
		if column.Field == "" {
			p.Properties = append(p.Properties, column.Name)
		}
	}
}

func uploadLabel(page *web.Page, name string) string {
	if i := slices.IndexFunc(schema.Fields, func(f schema.Field) bool { return f.Name == name }); i >= 0 {
		return page.T(schema.Fields[i].Label)
	}
	return map[string]string{
		"time": page.T("Time"), "value": page.T("Value"), "duration": page.T("Duration"), "is_new": page.T("Is new"),
		"anonymous_id": page.T("Anonymous id"), "user_agent": page.T("User agent"), "properties": page.T("Properties"),
	}[name]
}

func previewGrid(page *web.Page, preview etl.Preview) *web.Grid {
	names, rows := preview.Table()
	grid := &web.Grid{Label: page.T("The first events"), Rows: make([][]web.Cell, len(rows))}
	for i, name := range names {
		heading, class := web.Heading{Label: uploadLabel(page, name), Numeric: name == "value" || name == "duration"}, ""
		if grid.Head = append(grid.Head, heading); heading.Numeric {
			class = "number"
		}
		for n, row := range rows {
			grid.Rows[n] = append(grid.Rows[n], web.Cell{Text: row[i], Title: row[i], Class: class})
		}
	}
	return grid
}

// explainUpload points to the form where the loader's own message names an option of the command.
func explainUpload(page *web.Page, problem error) string {
	for _, known := range []struct {
		cause error
		text  string
	}{
		{format.ErrNoUser, page.T("Choose the column that holds the user.")},
		{format.ErrNoTime, page.T("Choose the column that holds the time.")},
		{format.ErrNoEvent, page.T("Choose the column that holds the event, or type one name for all rows.")},
		{format.ErrEmpty, page.T("The file has no rows.")},
		{value.ErrDateOrder, page.T("Day and month could be swapped. Choose the date order.")},
		{value.ErrDecimalMark, page.T("A number such as 1,234 can be read in two ways. Choose the decimal mark.")},
		{sheet.ErrEncoding, page.T("The text is not UTF-8. Choose its encoding.")},
	} {
		if errors.Is(problem, known.cause) {
			return known.text
		}
	}
	if rivals, ok := errors.AsType[format.Rivals](problem); ok {
		return page.T("%[1]s: choose between the columns %[2]s and %[3]s.", uploadLabel(page, rivals.Field), rivals.First, rivals.Second)
	}
	if taken, ok := errors.AsType[format.ColumnTaken](problem); ok {
		return page.T("The column %s is chosen for two fields.", string(taken))
	}
	first, _, _ := strings.Cut(problem.Error(), "\n")
	return page.T("This file cannot be loaded: %s.", first)
}
