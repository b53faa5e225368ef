package cli

import (
	"context"
	"fmt"
	"path"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func rejectsCommand(a *app) *cobra.Command {
	var csv bool
	cmd := &cobra.Command{
		Use: "rejects ID", Short: "Print the bad rows of a feed's run", Args: cobra.ExactArgs(1),
		Long: "Print the bad rows of a feed's run, each with its file, line and reason. With --json, each line is an object.",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			id, err := parseRunID(args[0])
			if err != nil {
				return err
			}
			if csv {
				return o.ops.WriteRejects(ctx, o.actor, id, o.stdout)
			}
			return o.printRejects(ctx, id)
		}),
	}
	cmd.Flags().BoolVar(&csv, "csv", false, "write CSV that opens in Excel")
	return cmd
}

func (o operator) printRejects(ctx context.Context, id int64) error {
	for after := int64(0); ; {
		page, err := o.ops.Rejects(ctx, o.actor, id, after, ops.MaxLimit)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			if after == 0 {
				fmt.Fprintf(o.stderr, "run %d has no bad rows\n", id)
			}
			return nil
		}
		for _, reject := range page {
			if after = reject.ID; o.json {
				err = o.printJSON(reject)
			} else {
				where := fmt.Sprintf("%s: %s line %d: %s", reject.Source, path.Base(reject.File), reject.Line, reject.Reason)
				_, err = fmt.Fprintf(o.stdout, "%s\n    %s\n", oneLine(where), oneLine(reject.Text))
			}
			if err != nil {
				return err
			}
		}
	}
}
