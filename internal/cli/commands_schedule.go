package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func scheduleCommands(a *app) []*cobra.Command {
	return []*cobra.Command{
		statusCommand(a), scheduleCommand(a), runCommand(a), cancelCommand(a),
		historyCommand(a), logsCommand(a), calendarCommand(a), auditCommand(a), nextCommand(a),
	}
}

// An operator is the command line acting on schedules and runs, as its system user.
type operator struct {
	*app
	ops   *ops.Service
	actor ops.Actor
}

// operate makes a command's RunE of fn.
func (a *app) operate(fn func(ctx context.Context, o operator, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		d, err := a.openExisting(cmd.Context())
		if err != nil {
			return err
		}
		err = fn(cmd.Context(), operator{a, d.Ops, ops.LocalActor()}, args)
		if errors.Is(err, ops.ErrInvalid) {
			return usage(err)
		}
		return err
	}
}

// parentOf makes a command that only holds others. A word that names none of them is bad usage.
func parentOf(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}

// printList prints items as a JSON array, or as a table with a row for each.
func printList[T any](a *app, items []T, heading []string, row func(T) []string) error {
	if a.json {
		return a.printJSON(append([]T{}, items...))
	}
	rows := [][]string{heading}
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return a.printTable(rows)
}

// readPages gathers up to limit items, or all if that is 0, and reports whether there are more.
// next reads the following page, of at most size items.
func readPages[T any](limit int, next func(size int) (items []T, more bool, err error)) (all []T, more bool, err error) {
	if limit < 0 {
		return nil, false, usagef("--limit must be 0, for all, or more")
	}
	for more = true; more && (limit == 0 || len(all) < limit); {
		size := ops.MaxLimit
		if limit > 0 {
			size = min(size, limit-len(all))
		}
		var items []T
		if items, more, err = next(size); err != nil {
			return nil, false, err
		}
		all = append(all, items...)
	}
	return all, more, nil
}

func parseRunID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, usagef("%q is not a run's id; `schedulerd history` lists them", text)
	}
	return id, nil
}
