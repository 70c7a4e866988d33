package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"footfall/store"
	"footfall/store/privacy"
	"footfall/store/rebuild"
)

func projectSetCommand() *cobra.Command {
	set := &cobra.Command{
		Use: "set NAME", Short: "Change a project's settings, and show them", Args: cobra.ExactArgs(1),
		RunE: onNamedProject(setProject),
	}
	set.Flags().String("timezone", "", "time `zone` in which days are counted; changing it rebuilds the project")
	set.Flags().String("week-start", "", "monday or sunday")
	set.Flags().String("page-params", "", "query `parameters` that tell pages apart in new events, such as id,tab")
	set.Flags().Int("keep-days", 0, "delete events that are more than this many `days` old; 0 keeps all")
	set.Flags().Bool("truncate-ips", false, "shorten network addresses, stored ones too; --truncate-ips=false stops it")
	addYesFlag(set)
	return set
}

func projectDeleteCommand() *cobra.Command {
	remove := &cobra.Command{
		Use: "delete NAME", Short: "Delete a project with all that it holds", Args: cobra.ExactArgs(1),
		RunE: onNamedProject(deleteProject),
	}
	addYesFlag(remove)
	return remove
}

func onNamedProject(work func(*cobra.Command, *store.Project) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		return withStore(cmd, func(ctx context.Context, s *store.Store) error {
			project, err := existingProject(ctx, s, args[0])
			if err != nil {
				return err
			}
			return work(cmd, project)
		})
	}
}

func deleteProject(cmd *cobra.Command, project *store.Project) error {
	warning := fmt.Sprintf("This deletes project %s with its events, orders, dashboards and keys.", project.Name)
	if err := confirm(cmd, warning, project.Name); err != nil {
		return err
	}
	if err := project.Delete(cmd.Context()); err != nil {
		return err
	}
	fmt.Printf("Deleted project %s.\n", project.Name)
	return nil
}

// setProject checks and confirms every change before it makes the first.
func setProject(cmd *cobra.Command, project *store.Project) error {
	wanted, err := wantedSettings(cmd, project.ProjectInfo)
	if err != nil {
		return err
	}
	if err := confirmLosses(cmd, project, wanted); err != nil {
		return err
	}
	if err := applySettings(cmd.Context(), project, wanted); err != nil {
		return err
	}
	fmt.Printf("timezone      %s\nweek-start    %s\nkeep-days     %d\ntruncate-ips  %t\npage-params   %s\n",
		wanted.Timezone, strings.ToLower(wanted.WeekStart.String()), wanted.Privacy.KeepDays,
		wanted.Privacy.TruncateIPs, strings.Join(wanted.PageParameters, ","))
	return nil
}

func wantedSettings(cmd *cobra.Command, info store.ProjectInfo) (_ store.ProjectInfo, err error) {
	flags := cmd.Flags()
	if flags.Changed("week-start") {
		info.WeekStart, err = parseWeekStart(cmd.Flag("week-start").Value.String())
	}
	if flags.Changed("page-params") && err == nil {
		info.PageParameters, err = store.ParsePageParameters(cmd.Flag("page-params").Value.String())
	}
	if flags.Changed("timezone") {
		info.Timezone, _ = flags.GetString("timezone")
	}
	if flags.Changed("keep-days") {
		info.Privacy.KeepDays, _ = flags.GetInt("keep-days")
	}
	if flags.Changed("truncate-ips") {
		info.Privacy.TruncateIPs, _ = flags.GetBool("truncate-ips")
	}
	return info, cmp.Or(err, store.CheckTimezone(info.Timezone), info.Privacy.Check())
}

func confirmLosses(cmd *cobra.Command, project *store.Project, wanted store.ProjectInfo) error {
	zone, err := time.LoadLocation(wanted.Timezone)
	if err != nil {
		return err
	}
	var losses []string
	if first := wanted.Privacy.FirstKept(zone); first > project.Privacy.FirstKept(zone) {
		losses = append(losses, "deletes the events before "+first.String())
	}
	if wanted.Privacy.TruncateIPs && !project.Privacy.TruncateIPs {
		losses = append(losses, "shortens the stored network addresses")
	}
	if len(losses) == 0 {
		return nil
	}
	return confirm(cmd, "This "+strings.Join(losses, " and ")+".", project.Name)
}

func applySettings(ctx context.Context, project *store.Project, wanted store.ProjectInfo) (err error) {
	if wanted.WeekStart != project.WeekStart {
		if err := project.SetWeekStart(ctx, wanted.WeekStart); err != nil {
			return err
		}
	}
	if !slices.Equal(wanted.PageParameters, project.PageParameters) {
		if err := project.SetPageParameters(ctx, wanted.PageParameters); err != nil {
			return err
		}
	}
	if wanted.Timezone != project.Timezone {
		fmt.Fprintf(os.Stderr, "Rebuilding project %s. New events wait until that is done.\n"+
			"Files that hold only dates keep them. In a business table, or a file that also has times of day,\n"+
			"a bare date counts as midnight in %s, and so moves to the day before in a zone further west.\n",
			project.Name, project.Timezone)
		if err := rebuild.InTimezone(ctx, project, wanted.Timezone); err != nil {
			return err
		}
		if project, err = project.Store.Project(ctx, project.Name); err != nil {
			return err
		}
	}
	if wanted.Privacy == project.Privacy {
		return nil
	}
	return privacy.SetRules(ctx, project, wanted.Privacy.KeepDays, wanted.Privacy.TruncateIPs)
}
