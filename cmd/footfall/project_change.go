package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"footfall/store"
)

func init() {
	set := &cobra.Command{Use: "set NAME", Short: "Change a project's settings, and show them", Args: cobra.ExactArgs(1), RunE: onNamedProject(setProject)}
	set.Flags().String("timezone", "", "time `zone` in which days are counted; changing it rebuilds the project")
	set.Flags().String("week-start", "", "monday or sunday")
	set.Flags().Int("keep-days", 0, "delete events that are more than this many `days` old; 0 keeps all")
	set.Flags().Bool("truncate-ips", false, "shorten network addresses, stored ones too; --truncate-ips=false stops it")
	remove := &cobra.Command{Use: "delete NAME", Short: "Delete a project with all that it holds", Args: cobra.ExactArgs(1), RunE: onNamedProject(deleteProject)}
	addYesFlag(set)
	addYesFlag(remove)
	projectCommand.AddCommand(set, remove)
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

func setProject(cmd *cobra.Command, project *store.Project) (err error) {
	for _, set := range []func(*cobra.Command, *store.Project) error{setWeekStart, setTimezone, setPrivacy} {
		if err := set(cmd, project); err != nil {
			return err
		}
		if project, err = project.Store.Project(cmd.Context(), project.Name); err != nil {
			return err
		}
	}
	fmt.Printf("timezone      %s\nweek-start    %s\nkeep-days     %d\ntruncate-ips  %t\n",
		project.Timezone, strings.ToLower(project.WeekStart.String()), project.Privacy.KeepDays, project.Privacy.TruncateIPs)
	return nil
}

func setWeekStart(cmd *cobra.Command, project *store.Project) error {
	flag := cmd.Flag("week-start")
	if !flag.Changed {
		return nil
	}
	weekday, err := parseWeekStart(flag.Value.String())
	if err != nil {
		return err
	}
	return project.SetWeekStart(cmd.Context(), weekday)
}

func setTimezone(cmd *cobra.Command, project *store.Project) error {
	flag := cmd.Flag("timezone")
	if !flag.Changed || flag.Value.String() == project.Timezone {
		return nil
	}
	fmt.Fprintf(os.Stderr, "Rebuilding project %s. New events wait until that is done.\n", project.Name)
	return project.SetTimezone(cmd.Context(), flag.Value.String())
}

func setPrivacy(cmd *cobra.Command, project *store.Project) error {
	flags, rules := cmd.Flags(), project.Privacy
	if flags.Changed("keep-days") {
		rules.KeepDays, _ = flags.GetInt("keep-days")
	}
	if flags.Changed("truncate-ips") {
		rules.TruncateIPs, _ = flags.GetBool("truncate-ips")
	}
	if rules == project.Privacy {
		return nil
	}
	var losses []string
	if first := rules.FirstKept(project.Location); rules.KeepDays > 0 && first > project.Privacy.FirstKept(project.Location) {
		losses = append(losses, "deletes the events before "+first.String())
	}
	if rules.TruncateIPs && !project.Privacy.TruncateIPs {
		losses = append(losses, "shortens the stored network addresses")
	}
	if len(losses) > 0 {
		if err := confirm(cmd, "This "+strings.Join(losses, " and ")+".", project.Name); err != nil {
			return err
		}
	}
	return project.SetPrivacy(cmd.Context(), rules.KeepDays, rules.TruncateIPs)
}
