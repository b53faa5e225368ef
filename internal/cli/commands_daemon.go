package cli

import "github.com/spf13/cobra"

func daemonCommands(a *app) []*cobra.Command {
	return []*cobra.Command{serveCommand(a), demoCommand(a), migrateCommand(a), checkCommand(a), jobsCommand(a), versionCommand(a)}
}
