package export_test

import (
	"errors"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/calendar"
	"footfall/report"
	"footfall/report/export"
	"footfall/report/output"
)

var errHalfway = errors.New("the second page failed")

// pages is a report of the days up to 2025-03-07, with one row, after which it may fail.
func pages(days calendar.Day, name string, failure error) output.Pages {
	return func(yield func(*report.Table, error) bool) {
		to, _ := calendar.ParseDay("2025-03-07")
		table := &report.Table{
			Meta: report.Meta{From: to - days + 1, To: to},
			Columns: []report.Column{
				{Name: "prop.a`b", Type: report.Text}, {Name: "order", Type: report.Money}, {Name: "rate", Type: report.Rate}, {Name: "at", Type: report.Time},
			},
			Rows: [][]any{{name, decimal.RequireFromString("-10.10"), nil, time.Date(2025, 3, 7, 8, 0, 0, 0, time.FixedZone("", 8*3600))}},
		}
		if yield(table, nil) && failure != nil {
			yield(nil, failure)
		}
	}
}

func TestAFileIsReplacedWholeOrNotAtAll(t *testing.T) {
	target := export.Target{To: filepath.Join(t.TempDir(), "out.csv")}
	_, err := export.Write(t.Context(), target, pages(7, "=1+1", nil))
	require.NoError(t, err)
	_, err = export.Write(t.Context(), target, pages(7, "lost", errHalfway))
	require.ErrorIs(t, err, errHalfway)
	content, err := os.ReadFile(target.To)
	require.NoError(t, err)
	assert.Equal(t, "dt,recent_days,prop.a`b,order,rate,at\n2025-03-07,7,'=1+1,-10.10,,2025-03-07T08:00:00+08:00\n", string(content))
}

func TestParquetKeepsOrderAndTypes(t *testing.T) {
	target := export.Target{To: filepath.Join(t.TempDir(), "out.parquet")}
	_, err := export.Write(t.Context(), target, pages(7, "北京", nil))
	require.NoError(t, err)
	file, err := os.Open(target.To)
	require.NoError(t, err)
	defer file.Close()
	reader, rows := parquet.NewReader(file), make([]parquet.Row, 2)
	count, err := reader.ReadRows(rows)
	require.ErrorIs(t, err, io.EOF)
	require.Equal(t, 1, count)
	assert.Equal(t, [][]string{{"dt"}, {"recent_days"}, {"prop.a`b"}, {"order"}, {"rate"}, {"at"}}, reader.Schema().Columns())
	row, units := rows[0], new(big.Int).SetBytes(rows[0][3].ByteArray())
	assert.Equal(t, []any{int32(20154), int64(7), "北京", int64(-10_100_000), true, int64(1741305600000)},
		[]any{row[0].Int32(), row[1].Int64(), row[2].String(), units.Sub(units, new(big.Int).Lsh(big.NewInt(1), 128)).Int64(), row[4].IsNull(), row[5].Int64()})
}
