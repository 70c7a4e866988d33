package sheet_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"footfall/etl/input"
	"footfall/etl/sheet"
	"footfall/etl/value"
)

func save(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func workbook(t *testing.T) []byte {
	book := excelize.NewFile()
	_, err := book.NewSheet("Orders")
	require.NoError(t, err)
	for cell, row := range map[string][]any{"A1": {"March"}, "A3": {"City", "Created At"}, "A4": {"Köln", time.Date(2025, 3, 1, 10, 20, 30, 0, time.UTC)}} {
		require.NoError(t, book.SetSheetRow("Orders", cell, &row))
	}
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	return saved.Bytes()
}

func TestEveryWayOfSavingGivesTheSameRows(t *testing.T) {
	const clean = "city,created_at\nKöln,2025-03-01 10:20:30\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(clean))
	require.NoError(t, err)
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for name, file := range map[string]struct {
		content []byte
		options input.Options
	}{
		"clean":    {content: []byte(clean)},
		"titled":   {content: []byte("\ufeffsep=;\r\nOrders, March\r\n\r\nCITY;Created At\r\n;\r\n\" Köln\";2025-03-01 10:20:30")},
		"old Mac":  {content: []byte("city\tcreated at\rKöln\t2025-03-01 10:20:30\r")},
		"latin":    {bytes.ReplaceAll([]byte(clean), []byte("ö"), []byte{0xf6}), input.Options{Encoding: "windows-1252"}},
		"packed":   {content: packer.EncodeAll(wide, nil)},
		"workbook": {workbook(t), input.Options{Sheet: "orders"}},
	} {
		t.Run(name, func(t *testing.T) {
			table, err := sheet.Open(save(t, file.content), file.options, func(key string) bool { return slices.Contains([]string{"city", "createdat"}, key) })
			require.NoError(t, err)
			defer table.Close()
			var got []string
			require.NoError(t, table.Each(func(_ int, cells []string) error {
				at, err := (&value.Times{Location: time.UTC, Epoch: table.Epoch}).Parse(cells[table.Column("created_at")])
				got = append(got, cells[table.Column("city")], at.UTC().Format(time.RFC3339Nano))
				return err
			}))
			assert.Equal(t, []string{"Köln", "2025-03-01T10:20:30Z"}, got)
		})
	}
}

func TestUnpackingHasALimit(t *testing.T) {
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	file, err := input.Open(save(t, bytes.Repeat(packer.EncodeAll(bytes.Repeat([]byte("a"), 8<<20), nil), 200)), input.Options{})
	require.NoError(t, err)
	defer file.Close()
	reader, err := file.From(0)
	require.NoError(t, err)
	defer reader.Close()
	_, err = io.Copy(io.Discard, reader)
	assert.ErrorContains(t, err, "unpacks to over 1 GiB")
}
