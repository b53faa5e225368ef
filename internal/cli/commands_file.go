package cli

import "github.com/spf13/cobra"

func fileCommands(*app) []*cobra.Command { return nil }
