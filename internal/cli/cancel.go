package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func cancelCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "cancel ID", Short: "Cancel a queued or running run", Args: cobra.ExactArgs(1),
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			id, err := parseRunID(args[0])
			if err != nil {
				return err
			}
			if err := o.ops.CancelRun(ctx, o.actor, id); err != nil {
				return err
			}
			switch run, err := o.ops.Run(ctx, o.actor, id); {
			case err != nil:
				return err
			case o.json:
				return o.printJSON(run)
			case run.Over():
				fmt.Fprintln(o.stdout, outcome(run))
			default:
				fmt.Fprintf(o.stdout, "run %d is being stopped on %s\n", id, oneLine(run.Node))
			}
			return nil
		}),
	}
}
