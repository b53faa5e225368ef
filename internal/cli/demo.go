package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/demo"
)

func demoCommand(a *app) *cobra.Command {
	var options demo.Options
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Load sample files over SFTP into SQLite, then serve the console",
		Long: "Writes a real config, sample files and schedules into a folder, starts an SFTP server on\n" +
			"loopback, and runs the daemon on them. It needs nothing else installed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.configPath != "" {
				return usagef("demo writes its own config; use --dir to say where, or serve to run %s", a.configPath)
			}
			options.Program, options.Version = programName(), buildVersion()
			options.Extra, options.Reload, options.Out = a.extra, hangUps(), a.stdout
			return demo.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Dir, "dir", "schedulerd-demo", "the `FOLDER` to write into")
	cmd.Flags().BoolVar(&options.Once, "once", false, "exit after the first load")
	return cmd
}

// programName is what the user would type to run this program again.
func programName() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/schedulerd"
	}
	return os.Args[0]
}
