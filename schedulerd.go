// Package schedulerd is the entry point of a schedulerd binary, with or without jobs of your own.
package schedulerd

import (
	"os"
	"runtime"

	"example.com/schedulerd/internal/cli"
	"example.com/schedulerd/registry"
)

// Main runs the command line with the built-in jobs and extra, and exits.
func Main(extra ...registry.Definition) {
	// Rows stream through a small heap, which would be collected hundreds of times a second.
	// The ballast is never touched, so it takes no memory itself.
	ballast := make([]byte, 12<<20)
	code := cli.Run(os.Args[1:], extra)
	runtime.KeepAlive(ballast)
	os.Exit(code)
}
