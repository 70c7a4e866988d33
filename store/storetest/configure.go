package storetest

import (
	"fmt"
	"os"
	"path/filepath"

	"footfall/store/clickhouse"
)

func setting(name string, value int) string { return fmt.Sprintf("<%s>%d</%[1]s>", name, value) }

// configure adds a file of server settings, which the engine of a data folder reads when it starts.
func configure(data, name, settings string) error {
	dir := filepath.Join(clickhouse.EngineDir(data), "config.d")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), []byte("<clickhouse>"+settings+"</clickhouse>"), 0o600)
}
