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
	"footfall/store/mysqldb"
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
	for i, shop := range v.Settings.Shops {
		if !mysqldb.IsAddress(shop.Source) {
			v.check("shop", readable(shop.Source), shop.Source, pathRemedy)
			continue
		}
		db, err := mysqldb.Open(ctx, shop.Source)
		if err != nil {
			v.fault("shop", err.Error(), fmt.Sprintf("Check the address and the login of shop %d.", i+1))
			continue
		}
		v.ok("shop", db.Name)
		_ = db.Close()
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
