// Package demo invents 90 days of a shop and of a business product, and loads them as a user would.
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

// Project is the name of the demo's first project, a shop.
const Project = "demo"

// progress lets an interrupted installation go on with the same files, whose lines then load only once.
type progress struct {
	Until time.Time `json:"until"`
	Done  bool      `json:"done"`
}

// fiction is one of the demo's projects.
type fiction struct {
	name, subject string
	// fill writes its files into a folder and loads them. It is safe to repeat.
	fill func(ctx context.Context, project *store.Project, folder string, until time.Time) error
}

var fictions = []fiction{{Project, "shop", fillShop}, {BusinessProject, "business product", fillBusiness}}

// Install makes the demo's public projects, with histories that end at now. Once made, each is left alone.
func Install(ctx context.Context, s *store.Store, timezone string, now time.Time, notify func(string)) error {
	for _, f := range fictions {
		if err := f.install(ctx, s, timezone, now, notify); err != nil {
			return err
		}
	}
	return nil
}

func (f fiction) install(ctx context.Context, s *store.Store, zone string, now time.Time, notify func(string)) error {
	records, key := catalog.RecordsOf[progress](s.Catalog, "demo"), f.name+"/progress"
	return records.Locked(ctx, func() error {
		state, err := records.Get(ctx, key)
		if errors.Is(err, catalog.ErrNotFound) {
			if _, err := s.Project(ctx, f.name); err == nil {
				return fmt.Errorf("a project of yours is called %s already: run the demo with another --data folder",
					f.name)
			}
			state = progress{Until: now}
			err = records.Put(ctx, key, state)
		}
		if err != nil {
			return err
		}
		if state.Done {
			return f.markFictional(ctx, s)
		}
		notify(fmt.Sprintf("Generating and loading %d days of a fictional %s.", Days, f.subject))
		if err := f.create(ctx, s, zone, state.Until); err != nil {
			return err
		}
		state.Done = true
		return cmp.Or(f.markFictional(ctx, s), records.Put(ctx, key, state))
	})
}

// markFictional lets visitors see the demo's people, also in a demo that an earlier version made.
func (f fiction) markFictional(ctx context.Context, s *store.Store) error {
	return s.UpdateProject(ctx, f.name, func(info *store.ProjectInfo) error {
		info.Fictional = true
		return nil
	})
}

func (f fiction) create(ctx context.Context, s *store.Store, timezone string, until time.Time) error {
	project, err := s.CreateProject(ctx, store.ProjectInfo{
		Name: f.name, Timezone: timezone, WeekStart: time.Monday, Public: true,
	})
	if errors.Is(err, catalog.ErrExists) {
		project, err = s.Project(ctx, f.name)
	}
	if err != nil {
		return err
	}
	return f.fill(ctx, project, filepath.Join(s.Config.Data, "demo"), until.In(project.Location))
}

func fillShop(ctx context.Context, project *store.Project, folder string, until time.Time) error {
	paths, err := generate(folder, until)
	if err != nil {
		return err
	}
	if _, err := shop.Load(ctx, project, paths.shop, shop.Options{}); err != nil {
		return err
	}
	if err := shop.Change(ctx, project, func(state *store.Shop) { state.Currency = "USD" }); err != nil {
		return err
	}
	asKnown := etl.Options{Format: format.Options{KnownUsers: true}}
	if _, err := etl.Load(ctx, project, []string{paths.knownUsers}, asKnown); err != nil {
		return err
	}
	if _, err := etl.Load(ctx, project, []string{paths.log}, etl.Options{}); err != nil {
		return err
	}
	if err := furnish(ctx, project, until); err != nil {
		return err
	}
	return addDecisions(ctx, project)
}
