package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"footfall/store"
	"footfall/store/privacy"
)

func eraseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "erase USER", Short: "Remove a person from every table, for good", Args: cobra.ExactArgs(1), RunE: erase,
		Long: "Remove a person from every table, and refuse their data from now on. USER is a user, visitor or account id.",
	}
	addProjectFlag(cmd)
	addYesFlag(cmd)
	return cmd
}

func erase(cmd *cobra.Command, args []string) error {
	return withProject(cmd, func(ctx context.Context, project *store.Project) error {
		id := args[0]
		found, err := privacy.FindFootprint(ctx, project, id)
		if err != nil {
			return err
		}
		warning := fmt.Sprintf("This erases %q from project %s. %s", id, project.Name, describeFootprint(found))
		if err := confirm(cmd, warning, "erase"); err != nil {
			return err
		}
		if found, err = privacy.Erase(ctx, project, id); err == nil {
			fmt.Printf("Erased %q, whose data is refused from now on. %s\n", id, describeFootprint(found))
			if project.Store.Config.ClickHouse.URL == "" && found.Events+found.Orders > 0 {
				fmt.Println("The replaced files leave the disk once footfall serve has run for a few minutes.")
			}
		}
		return err
	})
}

func describeFootprint(found privacy.Footprint) string {
	if found.Events+found.Orders == 0 {
		return "No event or order has this id, in exactly this spelling."
	}
	return fmt.Sprintf("Events: %d. Orders: %d. Ids on the events: %q.", found.Events, found.Orders, found.IDs)
}
