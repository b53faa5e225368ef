package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func historyCommand(a *app) *cobra.Command {
	var filter ops.RunFilter
	var since, until string
	var limit int
	cmd := &cobra.Command{
		Use: "history [SCHEDULE]", Short: "List runs, newest first", Args: cobra.MaximumNArgs(1),
		Example: "  schedulerd history nightly --result aborted --since 2027-01-01",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) (err error) {
			if len(args) > 0 {
				filter.Schedule = args[0]
			}
			if filter.Since, filter.Until, err = o.period(since, until); err != nil {
				return err
			}
			runs, more, err := readPages(limit, func(size int) ([]ops.Run, bool, error) {
				filter.Limit = size
				page, err := o.ops.Runs(ctx, o.actor, filter)
				filter.Before = page.Next
				return page.Items, page.Next != 0, err
			})
			if err != nil {
				return err
			}
			if more && !o.json {
				defer fmt.Fprintf(o.stderr, "there are older runs: add --before %d, or raise --limit\n", filter.Before)
			}
			return o.printRuns(runs)
		}),
	}
	f := cmd.Flags()
	f.StringVar(&filter.State, "state", "", "only those in a `STATE`: queued, running or over")
	f.StringVar(&filter.Result, "result", "", "only those with a `RESULT`: completed, aborted, interrupted or skipped")
	f.StringVar(&since, "since", "", "only those scheduled at this `TIME` or later; 12h is that long ago")
	f.StringVar(&until, "until", "", "only those scheduled up to this `TIME`")
	f.Int64Var(&filter.Before, "before", 0, "go on from the run with this `ID`")
	f.IntVarP(&limit, "limit", "n", 20, "list at most `N`; 0 is all")
	return cmd
}

// period reads --since and --until, both of which include what they name.
func (o operator) period(since, until string) (from, before time.Time, err error) {
	if ago, err := time.ParseDuration(since); err == nil {
		from = time.Now().Add(-ago.Abs())
	} else if from, _, err = parseTime("since", since, o.ops.Zone()); err != nil {
		return from, before, err
	}
	if _, before, err = parseTime("until", until, o.ops.Zone()); !before.IsZero() {
		before = before.Truncate(time.Second).Add(time.Second)
	}
	return from, before, err
}

func (o operator) printRuns(runs []ops.Run) error {
	heading := []string{"ID", "SCHEDULE", "JOB", "CAUSE", "SCHEDULED", "TRY", "TOOK", "RESULT", "MESSAGE"}
	return printList(o.app, runs, heading, func(r ops.Run) []string {
		return []string{
			strconv.FormatInt(r.ID, 10), cmp.Or(r.ScheduleName, "-"), r.JobKey, r.Cause, o.when(r.ScheduledAt),
			strconv.Itoa(r.Attempt), took(r), cmp.Or(r.Result, r.State), cmp.Or(r.Message, r.ProgressMessage),
		}
	})
}

// took is how long a run lasted, or has lasted so far.
func took(r ops.Run) string {
	if r.StartedAt.IsZero() {
		return "-"
	}
	d := r.Duration()
	if !r.Over() {
		d = max(0, time.Since(r.StartedAt))
	}
	if d >= time.Minute {
		return d.Round(time.Second).String()
	}
	return d.Round(time.Millisecond).String()
}
