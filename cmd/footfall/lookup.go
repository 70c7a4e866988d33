package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"footfall/lookups"
	"footfall/report/output"
	"footfall/store"
)

func lookupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "lookup", Short: "Load, list and delete lookup tables"}
	addProjectFlag(cmd)
	cmd.AddCommand(lookupLoadCommand(), lookupDeleteCommand(), &cobra.Command{
		Use: "list", Short: "List the lookup tables, with their columns and how well they match", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return withProject(cmd, listLookups) },
	})
	return cmd
}

func lookupLoadCommand() *cobra.Command {
	var request lookups.Request
	cmd := &cobra.Command{
		Use: "load NAME FILE", Args: cobra.ExactArgs(2),
		Short:   "Make the columns of a CSV, xlsx or Parquet file into the fields NAME.COLUMN",
		Example: "  footfall lookup load company companies.csv --on prop.workspace",
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			return withStore(cmd, func(ctx context.Context, s *store.Store) error {
				project, err := projectToLoad(ctx, s, cmd.Flag("project").Value.String())
				if err != nil {
					return err
				}
				return loadLookup(ctx, project, args[1], request)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.On, "on", "", "the `field` whose values are the keys, such as prop.workspace or item")
	flags.StringVar(&request.Key, "key", "", "the `column` of keys (default the first)")
	flags.StringVar(&request.Sheet, "sheet", "", "the workbook's `sheet` (default the first)")
	flags.StringVar(&request.Encoding, "encoding", "", "the file's `encoding`, such as gbk (default UTF-8)")
	flags.StringVar((*string)(&request.DateOrder), "date-order", "", "`dmy` or mdy, for dates like 03/04/2025")
	flags.StringVar((*string)(&request.Decimal), "decimal", "", "`point` or comma, for numbers like 1,234")
	return cmd
}

func loadLookup(ctx context.Context, project *store.Project, path string, request lookups.Request) error {
	loaded, err := lookups.Load(ctx, project, path, request)
	if _, ofFile := errors.AsType[lookups.FileError](err); ofFile {
		return fmt.Errorf("%s: %w; nothing was changed", path, err)
	} else if err != nil {
		return err
	}
	d, err := lookups.Describe(ctx, project, time.Now(), loaded.Table)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Loaded %d rows as %s, keyed by %s. Its columns: %s.\n",
		d.Rows, d.Name, output.Printable(d.Key), typedColumns(d))
	if loaded.Erased > 0 {
		fmt.Fprintf(os.Stderr, "Rows of erased people, which were left out: %d.\n", loaded.Erased)
	}
	if loaded.Unnamed > 0 {
		fmt.Fprintf(os.Stderr, "Columns without a name, which were left out: %d.\n", loaded.Unnamed)
	}
	fmt.Fprintf(os.Stderr, "In the last 30 days with data, %s.\n", matchesInWords(d))
	if len(d.Matches.Missing) > 0 {
		fmt.Fprintf(os.Stderr, "The most common values without a row: %.60q\n", d.Matches.Missing)
	}
	return nil
}

func typedColumns(d lookups.Described) string {
	var columns []string
	for _, column := range d.Columns {
		columns = append(columns, fmt.Sprintf("%s (%s)", column.Name, column.Type))
	}
	return output.Printable(strings.Join(columns, ", "))
}

func matchesInWords(d lookups.Described) string {
	rows := "events"
	if d.OfOrders {
		rows = "order lines"
	}
	switch {
	case d.Problem != nil:
		return d.Problem.Error()
	case d.Matches.Keyed == 0:
		return fmt.Sprintf("no %s have %s", rows, d.On)
	}
	return fmt.Sprintf("%d of %d %s with %s found a row", d.Matches.Found, d.Matches.Keyed, rows, d.On)
}

func listLookups(ctx context.Context, project *store.Project) error {
	tables, err := lookups.List(ctx, project, time.Now(), "")
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "name\tloaded\trows\tlast 30 days\tcolumns")
	for _, d := range tables {
		loaded := d.Loaded().In(project.Location).Format(time.RFC3339)
		if d.FromGroups() {
			loaded = "by group calls"
		}
		fmt.Fprintf(out, "%s\t%s\t%d\t%s\t%s\n", output.Printable(d.Name), loaded, d.Rows,
			output.Printable(matchesInWords(d)), typedColumns(d))
	}
	return out.Flush()
}

func lookupDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete NAME", Short: "Delete a lookup table that nothing saved uses", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withProject(cmd, func(ctx context.Context, project *store.Project) error {
				table, err := lookups.Deletable(ctx, project, args[0])
				if err != nil {
					return err
				}
				warning := fmt.Sprintf("This deletes the %d rows and %d fields of %s. Events stay as they are.",
					table.Rows, len(table.Columns), table.Name)
				if err := confirm(cmd, warning, table.Name); err != nil {
					return err
				}
				return lookups.Delete(ctx, project, table.Name)
			})
		},
	}
	addYesFlag(cmd)
	return cmd
}
