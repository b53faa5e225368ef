package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/daemon"
)

func serveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Migrate the database, then run the daemon",
		Long: "Migrates the database, then runs schedules, file tasks, the API and the console.\n\n" +
			"SIGHUP reloads the config; a bad one leaves the old in force. SIGTERM stops claiming,\n" +
			"waits shutdown_grace for live runs, then interrupts them.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reload := hangUps()
			d, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			return d.Serve(cmd.Context(), daemon.ServeOptions{Reload: reload})
		},
	}
}

// hangUps turns SIGHUP, which would end the process, into requests to reload.
func hangUps() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}
