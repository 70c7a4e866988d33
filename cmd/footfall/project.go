package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"footfall/store"
)

func projectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "project", Short: "Create, list, change and delete projects"}
	cmd.AddCommand(projectCreateCommand(), projectSetCommand(), projectDeleteCommand(), &cobra.Command{
		Use: "list", Short: "List the projects", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return withStore(cmd, listProjects) },
	}, &cobra.Command{
		Use: "public NAME on|off", Short: "Let anyone read a project's reports, or stop that",
		Args: argsAsInUse, RunE: setProjectPublic,
	})
	return cmd
}

func projectCreateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create NAME", Short: "Create a project", Args: cobra.ExactArgs(1)}
	timezone := cmd.Flags().String("timezone", "", "time `zone` in which days are counted (default the machine's)")
	weekStart := cmd.Flags().String("week-start", "monday", "monday or sunday")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		weekday, err := parseWeekStart(*weekStart)
		if err != nil {
			return err
		}
		return withStore(cmd, func(ctx context.Context, s *store.Store) error {
			project, err := s.CreateProject(ctx, store.ProjectInfo{
				Name: args[0], Timezone: *timezone, WeekStart: weekday,
			})
			if err == nil {
				fmt.Fprintf(os.Stderr, "Created project %s in time zone %s.\n", project.Name, project.Timezone)
			}
			return err
		})
	}
	return cmd
}

func listProjects(ctx context.Context, s *store.Store) error {
	projects, err := s.Projects(ctx)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "name\ttimezone\tweek_start\tpublic")
	for _, project := range projects {
		fmt.Fprintf(out, "%s\t%s\t%s\t%t\n", project.Name, project.Timezone,
			strings.ToLower(project.WeekStart.String()), project.Public)
	}
	return out.Flush()
}

func parseWeekStart(name string) (time.Weekday, error) {
	weekday, ok := map[string]time.Weekday{"monday": time.Monday, "sunday": time.Sunday}[strings.ToLower(name)]
	if !ok {
		return 0, fmt.Errorf("--week-start: %q is not monday or sunday", name)
	}
	return weekday, nil
}

func setProjectPublic(cmd *cobra.Command, args []string) error {
	public, err := onOrOff(args[1])
	if err != nil {
		return err
	}
	return withStore(cmd, func(ctx context.Context, s *store.Store) error { return s.SetPublic(ctx, args[0], public) })
}
