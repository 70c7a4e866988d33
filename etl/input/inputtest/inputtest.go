// Package inputtest packs files for tests.
package inputtest

import (
	"archive/zip"
	"compress/gzip"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
)

// Gzip compresses a file.
func Gzip(content string) string {
	var packed strings.Builder
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, content) // a builder takes everything
	_ = writer.Close()
	return packed.String()
}

// Zip packs files under their names.
func Zip(t testing.TB, files map[string]string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		member, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(member, files[name])
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return packed.String()
}

// Parquet writes structs as rows.
func Parquet[T any](t testing.TB, rows []T, options ...parquet.WriterOption) string {
	t.Helper()
	var file strings.Builder
	require.NoError(t, parquet.Write(&file, rows, options...))
	return file.String()
}
