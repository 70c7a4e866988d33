// Footfall is self-hosted product analytics for the logs and order tables that you already have.
//
// Each file of this package adds its commands to root. They hold flags and wiring, and no logic.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

var root = &cobra.Command{
	Use:           "footfall",
	Short:         "Product analytics for the logs and order tables that you already have",
	Version:       buildVersion,
	SilenceUsage:  true,
	SilenceErrors: true,
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	refuseUnknownCommands(root)
	completeProjectFlags(root)
	completeReportParameters()
	cobra.OnInitialize(startLogging)
	err := root.ExecuteContext(ctx)
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "footfall:", err)
		os.Exit(1)
	}
}

// refuseUnknownCommands makes a mistyped subcommand fail. Below the root, cobra would show the help and exit with 0.
func refuseUnknownCommands(parent *cobra.Command) {
	for _, group := range parent.Commands() {
		if group.HasSubCommands() && !group.Runnable() {
			group.Args = cobra.NoArgs
			group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}
