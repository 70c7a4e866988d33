// Footfall is self-hosted product analytics for the logs and order tables that you already have.
//
// Its commands hold flags and wiring, and no logic.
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

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "footfall",
		Short:         "Product analytics for the logs and order tables that you already have",
		Version:       buildVersion,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		serveCommand(), demoCommand(),
		loadCommand(), loadsCommand(), unloadCommand(), rejectsCommand(), shopCommand(), lookupCommand(),
		reportCommand(), exportCommand(), sqlCommand(), mcpCommand(),
		projectCommand(), userCommand(), keyCommand(), eraseCommand(),
		backupCommand(), restoreCommand(), doctorCommand(), readyCommand(), versionCommand(),
	)
	addGlobalFlags(root)
	refuseUnknownCommands(root)
	completeProjectFlags(root)
	return root
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	cobra.OnInitialize(startLogging)
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "footfall:", explainError(err))
		os.Exit(1)
	}
}

// explainError rewords the errors that any command can meet, and whose own text does not say what happened.
func explainError(err error) error {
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
