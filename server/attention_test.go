package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/server/servertest"
	"footfall/store/catalog"
	"footfall/store/storetest"
)

func TestAmongManyBusyProjectsOneThatIsReadIsUpToDate(t *testing.T) {
	t.Parallel()
	installation := storetest.Open(t, storetest.Shared(t).Config.Data)
	s := servertest.StartOn(t, installation)
	s.Project = storetest.Project(t, "UTC")
	key := newKey(t, s.Project, catalog.WriteScope)
	installation.Attention.NoteWritten(4)
	assert.Zero(t, installation.Attention.Delay(s.Project.Name))
	installation.Attention.NoteWritten(40)
	assert.Equal(t, time.Minute, installation.Attention.Delay(s.Project.Name))

	for n := range 3 {
		line := fmt.Sprintf(`{"time":"2025-06-13T09:00:00Z","user":"u%d","event":"page_view"}`, n)
		sent := s.Do(http.MethodPost, "/api/v1/projects/{project}/events", line, "Authorization", "Bearer "+key)
		require.Equal(t, http.StatusOK, sent.Status)
	}
	s.Visitor().Do(http.MethodGet, reportsAPI+"trends", "")
	assert.Equal(t, time.Minute, installation.Attention.Delay(s.Project.Name), "neither a sender nor a stranger is a reader")

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if strings.Contains(s.Get(reportsAPI+"rows.csv?from=2025-06-13&to=2025-06-13"), ",u2,") {
			break
		}
		require.True(t, time.Now().Before(deadline), "the last event is still missing")
	}
	assert.Zero(t, installation.Attention.Delay(s.Project.Name))
	assert.Equal(t, time.Minute, installation.Attention.Delay("other"))
}
