package cli

import "github.com/spf13/cobra"

func feedCommands(*app) []*cobra.Command { return nil }
