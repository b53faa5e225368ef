package cli

import (
	"io"

	"example.com/schedulerd/registry"
)

// An app is what every command shares.
type app struct {
	extra      []registry.Definition
	stdout     io.Writer
	stderr     io.Writer
	configPath string
	json       bool
	parsed     bool // the command line was understood
}

func (a *app) close() error { return nil }
