package config_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"footfall/config"
)

func load(t *testing.T, content []byte) (config.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "footfall.toml")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return config.Load(path)
}

func TestTheExampleLoadsAndTheEnvironmentBeatsIt(t *testing.T) {
	example, err := os.ReadFile("../configs/footfall.example.toml")
	require.NoError(t, err)
	t.Setenv("FOOTFALL_CLICKHOUSE_QUERY_TIMEOUT", "5s")
	settings, err := load(t, regexp.MustCompile(`(?m)^#(\S)`).ReplaceAll(example, []byte("$1")))
	require.NoError(t, err)
	require.Equal(t, 5*time.Second, settings.ClickHouse.QueryTimeout.Duration)
	require.Equal(t, config.Default().ClickHouse.QueryMemory, settings.ClickHouse.QueryMemory)
	require.Equal(t, map[string]string{"value": "total"}, settings.Sources[1].Map)
}

func TestMistakesNameTheirLineAndNoSecret(t *testing.T) {
	_, err := load(t, []byte("[clickhouse]\nurl = \"clickhouse://a:secret@b\"\nmemory = 1\n"))
	require.ErrorContains(t, err, `line 3: unknown setting clickhouse.memory`)
	require.NotContains(t, err.Error(), "secret")
}
