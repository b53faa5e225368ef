package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func migrateCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create or upgrade schedulerd's tables",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.wire()
			if err != nil {
				return err
			}
			applied, err := d.Migrate(cmd.Context())
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(struct {
					Applied []string `json:"applied"`
				}{append([]string{}, applied...)})
			}
			for _, name := range applied {
				fmt.Fprintln(a.stdout, "applied", name)
			}
			fmt.Fprintln(a.stdout, d.Config.Database, "is up to date")
			return nil
		},
	}
}
