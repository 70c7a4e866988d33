package store

import (
	"context"
	"fmt"
)

// Image describes a database in a backup.
type Image struct {
	// Project is empty for the catalogue.
	Project string `json:"project"`
	// Schema is the number of the last migration.
	Schema uint    `json:"schema"`
	Tables []Table `json:"tables"`

	DB *Database `json:"-"`
}

// Snapshot makes copies of the catalogue and of each project that no longer change, the catalogue first.
// They share the originals' files, so writers wait only for a moment.
func (sc *Scratch) Snapshot(ctx context.Context) ([]Image, error) {
	catalog, err := sc.clone(ctx, sc.store.Catalog, "")
	if err != nil {
		return nil, err
	}
	entries := sc.store.projectsIn(catalog.DB)
	projects, err := entries.List(ctx, "")
	if err != nil {
		return nil, err
	}
	images := []Image{catalog}
	for _, info := range projects {
		project, err := sc.store.Project(ctx, info.Name)
		if err != nil {
			return nil, err
		}
		err = project.Freeze(ctx, func(ctx context.Context, w *Writer) error {
			image, err := sc.clone(ctx, w.DB, w.Name)
			if images = append(images, image); err != nil {
				return err
			}
			// The zone and the privacy rules must be those of this moment.
			return entries.Put(ctx, w.Name, w.current)
		})
		if err != nil {
			return nil, fmt.Errorf("project %s: %w", info.Name, err)
		}
	}
	return images, nil
}

// projectsIn returns the projects of a catalogue that is not in use.
func (s *Store) projectsIn(catalog *Database) Records[ProjectInfo] {
	return (&Store{Config: s.Config, Catalog: catalog}).projects()
}

func (sc *Scratch) clone(ctx context.Context, db *Database, project string) (image Image, err error) {
	image.Project = project
	if image.DB, err = sc.newDatabase(ctx); err != nil {
		return image, err
	}
	if db.shards != nil {
		if err := sc.store.spread(ctx, image.DB); err != nil {
			return image, err
		}
	}
	if image.Tables, err = db.Tables(ctx); err != nil {
		return image, err
	}
	for _, t := range image.Tables {
		if err := image.DB.cloneTable(ctx, db, t.Name); err != nil {
			return image, err
		}
	}
	var schema int64
	err = db.Scan(ctx, "SELECT version FROM schema_migrations ORDER BY sequence DESC LIMIT 1", nil, &schema)
	image.Schema = uint(schema)
	return image, err
}
