package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"footfall/etl"
	"footfall/etl/shop"
	"footfall/report"
	"footfall/report/output"
	"footfall/store"
	"footfall/store/catalog"
)

func loadsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "loads", Short: "List the loads, the newest first", Args: cobra.NoArgs, RunE: listLoads}
	addProjectFlag(cmd)
	addOutputFlag(cmd)
	return cmd
}

func unloadCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "unload NUMBER", Short: "Undo a load and correct every report", Args: cobra.ExactArgs(1), RunE: unload,
	}
	addProjectFlag(cmd)
	return cmd
}

func rejectsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rejects [NUMBER]", Short: "List the rejected lines, of one load or of all",
		Args: cobra.MaximumNArgs(1), RunE: listRejects,
	}
	cmd.Flags().Int("limit", 1000, "the greatest `number` of lines to list")
	addProjectFlag(cmd)
	addOutputFlag(cmd)
	return cmd
}

func listLoads(cmd *cobra.Command, _ []string) error {
	return printListing(cmd, func(ctx context.Context, project *store.Project, table *report.Table) error {
		table.Columns = []report.Column{
			{Name: "load", Type: report.Integer}, {Name: "time", Type: report.Time}, {Name: "file", Type: report.Text},
			{Name: "files", Type: report.Integer}, {Name: "format", Type: report.Text},
			{Name: "lines", Type: report.Integer},
			{Name: "events", Type: report.Integer}, {Name: "rejected", Type: report.Integer},
			{Name: "in_other_files", Type: report.Integer}, {Name: "replaced", Type: report.Integer},
			{Name: "erased_or_expired", Type: report.Integer},
		}
		loads, err := etl.Loads(ctx, project, math.MaxInt32)
		for _, l := range loads {
			table.Rows = append(table.Rows, []any{
				int64(l.Number), l.Stored.In(project.Location), l.Name, int64(l.Files), l.Format, l.Lines, l.Events,
				int64(l.Rejected), l.Shared, l.Replaced, l.Erased(),
			})
		}
		if err != nil {
			return err
		}
		shopLoads, err := shop.Loads(ctx, project, math.MaxUint64, math.MaxInt32)
		for _, l := range shopLoads { // their lines are rows of tables, and give no events
			table.Rows = append(table.Rows, []any{
				int64(l.Number), l.Stored.In(project.Location), l.Source, int64(l.Origins), "shop",
				int64(l.Rows + l.Rejected), int64(0), int64(l.Rejected), int64(0), int64(0), int64(0),
			})
		}
		slices.SortFunc(table.Rows, func(a, b []any) int { return cmp.Compare(b[0].(int64), a[0].(int64)) })
		return err
	})
}

func listRejects(cmd *cobra.Command, args []string) error {
	number, err := loadNumber(append(args, "0")[0])
	if err != nil {
		return err
	}
	limit, _ := cmd.Flags().GetInt("limit")
	return printListing(cmd, func(ctx context.Context, project *store.Project, table *report.Table) error {
		table.Columns = output.RejectColumns
		return etl.EachReject(ctx, project, etl.RejectFilter{Load: number}, 0, max(limit, 0)+1, func(r etl.Reject) error {
			if len(table.Rows) < limit {
				table.Rows = append(table.Rows, r.Cells())
			} else {
				fmt.Fprintf(os.Stderr, "These are the first %d. Raise --limit for more.\n", limit)
			}
			return nil
		})
	})
}

func printListing(cmd *cobra.Command, fill func(context.Context, *store.Project, *report.Table) error) error {
	format, err := outputFormat(cmd)
	if err != nil {
		return err
	}
	return withProject(cmd, func(ctx context.Context, project *store.Project) error {
		table := &report.Table{Meta: report.Meta{Report: cmd.Name(), Project: project.Name, Timezone: project.Timezone}}
		return format.Write(os.Stdout,
			func(yield func(*report.Table, error) bool) { yield(table, fill(ctx, project, table)) })
	})
}

func unload(cmd *cobra.Command, args []string) error {
	number, err := loadNumber(args[0])
	if err != nil {
		return err
	}
	return withProject(cmd, func(ctx context.Context, project *store.Project) error {
		if isShop, err := shop.Unload(ctx, project, number); err != nil {
			return err
		} else if isShop {
			fmt.Printf("Undid load %d of the shop's tables.\n", number)
			return nil
		}
		undone, err := etl.Unload(ctx, project, number)
		if errors.Is(err, catalog.ErrNotFound) {
			return fmt.Errorf("there is no load %d: footfall loads lists them", number)
		} else if err == nil {
			fmt.Printf("Undid load %d. Events removed: %d.\n", number, undone.Removed)
		}
		if undone.Restored > 0 {
			fmt.Printf("Events that count in their place, because other loads hold them: %d.\n", undone.Restored)
		}
		return err
	})
}

func loadNumber(text string) (uint64, error) {
	number, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not the number of a load: footfall loads lists them", text)
	}
	return number, nil
}
