package store

import (
	"context"
	"fmt"
	"slices"

	"footfall/store/clickhouse"
	"footfall/store/schema"
)

// Image describes a database in a backup.
type Image struct {
	// Project is empty for the catalogue.
	Project string `json:"project"`
	// Schema is the number of the last migration.
	Schema uint               `json:"schema"`
	Tables []clickhouse.Table `json:"tables"`

	DB *clickhouse.Database `json:"-"`
}

// Snapshot makes copies of the catalogue and of each project that no longer change, the catalogue first.
// They share the originals' files, so writers wait only for a moment.
func (sc *Scratch) Snapshot(ctx context.Context) ([]Image, error) {
	first, err := sc.clone(ctx, sc.store.Catalog, "")
	if err != nil {
		return nil, err
	}
	entries := projectsIn(first.DB)
	projects, err := entries.List(ctx, "")
	if err != nil {
		return nil, err
	}
	images := []Image{first}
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

func (sc *Scratch) clone(ctx context.Context, db *clickhouse.Database, project string) (image Image, err error) {
	image.Project = project
	if image.DB, err = sc.newDatabase(ctx); err != nil {
		return image, err
	}
	if image.Tables, err = db.CloneInto(ctx, image.DB); err != nil {
		return image, err
	}
	// The layout comes first, because a restore must add its columns before their rows arrive.
	isLayout := func(t clickhouse.Table) bool { return t.Name == schema.LayoutTable }
	if i := slices.IndexFunc(image.Tables, isLayout); i > 0 {
		image.Tables[0], image.Tables[i] = image.Tables[i], image.Tables[0]
	}
	image.Schema, err = db.Version(ctx)
	return image, err
}
