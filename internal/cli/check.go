package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/daemon"
)

func checkCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Check the config, every schedule row, the tables, the file store and the server logins",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			d, err := a.wire()
			if err != nil {
				return err
			}
			findings := d.Check(cmd.Context())
			if err := a.printFindings(findings); err != nil {
				return err
			}
			problems := 0
			for _, f := range findings {
				problems += len(f.Problems)
			}
			if problems > 0 {
				return fmt.Errorf("problems found: %d", problems)
			}
			return nil
		},
	}
}

func (a *app) printFindings(findings []daemon.Finding) error {
	if a.json {
		return a.printJSON(findings)
	}
	var rows [][]string
	for _, f := range findings {
		if len(f.Problems) == 0 {
			rows = append(rows, []string{"ok", f.Subject, f.Note})
		}
		for _, problem := range f.Problems {
			rows = append(rows, []string{"FAIL", f.Subject, problem})
		}
	}
	return a.printTable(rows)
}
