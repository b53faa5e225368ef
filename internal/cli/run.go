package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/store"
)

const pollEvery = 100 * time.Millisecond

func runCommand(a *app) *cobra.Command {
	var at, from, to string
	var wait bool
	cmd := &cobra.Command{
		Use: "run SCHEDULE", Short: "Queue a run now, or a backfill", Args: cobra.ExactArgs(1),
		Long: "Queue a run of a schedule, paused or not, and print its id. A serving node runs it.\n" +
			"A time with no offset is in the schedule's zone. A bare date in --to includes that whole day;\n" +
			"in --at it is the day's fire if there is just one, and otherwise midnight.",
		Example: "  schedulerd run nightly --wait\n  schedulerd run nightly --from 2027-01-01 --to 2027-01-07",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			request, err := o.runRequest(ctx, args[0], at, from, to)
			if err != nil {
				return err
			}
			ids, err := o.ops.RunSchedule(ctx, o.actor, args[0], request)
			if err != nil {
				return err
			}
			if counts, err := o.ops.Counts(ctx, o.actor); err == nil && counts.LiveNodes == 0 {
				fmt.Fprintln(o.stderr, "no node is serving, so this waits in the queue; start `schedulerd serve`")
			}
			if wait {
				return o.waitForAll(ctx, ids)
			}
			return o.printQueued(ids)
		}),
	}
	cmd.Flags().StringVar(&at, "at", "", "run as if scheduled at this `TIME`")
	cmd.Flags().StringVar(&from, "from", "", "run once for each fire from this `TIME`")
	cmd.Flags().StringVar(&to, "to", "", "and up to this `TIME`")
	cmd.Flags().BoolVar(&wait, "wait", false, "wait, through any retries, and exit 1 unless every run completes")
	cmd.MarkFlagsRequiredTogether("from", "to")
	cmd.MarkFlagsMutuallyExclusive("at", "from")
	return cmd
}

func (o operator) runRequest(ctx context.Context, name, at, from, to string) (r ops.RunRequest, err error) {
	zone, err := o.ops.ScheduleZone(ctx, o.actor, name)
	if err != nil {
		return r, err
	}
	var errs [3]error
	var endOfAt time.Time
	r.At, endOfAt, errs[0] = parseTime("at", at, zone)
	r.From, _, errs[1] = parseTime("from", from, zone)
	_, r.To, errs[2] = parseTime("to", to, zone)
	if err = cmp.Or(errs[:]...); err == nil && endOfAt.After(r.At) {
		r.At, err = o.fireOfDay(ctx, name, r.At, endOfAt)
	}
	return r, err
}

// fireOfDay is the schedule's one fire on a day, so that a run for the date stands for that
// fire in run_after and in alerts. With no fire, or several, it is the start of the day.
func (o operator) fireOfDay(ctx context.Context, name string, start, end time.Time) (time.Time, error) {
	d := o.daemon
	row, err := d.Store.Schedule(ctx, name)
	if err != nil {
		return start, err
	}
	checker, err := planner.NewChecker(ctx, d.Store, d.Jobs, d.Config.Planning)
	if err != nil {
		return start, err
	}
	if plan, err := checker.Plan(row); err == nil { // queueing reports an invalid row
		fire := plan.Next(start.Add(-time.Nanosecond))
		if next := plan.Next(fire); !fire.IsZero() && !fire.After(end) && (next.IsZero() || next.After(end)) {
			return fire, nil
		}
	}
	return start, nil
}

func (o operator) printQueued(ids []int64) error {
	if o.json {
		return o.printJSON(ops.QueuedAs(ids))
	}
	for _, id := range ids {
		fmt.Fprintln(o.stdout, id)
	}
	return nil
}

func (o operator) waitForAll(ctx context.Context, ids []int64) error {
	var runs []ops.Run
	failed := 0
	for _, id := range ids {
		run, err := o.waitFor(ctx, id)
		if ctx.Err() != nil {
			return fmt.Errorf("stopped waiting; run %d goes on, and `schedulerd cancel` stops it", cmp.Or(run.ID, id))
		} else if err != nil {
			return err
		}
		if runs = append(runs, run); run.Result != string(store.Completed) {
			failed++
		}
		if !o.json {
			fmt.Fprintln(o.stdout, outcome(run))
		}
	}
	if o.json {
		if err := o.printJSON(runs); err != nil {
			return err
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d runs did not complete", failed, len(runs))
	}
	return nil
}

// waitFor returns the last attempt of a run, once that is over.
func (o operator) waitFor(ctx context.Context, id int64) (ops.Run, error) {
	progress, finish := o.progressBar()
	defer finish()
	for {
		run, err := o.ops.Run(ctx, o.actor, id)
		if err != nil {
			return run, err
		}
		if run.Over() {
			if id, err = o.ops.NextAttempt(ctx, o.actor, id); id == 0 || err != nil {
				return run, err
			}
			fmt.Fprintf(o.stderr, "%s; run %d tries again\n", outcome(run), id)
		}
		progress(run.ProgressDone, run.ProgressTotal, cmp.Or(run.ProgressMessage, run.State))
		if err := untilNextPoll(ctx); err != nil {
			return run, err
		}
	}
}

func untilNextPoll(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pollEvery):
		return nil
	}
}

// outcome says in a line how a run stands.
func outcome(run ops.Run) string {
	text := fmt.Sprintf("run %d %s", run.ID, cmp.Or(run.Result, "is "+run.State))
	if run.Message != "" {
		text += ": " + oneLine(run.Message)
	}
	return text
}
