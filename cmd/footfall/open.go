package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"footfall/config"
	"footfall/derivations"
	"footfall/etl"
	"footfall/etl/collect"
	"footfall/store"
	"footfall/store/catalog"
)

var globalFlags struct{ config, data, clickhouseURL string }

func addGlobalFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&globalFlags.config, "config", "", "configuration `file` (FOOTFALL_CONFIG)")
	flags.StringVar(&globalFlags.data, "data", "", "data `folder` (FOOTFALL_DATA; default ~/.local/share/footfall)")
	flags.StringVar(&globalFlags.clickhouseURL, "clickhouse-url", "",
		"ClickHouse server to use instead of the embedded one (FOOTFALL_CLICKHOUSE_URL)")
}

func loadConfig() (config.Config, error) {
	settings, err := config.Load(globalFlags.config)
	settings.Data = cmp.Or(globalFlags.data, settings.Data)
	settings.ClickHouse.URL = cmp.Or(globalFlags.clickhouseURL, settings.ClickHouse.URL)
	return settings, err
}

// withStore runs work on the open installation.
func withStore(cmd *cobra.Command, work func(context.Context, *store.Store) error) error {
	settings, err := loadConfig()
	if err != nil {
		return err
	}
	s, err := store.Open(cmd.Context(), settings, derivations.All())
	if err != nil {
		return err
	}
	return errors.Join(work(cmd.Context(), s), s.Close())
}

func addProjectFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().StringP("project", "p", store.DefaultProject, "project `name`")
}

// withProject runs work on the project that the command's --project flag names.
func withProject(cmd *cobra.Command, work func(context.Context, *store.Project) error) error {
	return withStore(cmd, func(ctx context.Context, s *store.Store) error {
		project, err := upToDateProject(ctx, s, cmd.Flag("project").Value.String())
		if err != nil {
			return err
		}
		return work(ctx, project)
	})
}

// upToDateProject first finishes the work that a loader or a server has left or put off.
func upToDateProject(ctx context.Context, s *store.Store, name string) (*store.Project, error) {
	project, err := existingProject(ctx, s, name)
	if err != nil {
		return nil, err
	}
	if err := etl.Recover(ctx, project); err != nil {
		fmt.Fprintf(os.Stderr, "The numbers may include a load that was interrupted: %v\n", err)
	}
	if err := collect.AwaitPutOff(ctx, project); err != nil {
		fmt.Fprintf(os.Stderr, "The numbers may lack the latest live events: %v\n", err)
	}
	return project, nil
}

func existingProject(ctx context.Context, s *store.Store, name string) (*store.Project, error) {
	project, err := s.Project(ctx, name)
	if !errors.Is(err, catalog.ErrNotFound) {
		return project, err
	}
	projects, err := s.Projects(ctx)
	if err != nil {
		return nil, err
	}
	if len(projects) == 0 {
		return nil, fmt.Errorf("there is no project %q, nor any other: start with footfall load FILE or footfall project create NAME", name)
	}
	var names []string
	for _, info := range projects {
		names = append(names, info.Name)
	}
	return nil, fmt.Errorf("there is no project %q: --project takes %s, and footfall project create makes another",
		name, strings.Join(names, ", "))
}

// projectToLoad is existingProject, except that it makes the default project when that is first needed.
func projectToLoad(ctx context.Context, s *store.Store, name string) (*store.Project, error) {
	if name == store.DefaultProject {
		project, err := s.CreateProject(ctx, store.ProjectInfo{Name: name, WeekStart: time.Monday})
		if err == nil {
			fmt.Fprintf(os.Stderr, "Created project %s in time zone %s.\n", name, project.Timezone)
		}
		if !errors.Is(err, catalog.ErrExists) {
			return project, err
		}
	}
	return existingProject(ctx, s, name)
}
