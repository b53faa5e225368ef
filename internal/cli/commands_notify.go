package cli

import "github.com/spf13/cobra"

func notifyCommands(a *app) []*cobra.Command {
	notify := &cobra.Command{
		Use:   "notify",
		Short: "Try the notify targets",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return usagef("notify needs a command; try schedulerd notify test")
		},
	}
	notify.AddCommand(notifyTestCommand(a))
	return []*cobra.Command{notify}
}
