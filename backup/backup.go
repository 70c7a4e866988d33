// Package backup writes an installation into one file, and restores it from there.
//
// The file is a tar archive compressed with zstd. A manifest comes first, and then the rows of each
// table in blocks of ClickHouse's Native format. All passes through the client, so it works alike with
// the embedded engine and with a server whose disk is out of reach.
package backup

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/klauspost/compress/zstd"

	"footfall/store"
	"footfall/store/clickhouse"
)

const (
	manifestName = "footfall-backup.json"
	format       = 1
)

// Manifest says what a backup holds.
type Manifest struct {
	Format  int       `json:"format"`
	Created time.Time `json:"created"`
	// Databases begins with the catalogue.
	Databases []store.Image `json:"databases"`
}

// Projects names the projects in the backup.
func (m Manifest) Projects() (names []string) {
	for _, image := range m.Databases[1:] {
		names = append(names, image.Project)
	}
	return names
}

func folder(image store.Image, table clickhouse.Table) string {
	if image.Project == "" {
		return path.Join("catalog", table.Name)
	}
	return path.Join("projects", image.Project, table.Name)
}

// Write saves the installation in a file that only its owner can read. The file gets its name when it
// is complete, and then takes the place of an earlier backup, but of nothing else.
func Write(ctx context.Context, s *store.Store, name string) (Manifest, error) {
	manifest := Manifest{Format: format, Created: time.Now().UTC().Truncate(time.Second)}
	if err := checkReplaceable(name); err != nil {
		return manifest, err
	}
	file, err := os.CreateTemp(filepath.Dir(name), "."+filepath.Base(name)+".partial-")
	if err != nil {
		return manifest, fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	err = s.WithScratch(ctx, func(scratch *store.Scratch) (err error) {
		if manifest.Databases, err = scratch.Snapshot(ctx); err != nil {
			return err
		}
		return writeArchive(ctx, file, manifest)
	})
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return manifest, err
	}
	if err := os.Rename(file.Name(), name); err != nil {
		return manifest, err
	}
	dir, err := os.Open(filepath.Dir(name))
	if err != nil {
		return manifest, err
	}
	return manifest, errors.Join(dir.Sync(), dir.Close())
}

func checkReplaceable(name string) error {
	info, err := os.Stat(name)
	if errors.Is(err, os.ErrNotExist) || err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		return nil
	}
	if err != nil || !info.Mode().IsRegular() || read(name, func(*archive) error { return nil }) != nil {
		return errors.Join(err, fmt.Errorf("%s exists and is not a Footfall backup: choose another name", name))
	}
	return nil
}

func writeArchive(ctx context.Context, file io.Writer, manifest Manifest) error {
	compressed, err := zstd.NewWriter(file)
	if err != nil {
		return err
	}
	entries := tar.NewWriter(compressed)
	add := func(name string, content []byte) error {
		err := entries.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600,
			ModTime: manifest.Created})
		if err == nil {
			_, err = entries.Write(content)
		}
		return err
	}
	return errors.Join(writeEntries(ctx, manifest, add), entries.Close(), compressed.Close())
}

func writeEntries(ctx context.Context, manifest Manifest, add func(name string, content []byte) error) error {
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := add(manifestName, text); err != nil {
		return err
	}
	for _, image := range manifest.Databases {
		for _, table := range image.Tables {
			blocks := 0
			table.Exported = notSuperseded(table.Name)
			err := image.DB.Export(ctx, table, func(block []byte) error {
				blocks++
				return add(fmt.Sprintf("%s/%06d.native", folder(image, table), blocks), block)
			})
			if err != nil {
				return fmt.Errorf("saving %s: %w", folder(image, table), err)
			}
		}
	}
	return nil
}
