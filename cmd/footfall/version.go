package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// buildVersion is set by make, through the linker.
var buildVersion = "unknown"

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("footfall %s (%s%s, %s/%s)\n", buildVersion, commit(), runtime.Version(), runtime.GOOS,
				runtime.GOARCH)
		},
	}
}

func commit() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("commit %.10s, ", setting.Value)
			}
		}
	}
	return ""
}
