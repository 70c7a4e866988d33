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
		Use: "erase ID", Short: "Remove a person from every table, for good", Args: cobra.ExactArgs(1), RunE: erase,
		Long: "Remove a person from every table, and refuse their data from now on. ID is a user's or a visitor's.\n" +
			"An account's id removes all of its users.",
	}
	cmd.Flags().Bool("account", false, "take the id for an account's, even if a user has it too")
	addProjectFlag(cmd)
	addYesFlag(cmd)
	return cmd
}

func erase(cmd *cobra.Command, args []string) error {
	subject := privacy.Subject{ID: args[0]}
	subject.IsAccount, _ = cmd.Flags().GetBool("account")
	return withProject(cmd, func(ctx context.Context, project *store.Project) error {
		found, err := subject.Footprint(ctx, project)
		if err != nil {
			return err
		}
		warning := fmt.Sprintf("This erases %q from project %s. %s", subject.ID, project.Name, describeFootprint(found))
		if err := confirm(cmd, warning, "erase"); err != nil {
			return err
		}
		if found, err = subject.Erase(ctx, project); err == nil {
			fmt.Printf("Erased %q, whose data is refused from now on. %s\n", subject.ID, describeFootprint(found))
			if project.Store.Config.ClickHouse.URL == "" && found.Events+found.Orders > 0 {
				fmt.Println("The replaced files leave the disk once footfall serve has run for a few minutes.")
			}
		}
		return err
	})
}

func describeFootprint(found privacy.Footprint) string {
	text := "No event or order has this id, in exactly this spelling."
	if found.Events+found.Orders > 0 {
		text = fmt.Sprintf("Users: %d. Events: %d. Orders: %d. Ids on the events: %s.",
			found.Users, found.Events, found.Orders, firstIDs(found.IDs))
	}
	for _, account := range found.SharedAccounts {
		text += fmt.Sprintf("\nThe account %q and its orders stay. Other users who have it: %d. "+
			"To erase them all, run: footfall erase --account ID", account.ID, account.OtherUsers)
	}
	return text
}

func firstIDs(ids []string) string {
	const most = 20
	if len(ids) > most {
		return fmt.Sprintf("%q and %d more", ids[:most], len(ids)-most)
	}
	return fmt.Sprintf("%q", ids)
}
