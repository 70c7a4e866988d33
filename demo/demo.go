// Package demo invents 90 days of a shop's app and order tables, and loads them as a user would.
package demo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"footfall/etl"
	"footfall/etl/format"
	"footfall/etl/shop"
	"footfall/store"
	"footfall/store/catalog"
)

// Project is the name of the demo's project.
const Project = "demo"

// progress lets an interrupted installation go on with the same files, whose lines then load only once.
type progress struct {
	Until time.Time `json:"until"`
	Done  bool      `json:"done"`
}

// Install makes the demo's public project, with a history that ends at now. Once made, it is left alone.
func Install(ctx context.Context, s *store.Store, timezone string, now time.Time, notify func(string)) error {
	records, key := catalog.RecordsOf[progress](s.Catalog, "demo"), Project+"/progress"
	return records.Locked(ctx, func() error {
		state, err := records.Get(ctx, key)
		if errors.Is(err, catalog.ErrNotFound) {
			if _, err := s.Project(ctx, Project); err == nil {
				return fmt.Errorf("a project of yours is called %s already: run the demo with another --data folder",
					Project)
			}
			state = progress{Until: now}
			err = records.Put(ctx, key, state)
		}
		if err != nil {
			return err
		}
		if state.Done {
			return markFictional(ctx, s)
		}
		notify(fmt.Sprintf("Generating and loading %d days of a fictional shop.", Days))
		if err := fill(ctx, s, timezone, state.Until); err != nil {
			return err
		}
		state.Done = true
		return cmp.Or(markFictional(ctx, s), records.Put(ctx, key, state))
	})
}

// markFictional lets visitors see the demo's people, also in a demo that an earlier version made.
func markFictional(ctx context.Context, s *store.Store) error {
	return s.UpdateProject(ctx, Project, func(info *store.ProjectInfo) error {
		info.Fictional = true
		return nil
	})
}

func fill(ctx context.Context, s *store.Store, timezone string, until time.Time) error {
	project, err := s.CreateProject(ctx, store.ProjectInfo{
		Name: Project, Timezone: timezone, WeekStart: time.Monday, Public: true,
	})
	if errors.Is(err, catalog.ErrExists) {
		project, err = s.Project(ctx, Project)
	}
	if err != nil {
		return err
	}
	paths, err := generate(filepath.Join(s.Config.Data, "demo"), until.In(project.Location))
	if err != nil {
		return err
	}
	if _, err := shop.Load(ctx, project, paths.shop, shop.Options{}); err != nil {
		return err
	}
	asKnown := etl.Options{Format: format.Options{KnownUsers: true}}
	if _, err := etl.Load(ctx, project, []string{paths.knownUsers}, asKnown); err != nil {
		return err
	}
	if _, err := etl.Load(ctx, project, []string{paths.log}, etl.Options{}); err != nil {
		return err
	}
	return furnish(ctx, project, until)
}
