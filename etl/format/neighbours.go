package format

import (
	"os"
	"path/filepath"

	"footfall/etl/input"
)

// openIfThere follows a path into a zip too, and returns no file if there is none.
func openIfThere(path string) (*input.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return input.Open(path, input.Options{})
	}
	for archive := filepath.Dir(path); archive != filepath.Dir(archive); archive = filepath.Dir(archive) {
		for _, member := range input.Members(archive) {
			if member.In(archive) == path {
				return member.Open(archive, input.Options{})
			}
		}
	}
	return nil, nil
}
