package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func scheduleAddCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a schedule, unless it could not run", Args: cobra.ExactArgs(1),
		Example: `  schedulerd schedule add nightly --cron "0 30 2 * * ?" --job ingest --params '{"feed": "base_station"}'`,
	}
	given := specFlags(cmd)
	cmd.RunE = a.operate(func(ctx context.Context, o operator, args []string) error {
		spec := given().Apply(ops.DefaultSpec())
		spec.Name = args[0]
		schedule, err := o.ops.CreateSchedule(ctx, o.actor, spec)
		if err != nil {
			return err
		}
		return o.printSaved(ctx, "added", schedule)
	})
	cmd.MarkFlagsOneRequired("cron", "run-after")
	cobra.CheckErr(cmd.MarkFlagRequired("job"))
	return cmd
}

func scheduleSetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "set NAME", Short: "Change, rename, pause or resume a schedule", Args: cobra.ExactArgs(1),
		Long:    `Change a schedule. What no flag names stays as it is, and "" returns a setting to its default.`,
		Example: "  schedulerd schedule set nightly --cron \"0 0 3 * * ?\"\n  schedulerd schedule set nightly --enabled=false",
	}
	given := specFlags(cmd)
	name := cmd.Flags().String("name", "", "a new `NAME`")
	cmd.RunE = a.operate(func(ctx context.Context, o operator, args []string) error {
		change := given()
		if change.Name = ifGiven(cmd, "name", name); change == (ops.ScheduleChange{}) {
			return usagef("say what to change, such as --cron or --enabled=false")
		}
		schedule, err := o.ops.ChangeSchedule(ctx, o.actor, args[0], change)
		if err != nil {
			return err
		}
		return o.printSaved(ctx, "changed", schedule)
	})
	return cmd
}

// specFlags adds a flag for each column, and returns a function that gives those that were used.
func specFlags(cmd *cobra.Command) func() ops.ScheduleChange {
	f, p := cmd.Flags(), ops.DefaultSpec()
	f.SortFlags = false
	f.StringVar(&p.Cron, "cron", "", "when to fire: an `EXPR` of five, six or seven fields, or a macro")
	f.StringVar(&p.RunAfter, "run-after", "", "instead of a cron: the `NAMES` of schedules to follow, separated by commas")
	f.StringVar(&p.JobKey, "job", "", "the job's `KEY`")
	params := f.String("params", "", "the job's params, as `JSON`")
	f.BoolVar(&p.Enabled, "enabled", p.Enabled, "--enabled=false pauses it")
	f.StringVar(&p.Description, "description", "", "any `TEXT`")
	f.StringVar(&p.Timezone, "zone", "", "its time `ZONE` (default the config's)")
	f.StringVar(&p.CronDialect, "dialect", "", "the `DIALECT` of six fields: spring or quartz (default the config's)")
	f.StringVar(&p.Calendar, "calendar", "", "a calendar's `NAME`, or none (default the config's)")
	f.StringVar(&p.Overlap, "overlap", p.Overlap, "the `POLICY` while its last run is live: skip, queue or allow")
	f.StringVar(&p.Misfire, "misfire", p.Misfire, "the `POLICY` after downtime: run_once, skip or run_all")
	f.Var((*seconds)(&p.TimeoutS), "timeout", "stop a run after this long, such as 90 or 2h; 0 is never")
	f.IntVar(&p.MaxAttempts, "max-attempts", p.MaxAttempts, "try a run up to `N` times")
	f.Var((*seconds)(&p.RetryDelayS), "retry-delay", "the wait before the first retry, which then doubles")
	return func() ops.ScheduleChange {
		return ops.ScheduleChange{
			Cron:        ifGiven(cmd, "cron", &p.Cron),
			RunAfter:    ifGiven(cmd, "run-after", &p.RunAfter),
			JobKey:      ifGiven(cmd, "job", &p.JobKey),
			Params:      ifGiven(cmd, "params", new(json.RawMessage(*params))),
			Enabled:     ifGiven(cmd, "enabled", &p.Enabled),
			Description: ifGiven(cmd, "description", &p.Description),
			Timezone:    ifGiven(cmd, "zone", &p.Timezone),
			CronDialect: ifGiven(cmd, "dialect", &p.CronDialect),
			Calendar:    ifGiven(cmd, "calendar", &p.Calendar),
			Overlap:     ifGiven(cmd, "overlap", &p.Overlap),
			Misfire:     ifGiven(cmd, "misfire", &p.Misfire),
			TimeoutS:    ifGiven(cmd, "timeout", &p.TimeoutS),
			MaxAttempts: ifGiven(cmd, "max-attempts", &p.MaxAttempts),
			RetryDelayS: ifGiven(cmd, "retry-delay", &p.RetryDelayS),
		}
	}
}

func ifGiven[T any](cmd *cobra.Command, flag string, value *T) *T {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	return value
}

// printSaved confirms an edit with when the schedule will now run, which is what shows a wrong cron.
func (o operator) printSaved(ctx context.Context, verb string, s ops.Schedule) error {
	if o.json {
		return o.printJSON(s)
	}
	outlook := "it is paused"
	if s.Enabled && s.RunAfter != "" {
		outlook = "it runs after " + s.RunAfter
	} else if s.Enabled {
		outlook = o.nextFires(ctx, s)
	}
	fmt.Fprintln(o.stdout, oneLine(verb+" "+s.Name+"; "+outlook))
	return nil
}

func (o operator) nextFires(ctx context.Context, s ops.Schedule) string {
	fires, err := o.ops.NextFires(ctx, o.actor, s.ScheduleSpec, 2)
	if err != nil {
		return "it cannot fire: " + err.Error()
	}
	if len(fires.Times) == 0 {
		return "it has no fires left"
	}
	const layout = "Mon 2006-01-02 15:04:05"
	text := "it fires on " + fires.Times[0].Format(layout)
	for _, at := range fires.Times[1:] {
		text += ", then " + at.Format(layout)
	}
	return text + " (" + fires.Zone + ")"
}
