// Package schedulerd is the entry point of a schedulerd binary, with or without jobs of your own.
package schedulerd

import (
	"os"

	"example.com/schedulerd/internal/cli"
	"example.com/schedulerd/registry"
)

// Main runs the command line with the built-in jobs and extra, and exits.
func Main(extra ...registry.Definition) {
	os.Exit(cli.Run(os.Args[1:], extra))
}
