package cli

import "github.com/spf13/cobra"

func feedCommands(a *app) []*cobra.Command {
	return []*cobra.Command{ingestCommand(a), rejectsCommand(a)}
}
