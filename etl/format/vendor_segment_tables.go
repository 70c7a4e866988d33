package format

import (
	"path/filepath"
	"strings"
	"sync"
)

// findEventTables lets a warehouse's table tracks, which has no properties, leave each event to the table that has
// its name, if that lies beside it.
func findEventTables(plan *Plan) error {
	folder, name := filepath.Split(plan.surroundings.Path)
	if !strings.Contains(name, "tracks") {
		return nil
	}
	var known sync.Map
	plan.hasOwnTable = func(event string) bool {
		if found, asked := known.Load(event); asked {
			return found.(bool)
		}
		own, found := strings.Replace(name, "tracks", event, 1), false
		if event != "" && own != name && filepath.Base(own) == own {
			if file, _ := openIfThere(folder + own); file != nil {
				found, _ = true, file.Close()
			}
		}
		known.Store(strings.Clone(event), found)
		return found
	}
	return nil
}
