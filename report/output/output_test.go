package output_test

import (
	"bytes"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"footfall/report"
	"footfall/report/output"
)

// written gives two pages, of which the first has text that a spreadsheet or a terminal might obey.
func written(t *testing.T, format string) *bytes.Buffer {
	t.Helper()
	columns := []report.Column{{Name: "city", Type: report.Text}, {Name: "amount", Type: report.Money}}
	var out bytes.Buffer
	require.NoError(t, output.Formats[format].Write(&out, func(yield func(*report.Table, error) bool) {
		_ = yield(&report.Table{Columns: columns, Rows: [][]any{{"=1+1\n", decimal.New(-125, -1)}}, Meta: report.Meta{Truncated: true}}, nil) &&
			yield(&report.Table{Columns: columns, Rows: [][]any{{"北京;=2", nil}}}, nil)
	}))
	return &out
}

func TestTextStaysText(t *testing.T) {
	require.Equal(t, "city,amount\n\"'=1+1\n\",-12.50\n北京;'=2,\n", written(t, "csv").String())
	require.Contains(t, written(t, "table").String(), `"=1+1\n"  -12.50`)

	book, err := excelize.OpenReader(written(t, "xlsx"))
	require.NoError(t, err)
	rows, err := book.GetRows("Sheet1")
	require.NoError(t, err)
	require.Equal(t, [][]string{{"city", "amount"}, {"=1+1\n", "-12.50"}, {"北京;=2"}}, rows)
	formula, err := book.GetCellFormula("Sheet1", "A2")
	require.NoError(t, err)
	require.Empty(t, formula)
}

func TestPagesJoinIntoOneDocument(t *testing.T) {
	document := written(t, "json").String()
	require.Contains(t, document, `"rows":[{"city":"=1+1\n","amount":-12.50},{"city":"北京;=2","amount":null}]`)
	require.Contains(t, document, `"truncated":false`)
}
