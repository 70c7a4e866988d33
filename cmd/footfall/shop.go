package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"footfall/etl"
	"footfall/etl/shop"
	"footfall/etl/value"
	"footfall/report/output"
	"footfall/store"
)

func shopCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "shop", Short: "Load a shop's business tables, or choose the events that are its orders"}
	cmd.AddCommand(shopLoadCommand(), shopEventsCommand())
	addProjectFlag(cmd)
	return cmd
}

func shopLoadCommand() *cobra.Command {
	var options shop.Options
	var day, mapping string
	cmd := &cobra.Command{
		Use: "load SOURCE", Short: "Load business tables from a folder, MySQL or PostgreSQL",
		Args: cobra.ExactArgs(1),
		Example: "  footfall shop load exports/ --day 2025-03-01\n" +
			"  FOOTFALL_MYSQL_PASSWORD=... footfall shop load mysql://reader@localhost/shop\n" +
			"  FOOTFALL_POSTGRES_PASSWORD=... footfall shop load postgres://reader@localhost/shop --mapping shop.toml",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if day != "" {
				if err := options.Day.UnmarshalText([]byte(day)); err != nil {
					return fmt.Errorf("--day: %w", err)
				}
			}
			if !slices.Contains([]value.DateOrder{"", value.DayFirst, value.MonthFirst}, options.DateOrder) {
				return errors.New("--date-order takes dmy or mdy")
			}
			if !slices.Contains([]value.DecimalMark{"", value.Point, value.Comma}, options.Decimal) {
				return errors.New("--decimal takes point or comma")
			}
			if options.Mapping, err = shop.ReadMapping(mapping); err != nil {
				return err
			}
			return withStore(cmd, func(ctx context.Context, s *store.Store) error {
				return loadShop(ctx, s, cmd.Flag("project").Value.String(), args[0], options)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&day, "day", "",
		"the export's `day`, where its paths name none; loading a day again corrects it")
	flags.StringVar(&mapping, "mapping", "", "a TOML `file` with the shop's own names for tables, columns and statuses")
	flags.BoolVar(&options.Full, "full", false, "read everything, not only what changed since the last load")
	flags.StringVar(&options.Encoding, "encoding", "", "the files' `encoding`, such as gbk (default UTF-8)")
	flags.StringVar((*string)(&options.DateOrder), "date-order", "", "`dmy` or mdy, for dates like 03/04/2025")
	flags.StringVar((*string)(&options.Decimal), "decimal", "", "`point` or comma, for numbers like 1,234")
	return cmd
}

func loadShop(ctx context.Context, s *store.Store, name, source string, options shop.Options) error {
	project, err := projectToLoad(ctx, s, name)
	if err != nil {
		return err
	}
	summary, err := shop.Load(ctx, project, source, options)
	if len(summary.Tables) > 0 && (err == nil || len(summary.Rejections) > 0) {
		printShopSummary(summary)
	}
	if summary.EventsSetAside {
		fmt.Fprintln(os.Stderr, "Orders now come from these tables, and no longer from events.")
	}
	if summary.Number != 0 {
		fmt.Fprintf(os.Stderr, "This is load %d. To undo it: %s\n", summary.Number,
			etl.Command("unload", project, summary.Number))
	}
	return cmp.Or(err, summary.Failure())
}

func printShopSummary(summary shop.Summary) {
	out := tabwriter.NewWriter(os.Stderr, 0, 0, 2, ' ', 0)
	for _, table := range summary.Tables {
		line := fmt.Sprintf("%s\t%d rows read", table.Name, table.Rows)
		if table.Rows == 0 && table.Unchanged > 0 {
			line = table.Name + "\tunchanged"
		}
		if table.Rejected > 0 {
			line += fmt.Sprintf(", %d rejected", table.Rejected)
		}
		if table.Removed > 0 {
			line += fmt.Sprintf(", %d stored rows are no longer in the source and were removed", table.Removed)
		}
		if table.Gone > 0 {
			line += fmt.Sprintf(", %d stored rows are no longer in the source and still count", table.Gone)
		}
		if table.Older > 0 {
			line += fmt.Sprintf(", %d are older than the stored rows (if they correct them, load again with --full)",
				table.Older)
		}
		fmt.Fprintln(out, line)
	}
	_ = out.Flush()
	for _, table := range summary.Tables {
		printUnknownStatuses(table)
	}
	for _, rejection := range summary.Rejections {
		fmt.Fprintf(os.Stderr, "Rejected %s: %s\n", output.Printable(rejection.Place), rejection.Reason)
	}
	for _, name := range slices.Sorted(maps.Keys(summary.Orphans)) {
		fmt.Fprintf(os.Stderr, "Orphans in %s, which belong to no known order: %d\n", name, summary.Orphans[name])
	}
	if len(summary.Missing) > 0 {
		fmt.Fprintf(os.Stderr, "Missing, so figures that need them stay empty: %s\n",
			strings.Join(summary.Missing, ", "))
	}
	if len(summary.Ignored) > 0 {
		fmt.Fprintf(os.Stderr, "Not read, as no table has such a name: %s\n",
			output.Printable(strings.Join(summary.Ignored, ", ")))
	}
}

func printUnknownStatuses(table shop.TableSummary) {
	var listed []string
	for _, status := range slices.Sorted(maps.Keys(table.UnknownStatuses)) {
		listed = append(listed, fmt.Sprintf("%.40q (%d)", status, table.UnknownStatuses[status]))
	}
	if listed == nil {
		return
	}
	effect := "which count as money once they have a callback"
	if strings.HasPrefix(table.Name, "order_") {
		effect = "which reach no milestone"
	}
	fmt.Fprintf(os.Stderr, "Unknown statuses in %s, %s: %s\n", table.Name, effect, strings.Join(listed, ", "))
}

func shopEventsCommand() *cobra.Command {
	var reset bool
	cmd := &cobra.Command{
		Use: "events [NAME...]", Short: "Show or set the events that are orders, in a project without order tables",
		RunE: func(cmd *cobra.Command, names []string) error {
			if reset && len(names) > 0 {
				return errors.New("give either names or --reset")
			}
			return withProject(cmd, func(ctx context.Context, project *store.Project) error {
				if reset || len(names) > 0 {
					if err := shop.SetOrderEvents(ctx, project, names); err != nil {
						return err
					}
				}
				state, err := project.Shop(ctx)
				if err != nil {
					return err
				}
				if !state.FromEvents() {
					fmt.Fprintln(os.Stderr,
						"This project has order tables, so its orders come from them and not from these events.")
				}
				fmt.Println(strings.Join(shop.OrderEvents(state), "\n"))
				return warnOfUnseenEvents(ctx, project, state.OrderEvents)
			})
		},
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "go back to purchase, order and the other usual names")
	return cmd
}

// warnOfUnseenEvents is no error, since an event may be chosen before it is first sent.
func warnOfUnseenEvents(ctx context.Context, project *store.Project, names []string) error {
	if len(names) == 0 {
		return nil
	}
	unseen, err := shop.UnseenEvents(ctx, project, names)
	if err != nil {
		return err
	}
	for _, name := range unseen {
		fmt.Fprintf(os.Stderr, "No event is called %q, so it makes no orders. Check the spelling.\n", name)
	}
	return nil
}

func keepLoadingShops(ctx context.Context, s *store.Store) error {
	return shop.KeepLoading(ctx, s.Config.Shops, func(ctx context.Context, name string) (*store.Project, error) {
		return projectToLoad(ctx, s, name)
	})
}
