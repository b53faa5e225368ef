package cli

import "github.com/spf13/cobra"

func cronCommands(a *app) []*cobra.Command { return []*cobra.Command{nextCommand(a)} }
