package doctor_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"footfall/config"
	"footfall/doctor"
	"footfall/store/engine"
	"footfall/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func visit(data string) *doctor.Visit {
	settings := config.Default()
	settings.Data, settings.Listen = data, "127.0.0.1:0"
	return &doctor.Visit{Settings: settings}
}

func examine(t *testing.T, v doctor.Visit) (string, error) {
	var out strings.Builder
	v.Out = &out
	err := v.Run(t.Context(), nil)
	return strings.Join(strings.Fields(out.String()), " "), err
}

func TestANewInstallationIsSoundAndIsNotMade(t *testing.T) {
	data := filepath.Join(t.TempDir(), "new")
	findings, err := examine(t, *visit(data))
	require.NoError(t, err, findings)
	assert.Contains(t, findings, "ok rights")
	assert.NoDirExists(t, data)
}

func TestEveryFaultIsNamedAndNoPassword(t *testing.T) {
	data := t.TempDir()
	t.Setenv(engine.LibraryVariable, filepath.Join(data, "libchdb.so"))
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	v := visit(data)
	v.Settings.Listen, v.Settings.PublicURL, v.Settings.GeoIP = other.Listener.Addr().String(), "example.com", filepath.Join(data, "places.mmdb")
	require.NoError(t, os.WriteFile(v.Settings.GeoIP, []byte("text"), 0o600))
	v.Settings.Sources = []config.Source{{Path: data}, {Path: filepath.Join(data, "*.log")}}
	v.Settings.Shops = []config.Shop{{Source: "mysql:reader:hunter2"}}
	findings, err := examine(t, *v)
	require.EqualError(t, err, "found 6 faults", findings)
	for _, finding := range []string{"FAULT engine", "FAULT listen", "FAULT public_url", "FAULT geoip", "ok source", "FAULT source", "FAULT shop"} {
		assert.Contains(t, findings, finding)
	}
	assert.NotContains(t, findings, "hunter2")
}

func TestAnInterruptedWriteIsFoundAndRepaired(t *testing.T) {
	project := storetest.Project(t, "UTC")
	require.NoError(t, project.DB.Exec(t.Context(), "INSERT INTO journal (number, closed, days, condition) VALUES (1, false, ['2025-06-01'], 'batch = 1')"))
	v := visit(project.Store.Config.Data)
	findings, err := examine(t, *v)
	require.EqualError(t, err, "found 1 fault", findings)
	assert.Contains(t, findings, "a write was interrupted")

	v.Repair = true
	findings, err = examine(t, *v)
	require.NoError(t, err, findings)
	assert.Contains(t, findings, "schema current, 0 events")
}
