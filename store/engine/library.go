package engine

import (
	"fmt"
	"os"
	"path/filepath"
)

// Library finds the engine's library: where the environment says, or else beside the program's real file.
func Library() (string, error) {
	library := os.Getenv(LibraryVariable)
	if library == "" {
		self, err := os.Executable()
		if err == nil {
			self, err = filepath.EvalSymlinks(self)
		}
		if err != nil {
			return "", err
		}
		library = filepath.Join(filepath.Dir(self), "libchdb.so")
	}
	if _, err := os.Stat(library); err != nil {
		return "", fmt.Errorf("the embedded ClickHouse is not at %s: run make setup, or keep a release's libchdb.so beside the program", library)
	}
	return filepath.Abs(library)
}
