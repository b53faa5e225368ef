package cli

import "github.com/spf13/cobra"

func daemonCommands(*app) []*cobra.Command { return nil }
