package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"footfall/bench/drive"
	"footfall/config"
	"footfall/derivations"
	"footfall/store"
	"footfall/store/catalog"
)

// installation is a Footfall data folder, used only through bin/footfall.
type installation struct{ *drive.Installation }

// install opens a data folder with a public project in UTC. fresh says that the project is new.
func (b *bench) install(ctx context.Context, name string) (f *installation, fresh bool, err error) {
	f = new(installation)
	if f.Installation, err = drive.New("bin/footfall", filepath.Join(b.folder, name)); err != nil {
		return nil, false, err
	}
	f.Env = os.Environ()
	err = f.inspect(ctx, func(s *store.Store) error {
		_, err := s.CreateProject(ctx, store.ProjectInfo{
			Name: store.DefaultProject, Timezone: "UTC", WeekStart: time.Monday,
		})
		if fresh = err == nil; !fresh && !errors.Is(err, catalog.ErrExists) {
			return err
		}
		return s.UpdateProject(ctx, store.DefaultProject, func(info *store.ProjectInfo) error {
			info.Public, info.Fictional = true, true // so that it answers without a key as it does to a member
			return nil
		})
	})
	return f, fresh, err
}

func (f *installation) inspect(ctx context.Context, look func(*store.Store) error) error {
	settings := config.Default()
	settings.Data = f.Data
	s, err := store.Open(ctx, settings, derivations.All())
	if err != nil {
		return err
	}
	return errors.Join(look(s), s.Close())
}

func (f *installation) inspectProject(ctx context.Context, look func(*store.Project) error) error {
	return f.inspect(ctx, func(s *store.Store) error {
		project, err := s.Project(ctx, store.DefaultProject)
		if err != nil {
			return err
		}
		return look(project)
	})
}

func (f *installation) diskUse(ctx context.Context) (bytes uint64, err error) {
	err = f.inspectProject(ctx, func(project *store.Project) (err error) {
		bytes, err = bytesOnDisk(ctx, project.DB)
		return err
	})
	return bytes, err
}

// serve asks a first question, so that no timed one has to open the project.
func (f *installation) serve(ctx context.Context) error {
	if err := f.Serve(ctx); err != nil {
		return err
	}
	_, _, err := f.Get(ctx, reportPath+"active?days=1")
	return err
}

const reportPath = "/api/v1/projects/default/reports/"

func (f *installation) ask(ctx context.Context, q question) (answer, time.Duration, error) {
	body, elapsed, err := f.Get(ctx, reportPath+q.address())
	return func() ([]string, error) { return q.readAnswer(body) }, elapsed, err
}
