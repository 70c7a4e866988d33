package server_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/etl"
	"footfall/server/servertest"
)

func TestEveryRejectedLineAndLoadIsReachable(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t)
	text := "user,time,event\na,2025-03-01,buy\nb,2025-03-01,\n"
	for i := range 150 {
		text += fmt.Sprintf("=<b>%d,never,buy\n", i)
	}
	path := filepath.Join(t.TempDir(), "e.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	_, err := etl.Load(t.Context(), s.Project, []string{path}, etl.Options{})
	require.NoError(t, err)

	const unreadable = "?reason=the+time+is+unreadable"
	assert.Contains(t, s.Get("/p/{project}/data"), "See all 150 lines")
	assert.Contains(t, s.Get("/p/{project}/data/rejects?load=1"), "Lines 1 to 100 of 151")
	last := s.Get("/p/{project}/data/rejects" + unreadable + "&offset=100")
	assert.Contains(t, last, "Lines 101 to 150 of 150")
	assert.Contains(t, last, "=&lt;b&gt;149,never,buy")
	assert.Contains(t, s.Get("/p/{project}/data/rejects?load=2"), "No line is rejected.")

	rows, err := csv.NewReader(strings.NewReader(s.Get("/p/{project}/data/rejects.csv" + unreadable))).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 151)
	assert.Equal(t, []string{path, "153", "the time is unreadable", `time: "never"`, "'=<b>149,never,buy"}, rows[150])

	require.NoError(t, s.Project.DB.Exec(t.Context(),
		"INSERT INTO spans (source, load, name) SELECT number, number, concat('file-', number) FROM numbers(2, 100)"))
	assert.Contains(t, s.Get("/p/{project}/data/loads"), `/data/loads?before=2"`)
	oldest := s.Get("/p/{project}/data/loads?before=2")
	assert.Contains(t, oldest, "e.csv")
	assert.NotContains(t, oldest, "file-")
}
