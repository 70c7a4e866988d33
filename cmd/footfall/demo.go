package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"footfall/demo"
	"footfall/store"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo", Args: cobra.NoArgs,
		Short: "Serve public projects with 90 days of a fictional shop and a fictional business product",
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withStore(cmd, func(ctx context.Context, s *store.Store) error {
				if err := demo.Install(ctx, s, "", time.Now(),
					func(message string) { fmt.Fprintln(os.Stderr, message) }); err != nil {
					return err
				}
				return serve(ctx, s)
			})
		},
	}
	addListenFlag(cmd)
	return cmd
}
