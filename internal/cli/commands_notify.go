package cli

import "github.com/spf13/cobra"

func notifyCommands(*app) []*cobra.Command { return nil }
