package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by the linker in a release build.
var release string

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	return cmp.Or(release, info.Main.Version)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print nod's version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "nod %s %s/%s\n", version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
