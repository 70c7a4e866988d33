package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"footfall/report"
	"footfall/report/adhoc"
	"footfall/store"
)

func sqlCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "sql [QUERY]", Short: "Run a read-only query on a project's database", Args: cobra.MaximumNArgs(1),
		Long: `Run one read-only ClickHouse query, from the argument or else from standard input.

These keep their documented columns from version to version (see docs/sql.md):
  events, sessions, users, user_properties, orders, order_lines, payments`,
		Example: `  footfall sql "SELECT event, count() FROM events GROUP BY event"
  footfall sql "DESCRIBE orders"
  footfall sql --output csv < query.sql`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			format, err := outputFormat(cmd)
			if err != nil {
				return err
			}
			query, err := readQuery(args)
			if err != nil {
				return err
			}
			return withProject(cmd, func(ctx context.Context, project *store.Project) error {
				return format.Write(os.Stdout,
					func(yield func(*report.Table, error) bool) { yield(adhoc.Run(ctx, project, query)) })
			})
		},
	}
	addProjectFlag(cmd)
	addOutputFlag(cmd)
	return cmd
}

func readQuery(args []string) (string, error) {
	query := strings.Join(args, "")
	if query == "-" || len(args) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return "", err
		}
		query = strings.TrimPrefix(string(text), "\ufeff")
	}
	if strings.TrimSpace(query) == "" {
		return "", errors.New("give a query, as the argument or on standard input")
	}
	return query, nil
}
