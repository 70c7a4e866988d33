package main

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"footfall/doctor"
	"footfall/server"
)

func doctorCommand() *cobra.Command {
	var repair bool
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the installation, and say how to mend what is wrong", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadConfig()
			settings.Listen = cmp.Or(listenFlag, settings.Listen)
			visit := doctor.Visit{Settings: settings, Repair: repair, Out: os.Stdout}
			return visit.Run(cmd.Context(), err)
		},
	}
	cmd.Flags().BoolVar(&repair, "repair", false, "undo writes that a crash left half made")
	addListenFlag(cmd)
	return cmd
}

func readyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ready", Short: "Exit with 0 if the server on this machine is ready, for health checks",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadConfig()
			if err != nil {
				return err
			}
			return server.Probe(cmd.Context(), cmp.Or(listenFlag, settings.Listen))
		},
	}
	addListenFlag(cmd)
	return cmd
}
