// Footfall is self-hosted product analytics for the logs and order tables that you already have.
//
// Each file of this package adds its commands to root. They hold flags and wiring, and no logic.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "footfall:", plainly(err))
		os.Exit(1)
	}
}

// plainly rewords the errors that any command can meet, and whose own text does not say what happened.
func plainly(err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted")
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		return fmt.Errorf("the connection to the database broke, as when it is killed or restarted: run the command again (%w)", err)
	}
	return err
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
