// Package shoptest makes shops for tests and benchmarks.
package shoptest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"footfall/etl/shop"
	"footfall/store"
)

// Files maps paths within a folder to their content.
type Files map[string]string

// Folder writes files into a new folder.
func Folder(t testing.TB, files Files) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

// Load loads a source that must be sound.
func Load(t testing.TB, project *store.Project, source string) shop.Summary {
	t.Helper()
	summary, err := shop.Load(t.Context(), project, source, shop.Options{})
	require.NoError(t, err)
	require.Empty(t, summary.Rejections)
	return summary
}
