package server

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/etl/input"
	"footfall/etl/value"
	"footfall/web"
)

// uploadOptions reads the preview's form.
func uploadOptions(form url.Values) etl.Options {
	options := etl.Options{
		Name:         path.Base(form.Get("name")),
		Replace:      form.Get("overlap") == "replace",
		Append:       form.Get("overlap") == "append",
		AskIfShorter: true,
		Input:        input.Options{Encoding: form.Get("encoding"), Sheet: form.Get("sheet")},
		Format: format.Options{
			Map: map[string]string{}, Set: map[string]string{},
			DateOrder: value.DateOrder(form.Get("date_order")), Decimal: value.DecimalMark(form.Get("decimal")),
		},
	}
	for _, field := range slices.Concat(format.FieldNames, format.OrderFields) {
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

func (h uploadHandlers) preview(c *Call) error {
	path, err := h.find(c)
	if err != nil {
		return err
	}
	if isShopUpload(c) {
		return previewShopUpload(c, path)
	}
	form := c.Request.URL.Query()
	options := uploadOptions(form)
	mistake := options.Format.Check()
	if mistake != nil { // the columns are needed to mend it
		options.Format = format.Options{Columns: options.Format.Columns}
	}
	previews, err := etl.Previews(c.Ctx(), c.Project, []string{path}, options)
	if err != nil {
		return err
	}
	data := web.NewUploadPreview(c.Page(), previews[0], form, cmp.Or(mistake, previews[0].Problem))
	return c.Show(http.StatusOK, "Check the file", "data-preview", data)
}
