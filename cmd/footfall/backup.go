package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"footfall/backup"
	"footfall/store"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use: "backup FILE", Short: "Save all projects, accounts and dashboards in one file",
		Args: cobra.ExactArgs(1), RunE: writeBackup,
	}
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", Short: "Restore a backup into an empty installation",
		Args: cobra.ExactArgs(1), RunE: restoreBackup,
	}
	cmd.Flags().Bool("replace", false, "drop all projects and accounts that the installation holds now")
	return cmd
}

func writeBackup(cmd *cobra.Command, args []string) error {
	return withStore(cmd, func(ctx context.Context, s *store.Store) error {
		// A mistyped data folder would otherwise put an empty backup in the place of a good one.
		if err := s.CheckEmpty(ctx); !errors.Is(err, store.ErrNotEmpty) {
			return cmp.Or(err, fmt.Errorf("the installation in %s has no project or account to save", s.Config.Data))
		}
		manifest, err := backup.Write(ctx, s, args[0])
		if err == nil {
			fmt.Printf("Saved %s. Projects: %s.\n", args[0], projectsOf(manifest))
		}
		return err
	})
}

func restoreBackup(cmd *cobra.Command, args []string) error {
	replace, _ := cmd.Flags().GetBool("replace")
	return withStore(cmd, func(ctx context.Context, s *store.Store) error {
		manifest, err := backup.Restore(ctx, s, args[0], replace)
		if errors.Is(err, store.ErrNotEmpty) {
			return fmt.Errorf("%w: restore into another folder with --data, or add --replace to drop them all", err)
		} else if err != nil {
			return err
		}
		fmt.Printf("Restored the backup of %s UTC. Projects: %s.\n", manifest.Created.Format(time.DateTime),
			projectsOf(manifest))
		return nil
	})
}

func projectsOf(manifest backup.Manifest) string {
	return cmp.Or(strings.Join(manifest.Projects(), ", "), "none")
}
