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

	"github.com/klauspost/compress/zstd"

	"footfall/store"
	"footfall/store/privacy"
	"footfall/store/schema"
)

// These say what is wrong with a file.
var (
	ErrForeign = errors.New("it is not a Footfall backup")
	ErrDamaged = errors.New("the backup is cut short or damaged")
)

// archive is a backup that is being read.
type archive struct {
	Manifest
	content io.Reader
	entries *tar.Reader
	// waiting names the entry whose header has been read, but not its content.
	waiting string
}

func read(name string, work func(*archive) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := zstd.NewReader(file)
	if err != nil {
		return err
	}
	defer content.Close()
	a := &archive{content: content, entries: tar.NewReader(content)}
	if err = a.readManifest(); err == nil {
		err = work(a)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (a *archive) readManifest() error {
	header, err := a.entries.Next()
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zstd.ErrCRCMismatch):
		return ErrDamaged
	case err != nil || header.Name != manifestName:
		return ErrForeign
	case json.NewDecoder(a.entries).Decode(&a.Manifest) != nil:
		return ErrDamaged
	case a.Format != format:
		return fmt.Errorf("it has format %d, which this program does not know: upgrade Footfall", a.Format)
	case len(a.Databases) == 0 || a.Databases[0].Project != "":
		return ErrDamaged
	}
	return nil
}

// next returns the next block in a folder, or io.EOF.
func (a *archive) next(folder string) ([]byte, error) {
	if a.waiting == "" {
		header, err := a.entries.Next()
		if err != nil {
			return nil, err
		}
		a.waiting = header.Name
	}
	if path.Dir(a.waiting) != folder {
		return nil, io.EOF
	}
	a.waiting = ""
	return io.ReadAll(a.entries)
}

// Verify reads a backup to its end, where its checksum is.
func Verify(name string) (manifest Manifest, err error) {
	err = read(name, func(a *archive) error {
		manifest = a.Manifest
		for _, image := range a.Databases {
			if err := image.Check(); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, a.content); err != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return nil
	})
	return manifest, err
}

// Restore fills new databases from a backup, and switches to them when all are complete. An installation
// that is not empty is store.ErrNotEmpty, unless replace allows dropping all that it holds.
func Restore(ctx context.Context, s *store.Store, name string, replace bool) (Manifest, error) {
	manifest, err := Verify(name)
	if err == nil && !replace {
		err = s.CheckEmpty(ctx)
	}
	if err != nil {
		return manifest, err
	}
	err = s.WithScratch(ctx, func(scratch *store.Scratch) error {
		return read(name, func(a *archive) error { return a.restore(ctx, scratch, replace) })
	})
	for _, project := range manifest.Projects() {
		if err == nil {
			err = finish(ctx, s, project)
		}
	}
	return manifest, err
}

// finish upgrades what an earlier version wrote, and erases whom the installation had erased.
func finish(ctx context.Context, s *store.Store, name string) error {
	project, err := s.Project(ctx, name)
	if err != nil || !project.Privacy.Pending {
		return err
	}
	return privacy.Derivation.RunLocked(ctx, project)
}

func (a *archive) restore(ctx context.Context, scratch *store.Scratch, replace bool) error {
	for i := range a.Databases {
		image := &a.Databases[i]
		if err := scratch.Restore(ctx, image, func() error { return a.fill(ctx, *image) }); err != nil {
			return err
		}
	}
	if a.waiting != "" {
		return fmt.Errorf("%w: %s is out of place", ErrDamaged, a.waiting)
	}
	return scratch.Install(ctx, a.Databases, a.Created, replace)
}

func (a *archive) fill(ctx context.Context, image store.Image) error {
	for _, table := range image.Tables {
		from := folder(image, table)
		err := image.DB.Import(ctx, table.Name, func() ([]byte, error) { return a.next(from) })
		if err == nil && table.Name == schema.LayoutTable {
			err = store.AddRecordedColumns(ctx, image.DB)
		}
		if err != nil {
			return fmt.Errorf("restoring %s: %w", from, err)
		}
	}
	return nil
}
