package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"footfall/etl/enrich"
	"footfall/etl/shop"
	"footfall/store/dbaddress"
)

const pathRemedy = "Correct the path, or let this user read it. Debian's web server logs need the group adm."

func (v *Visit) checkInputs(ctx context.Context) {
	if path := v.Settings.GeoIP; path != "" {
		_, err := enrich.OpenPlaces(path)
		v.check("geoip", err, path, "Give an unpacked .mmdb file, or remove the setting.")
	}
	for _, source := range v.Settings.Sources {
		v.check("source", readable(source.Path), source.Path, pathRemedy)
	}
	for i, configured := range v.Settings.Shops {
		if _, err := shop.ReadMapping(configured.Mapping); err != nil {
			v.fault("shop", err.Error(), fmt.Sprintf("Correct the mapping of shop %d.", i+1))
		}
		if !dbaddress.Is(configured.Source) {
			v.check("shop", readable(configured.Source), configured.Source, pathRemedy)
			continue
		}
		name, err := shop.CheckDatabase(ctx, configured.Source)
		v.check("shop", err, name, fmt.Sprintf("Check the address and the login of shop %d.", i+1))
	}
}

// readable checks a file, everything below a folder, or all that a pattern matches.
func readable(pattern string) error {
	paths := []string{pattern}
	if nearestExisting(pattern) != pattern {
		if paths, _ = filepath.Glob(pattern); len(paths) == 0 {
			return fmt.Errorf("there is nothing at %q", pattern)
		}
	}
	var problems error
	for _, root := range paths {
		problems = errors.Join(problems, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case path == root || !strings.HasPrefix(entry.Name(), "."):
				if err := unix.Access(path, unix.R_OK); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
			case entry.IsDir(): // loads pass over what is hidden
				return filepath.SkipDir
			}
			return nil
		}))
	}
	return problems
}
