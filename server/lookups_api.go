package server

import (
	"net/http"
	"os"
	"time"

	"footfall/lookups"
	"footfall/report"
	"footfall/store/lookup"
)

var lookupSchema = record([]string{"name", "on", "key", "source", "rows", "columns", "matches"}, object{
	"name": typed("string"), "on": typed("string"), "key": typed("string"), "rows": typed("integer"),
	"source": object{"enum": []string{"file", "groups"}}, "loaded": formatted("date-time"),
	"columns": list(record([]string{"name", "type"}, object{"name": typed("string"), "type": typed("string")})),
	"matches": record([]string{"all", "keyed", "found", "missing"}, object{
		"all": typed("integer"), "keyed": typed("integer"), "found": typed("integer"), "missing": texts,
	}),
})

var listLookupsOperation = Operation{
	ID: "listLookups", Tag: "Lookup tables", Summary: "List lookup tables",
	Description: "Each with its typed columns, and how many events of the last 30 days have a key and find a row.",
	Response:    object{"application/json": list(lookupSchema)},
}

var loadLookupOperation = Operation{
	ID: "loadLookup", Tag: "Lookup tables", Summary: "Load or replace a lookup table",
	Description: "The body is a CSV, xlsx or Parquet file. A faulty one changes nothing. It takes an editor's session.",
	Params: []report.Param{
		{Name: "on", Kind: report.TextParam, Help: "The field whose values are the keys. A table that exists keeps its own."},
		{Name: "key", Kind: report.TextParam, Help: "The column of keys. By default the first."},
		{Name: "sheet", Kind: report.TextParam, Help: "The workbook's sheet. By default the first."},
		{Name: "encoding", Kind: report.TextParam, Help: "The encoding of text that is not UTF-8, such as gbk."},
		{Name: "date_order", Kind: report.TextParam, Help: "dmy or mdy, for dates like 03/04/2025."},
		{Name: "decimal", Kind: report.TextParam, Help: "point or comma, for numbers like 1,234."},
	},
	Body: object{"application/octet-stream": object{}}, Response: object{"application/json": lookupSchema},
}

var deleteLookupOperation = Operation{
	ID: "deleteLookup", Tag: "Lookup tables", Summary: "Delete a lookup table",
	Description: "It is refused while something saved uses a column. It takes an editor's session.",
}

type lookupEntry struct {
	Name    string          `json:"name"`
	On      string          `json:"on"`
	Key     string          `json:"key"`
	Source  string          `json:"source"`
	Loaded  time.Time       `json:"loaded,omitzero"`
	Rows    int             `json:"rows"`
	Columns []lookup.Column `json:"columns"`
	Matches object          `json:"matches"`
}

func lookupEntryOf(d lookups.Described) lookupEntry {
	m := d.Matches
	entry := lookupEntry{
		Name: d.Name, On: d.On, Key: d.Key, Source: "groups", Rows: d.Rows, Columns: d.Columns,
		Matches: object{"all": m.All, "keyed": m.Keyed, "found": m.Found, "missing": append([]string{}, m.Missing...)},
	}
	if !d.FromGroups() {
		entry.Source, entry.Loaded = "file", d.Loaded().UTC()
	}
	return entry
}

func sendLookups(c *Call) error {
	tables, err := lookups.List(c.Ctx(), c.Project, c.Now(), "")
	if err != nil {
		return err
	}
	entries := make([]lookupEntry, len(tables))
	for i, table := range tables {
		entries[i] = lookupEntryOf(table)
	}
	c.JSON(http.StatusOK, entries)
	return nil
}

func (h uploadHandlers) loadLookupByAPI(c *Call) error {
	values, err := c.Values()
	if err != nil {
		return err
	}
	id, err := h.keep(c)
	if err != nil {
		return err
	}
	defer os.Remove(h.path(c, id))
	loaded, err := lookups.Load(c.Ctx(), c.Project, h.path(c, id), lookupRequest(c.Param("lookup"), values))
	if err != nil {
		return explainLookup(c, err)
	}
	described, err := lookups.Describe(c.Ctx(), c.Project, c.Now(), loaded.Table)
	if err == nil {
		c.JSON(http.StatusOK, lookupEntryOf(described))
	}
	return err
}

func deleteLookupByAPI(c *Call) error {
	if err := lookups.Delete(c.Ctx(), c.Project, c.Param("lookup")); err != nil {
		return explainLookup(c, err)
	}
	c.JSON(http.StatusOK, object{"name": c.Param("lookup")})
	return nil
}
