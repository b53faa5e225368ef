package cli

import "github.com/spf13/cobra"

func cronCommands(*app) []*cobra.Command { return nil }
