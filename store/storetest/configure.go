package storetest

import (
	"fmt"
	"os"
	"path/filepath"

	"footfall/store/clickhouse"
)

// idleSettings lets unused tables rest sooner. Each asks for work about once a second, and a package's tests
// leave thousands behind. A write still wakes its table at once.
var idleSettings = setting("background_processing_pool_task_sleep_seconds_when_no_work_multiplier", 2) +
	setting("background_streaming_processing_pool_task_sleep_seconds_when_no_work_multiplier", 100)

func setting(name string, value int) string { return fmt.Sprintf("<%s>%d</%[1]s>", name, value) }

// configure adds a file of server settings, which the engine of a data folder reads when it starts.
func configure(data, name, settings string) error {
	dir := filepath.Join(clickhouse.EngineDir(data), "config.d")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), []byte("<clickhouse>"+settings+"</clickhouse>"), 0o600)
}
