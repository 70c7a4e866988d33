package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"footfall/report"
	"footfall/report/export"
	"footfall/report/output"
	"footfall/store"
)

func exportCommand() *cobra.Command {
	var target export.Target
	cmd := &cobra.Command{
		Use: "export NAME [key=value...] --to TARGET", Short: "Write a report into MySQL, or a CSV or Parquet file",
		Long: "Write a report into MySQL, or a CSV or Parquet file. Rows are stamped with dt, the last day, and recent_days.\n" +
			"In MySQL, the rows that have the same stamp are replaced in one transaction.",
		Example: "  footfall export hourly days=1 --to mysql://writer@localhost/reports --table stats_hourly\n" +
			"  footfall export orders by=province --to orders.parquet",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, values, err := parseReportArguments(args)
			if err != nil {
				return err
			}
			return withProject(cmd, func(ctx context.Context, project *store.Project) error {
				result, err := export.Write(ctx, target,
					output.All(ctx, r, report.Request{Project: project, Values: values}))
				if err == nil {
					printNotes(result.Meta)
					fmt.Fprintf(os.Stderr, "Wrote %d rows with dt=%s and recent_days=%d.\n", result.Rows,
						result.Meta.To, result.RecentDays)
				}
				return err
			})
		},
	}
	addProjectFlag(cmd)
	cmd.Flags().StringVar(&target.To, "to", "", "a mysql:// address, or a `file` ending in .csv or .parquet")
	cmd.Flags().StringVar(&target.Table, "table", "", "the MySQL `table`, which is created if need be")
	cobra.CheckErr(cmd.MarkFlagRequired("to"))
	return cmd
}
