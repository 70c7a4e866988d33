package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"footfall/report"
	"footfall/store"
)

func init() {
	cmd := &cobra.Command{
		Use: "sql QUERY", Short: "Run a read-only query on a project's database", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := outputFormat(cmd)
			if err != nil {
				return err
			}
			return withProject(cmd, func(ctx context.Context, project *store.Project) error {
				return format.Write(os.Stdout, func(yield func(*report.Table, error) bool) { yield(report.AdHoc(ctx, project, args[0])) })
			})
		},
	}
	addProjectFlag(cmd)
	addOutputFlag(cmd)
	root.AddCommand(cmd)
}
