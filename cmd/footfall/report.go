package main

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"runtime/debug"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"footfall/report"
	"footfall/report/output"
	"footfall/report/reports"
	"footfall/store"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report NAME [key=value...]", Short: "Print a report",
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			_, _, err := parseReportArguments(args)
			return err
		},
	}
	for _, r := range reports.All() {
		cmd.AddCommand(&cobra.Command{
			Use: r.Name + " [key=value...]", Short: r.Summary, Long: describeReport(r),
			RunE: func(cmd *cobra.Command, args []string) error {
				return printReport(cmd, append([]string{r.Name}, args...))
			},
			ValidArgsFunction: func(_ *cobra.Command, args []string, typed string) ([]string,
				cobra.ShellCompDirective) {
				return completeParameter(r, args, typed)
			},
		})
	}
	addProjectFlag(cmd)
	addOutputFlag(cmd)
	return cmd
}

func describeReport(r *report.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nParameters:\n", r.Summary)
	out := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, param := range r.Params {
		if param.Sequel {
			continue
		}
		value := "<" + string(param.Kind) + ">"
		if param.Choices != nil {
			value = strings.Join(param.Choices, "|")
		}
		fmt.Fprintf(out, "  %s=%s\t%s", param.Name, value, param.Help)
		if param.Default != "" && param.Name != "limit" { // the command prints every row
			fmt.Fprintf(out, " (default %s)", param.Default)
		}
		fmt.Fprintln(out)
	}
	_ = out.Flush()
	return text.String()
}

// parseReportArguments reads NAME key=value... A switch such as cumulative may stand alone.
func parseReportArguments(args []string) (*report.Report, url.Values, error) {
	r := reports.Find(args[0])
	if r == nil {
		return nil, nil, fmt.Errorf("there is no report %q: footfall report lists them", args[0])
	}
	values := url.Values{}
	for _, arg := range args[1:] {
		key, value, hasValue := strings.Cut(arg, "=")
		if !hasValue {
			if param, _ := r.Param(key); param.Kind != report.BooleanParam {
				return nil, nil, fmt.Errorf("%q is not key=value", arg)
			}
			value = "true"
		}
		values.Add(key, value)
	}
	return r, values, nil
}

func addOutputFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().StringP("output", "o", "table", "table, csv, json, parquet or xlsx")
}

func outputFormat(cmd *cobra.Command) (output.Format, error) {
	format, ok := output.Formats[cmd.Flag("output").Value.String()]
	if !ok {
		return format, fmt.Errorf("--output: %q is not table, csv, json, parquet or xlsx", cmd.Flag("output").Value)
	}
	if (format.Name == "xlsx" || format.Name == "parquet") && term.IsTerminal(int(os.Stdout.Fd())) {
		return format, fmt.Errorf("--output %s is no text: send it to a file with > report.%[1]s", format.Name)
	}
	return format, nil
}

func printReport(cmd *cobra.Command, args []string) error {
	r, values, err := parseReportArguments(args)
	if err != nil {
		return err
	}
	format, err := outputFormat(cmd)
	if err != nil {
		return err
	}
	if format.Name == "xlsx" || format.Name == "parquet" {
		debug.SetGCPercent(25) // their buffers are most of the heap, which would otherwise grow to twice their size
	}
	return withProject(cmd, func(ctx context.Context, project *store.Project) error {
		var meta report.Meta
		err := format.Write(os.Stdout, func(yield func(*report.Table, error) bool) {
			for table, err := range output.All(ctx, r, report.Request{Project: project, Values: values}) {
				if err == nil {
					meta = table.Meta
				}
				if !yield(table, err) {
					return
				}
			}
		})
		printNotes(meta)
		return err
	})
}

func printNotes(meta report.Meta) {
	for _, note := range meta.Notes {
		fmt.Fprintln(os.Stderr, "Note:", output.Printable(note))
	}
	if meta.LeftOut != "" {
		fmt.Fprintf(os.Stderr, "Note: the segment %s is left out; add everyone=true to include it.\n",
			output.Printable(meta.LeftOut))
	}
	if meta.Truncated {
		fmt.Fprintf(os.Stderr, "More rows follow: add offset=%d.\n", meta.NextOffset)
	}
}
