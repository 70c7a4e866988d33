package backup_test

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/store/storetest/sample"
)

func TestEventsOfFormat1AreKnownByTheirContent(t *testing.T) {
	project := restored(t, empty(t), format1Backup, false)
	packed, err := os.Open(format1Log)
	require.NoError(t, err)
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	require.NoError(t, err)
	text, err := io.ReadAll(reader)
	require.NoError(t, err)
	lines := slices.Collect(strings.Lines(string(text)))
	slices.Reverse(lines)
	path := filepath.Join(t.TempDir(), "reversed.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))

	const contents = "SELECT count(), sum(cityHash64(user, time, event, mapSort(props))) FROM events"
	want := sample.Text(t, project, contents)
	loaded, err := etl.Load(t.Context(), project, []string{path}, etl.Options{})
	require.NoError(t, err)
	assert.Equal(t, []int64{0, 440}, []int64{loaded.Events, loaded.Shared + loaded.Repeats})
	undone, err := etl.Unload(t.Context(), project, 1)
	require.NoError(t, err)
	assert.Equal(t, etl.Undone{Removed: 440, Restored: 440}, undone)
	assert.Equal(t, want, sample.Text(t, project, contents))
}
