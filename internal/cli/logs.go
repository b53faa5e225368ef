package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func logsCommand(a *app) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use: "logs ID", Short: "Print a run's log", Args: cobra.ExactArgs(1),
		Long: "Print a run's log, and then on stderr how the run stands. With --json, each line is an object.",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			id, err := parseRunID(args[0])
			if err != nil {
				return err
			}
			if err := o.printLog(ctx, id, follow); !follow || ctx.Err() == nil { // Ctrl-C is how following ends.
				return err
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep printing until the run is over")
	return cmd
}

func (o operator) printLog(ctx context.Context, id int64, follow bool) error {
	for after := int64(0); ; {
		// The run is read first: once it is over, the lines read after that are all of them.
		run, err := o.ops.Run(ctx, o.actor, id)
		if err != nil {
			return err
		}
		lines, err := o.ops.Logs(ctx, o.actor, id, after, ops.MaxLimit)
		if err != nil {
			return err
		}
		for _, line := range lines {
			if err := o.printLogLine(line); err != nil {
				return err
			}
			after = line.ID
		}
		if len(lines) == ops.MaxLimit {
			continue
		}
		if run.Over() || !follow {
			fmt.Fprintln(o.stderr, outcome(run))
			return nil
		}
		if err := untilNextPoll(ctx); err != nil {
			return err
		}
	}
}

func (o operator) printLogLine(line ops.LogLine) error {
	if o.json {
		return o.printJSON(line)
	}
	parts := strings.Split(line.Message, "\n") // A stack trace keeps its lines.
	for i, part := range parts {
		parts[i] = oneLine(part)
	}
	at := line.At.In(o.ops.Zone()).Format("2006-01-02T15:04:05.000Z07:00")
	_, err := fmt.Fprintf(o.stdout, "%s %-5s %s\n", at, line.Level, strings.Join(parts, "\n    "))
	return err
}
