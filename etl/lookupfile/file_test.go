package lookupfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"footfall/etl/input/inputtest"
	"footfall/etl/lookupfile"
	"footfall/query"
)

var (
	textProperty   = query.Field{Origin: query.Property, Type: query.Text}
	numberProperty = query.Field{Origin: query.Property, Type: query.Number}
)

// read gives the header and the rows with bars between cells and spaces between rows, or else the error.
func read(t *testing.T, content string, on query.Field, options lookupfile.Options) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	file, err := lookupfile.Open(path, options)
	if file != nil {
		defer file.Close()
	}
	if err == nil {
		err = file.Check(on, time.UTC)
	}
	if err != nil {
		return err.Error()
	}
	rows := []string{strings.Join(file.Header, "|")}
	for row, err := range file.Rows() {
		require.NoError(t, err)
		rows = append(rows, strings.Join(row.Cells, "|"))
	}
	return strings.Join(rows, " ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for content, want := range map[string]string{
		"Our plans;;\n\nid;cost;since\r\na;1.234,50 €;31.01.2025\r\n;;\r\nb;2.000;01.02.2025\r\n": "id|cost|since " +
			"a|1234.5|2025-01-31 b|2000|2025-02-01",
		"id,cost,since\na,\"$1,200.50\",\"Mar 5, 2025\"\nb,n/a,1/31/2025\nc,(3),NULL\n": "id|cost|since " +
			"a|1200.5|2025-03-05 b|n/a|2025-01-31 c|-3|",
		"id,zip,sku,version,ids,price\na,01234,SKU123,1.2.10,\"1,2\",$5\nb,007,USD5,1.10,\"1,2,3\",€5\n": "" +
			"id|zip|sku|version|ids|price a|01234|SKU123|1.2.10|1,2|$5 b|007|USD5|1.10|1,2,3|€5",
		"id,owner,cost\ntotal,,1\nb,Ann,2\nGrand Total,,3\n": "id|owner|cost total||1 b|Ann|2",
		"id,plan,seats\nShell,pro,1\nTotal,free,2\n":         "id|plan|seats Shell|pro|1 Total|free|2",
		",id,plan\n0,a,pro\n":                                "id|plan a|pro",
		"id;margin;due;off\na;35%;3,5-;5%\nb;-12,5\u00a0%;4;$5\nc;0;;\n": "id|margin|due|off " +
			"a|0.35|-3.5|5% b|-0.125|4|$5 c|0||",
		`{"id":"a","tags":["x"]}` + "\n\n" + `{"seats":2,"id":"b"}`: `id|tags|seats a|["x"]| b||2`,
		inputtest.Gzip("id\tplan\na\tpro\n"):                        "id|plan a|pro",
	} {
		assert.Equal(t, want, read(t, content, textProperty, lookupfile.Options{}))
	}
	assert.Equal(t, "Team ID|plan a|专业", read(t, "plan,Team ID\n\xd7\xa8\xd2\xb5,a\n", textProperty,
		lookupfile.Options{Key: "team_id", Encoding: "gbk"}))
	user, _ := query.EventFields.Find("user")
	assert.Equal(t, "id|plan 501|pro", read(t, "id,plan\n501.0,pro\n", user, lookupfile.Options{}))
}

func TestFaultsNameTheirCause(t *testing.T) {
	for content, want := range map[string]string{
		"":                                 "a key and at least one more column",
		"id\na\n":                          "a key and at least one more column",
		"id,plan\n":                        "a header and no rows",
		"id,plan,plan\na,1,2\n":            `two columns are called "plan"`,
		"id,plan\na,pro\n\nb,x\na,free\n":  `line 5: the key "a" is repeated from line 2`,
		"id,plan\n1,pro\n1.0,free\n":       `line 3: the key "1.0" is repeated from line 2`,
		"id,plan\na,pro\n,free\n":          "line 3 has no key",
		"id,plan\n1.23457E+18,pro\n":       "line 2: a spreadsheet has rounded the key",
		"id,plan\na,x\nb,x\nc,x\nd,x,y\n":  "line 5: the row has more cells",
		"id,plan,note\na,pro\nb,free\n":    "line 1 has more cells than the rows below it",
		"id,cost\na,5\nb,\"1,234\"\n":      `line 3, "1,234" under cost: the number's mark`,
		"id,since\na,03/04/2025\n":         `line 2, "03/04/2025" under since: day and month`,
		"id,plan\na,\xd7\xff\n":            "not UTF-8",
		"id,plan\na," + long + "\n":        "line 2: the cell under plan is longer than 10000 bytes",
		`{"id":"a","n":1}` + "\n{\"id\"\n": "line 2: ",
	} {
		assert.Contains(t, read(t, content, numberProperty, lookupfile.Options{}), want)
	}
	assert.Equal(t, `there is no column "team"; the file has id, plan`,
		read(t, "id,plan\na,pro\n", textProperty, lookupfile.Options{Key: "team"}))
}

var long = strings.Repeat("x", lookupfile.MaxCellBytes+1)

func TestAWorkbookKeepsItsDatesAndBooleans(t *testing.T) {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Customers"}, "A3": {"id", "seats", "since", "paying", "note"},
		"A4": {501, 45000, time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC), true},
		"A5": {502, 1234.5678, time.Date(2025, 3, 5, 10, 30, 0, 0, time.UTC), false},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	rounded, err := book.NewStyle(&excelize.Style{NumFmt: 3})
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", "B4", "B5", rounded))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	assert.Equal(t, "id|seats|since|paying|note 501|45000|2025-03-04|true| 502|1234.5678|2025-03-05 10:30:00|false|",
		read(t, content.String(), textProperty, lookupfile.Options{}))
}

func TestParquet(t *testing.T) {
	type row struct {
		ID     int64    `parquet:"id"`
		Plan   *string  `parquet:"plan,optional"`
		Margin float64  `parquet:"margin"`
		Tags   []string `parquet:"tags,list"`
	}
	content := inputtest.Parquet(t, []row{{9007199254740993, nil, 0.125, []string{"a", "b"}}, {2, new("pro"), 3, []string{"c"}}})
	assert.Equal(t, `id|plan|margin|tags 9007199254740993||0.125|["a","b"] 2|pro|3|["c"]`,
		read(t, content, textProperty, lookupfile.Options{}))
}
