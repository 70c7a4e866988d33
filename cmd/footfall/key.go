package main

import (
	"context"
	"fmt"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"footfall/store"
	"footfall/store/catalog"
)

func keyCommand() *cobra.Command {
	key := &cobra.Command{Use: "key", Short: "Create, list and revoke API keys"}
	addProjectFlag(key)
	key.AddCommand(keyCreateCommand(), &cobra.Command{
		Use: "list", Short: "List a project's keys", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return withProject(cmd, listKeys) },
	}, &cobra.Command{
		Use: "revoke ID", Short: "Revoke a key, given whole or by the id in the list", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withProject(cmd,
				func(ctx context.Context, project *store.Project) error { return project.Keys().Revoke(ctx, args[0]) })
		},
	})
	return key
}

func keyCreateCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "create", Short: "Create a key and print it, this once", Args: cobra.NoArgs}
	scope := cmd.Flags().String("scope", "", "read for the report API, write for sending events")
	label := cmd.Flags().String("label", "", "what the key is for")
	cobra.CheckErr(cmd.MarkFlagRequired("scope"))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return withStore(cmd, func(ctx context.Context, s *store.Store) error {
			project, err := projectToLoad(ctx, s, cmd.Flag("project").Value.String())
			if err != nil {
				return err
			}
			secret, err := project.Keys().Create(ctx, catalog.Scope(*scope), *label)
			if err == nil {
				fmt.Println(secret)
			}
			return err
		})
	}
	return cmd
}

func listKeys(ctx context.Context, project *store.Project) error {
	keys, err := project.Keys().List(ctx)
	if err != nil {
		return err
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "id\tscope\tcreated\tlabel")
	for _, key := range keys {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", key.ID, key.Scope, key.Created.In(project.Location).Format(time.RFC3339),
			key.Label)
	}
	return out.Flush()
}
