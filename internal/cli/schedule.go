package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

func scheduleCommand(a *app) *cobra.Command {
	return parentOf("schedule", "List, add, change and remove schedules",
		scheduleListCommand(a), scheduleAddCommand(a), scheduleSetCommand(a), scheduleRemoveCommand(a))
}

func scheduleListCommand(a *app) *cobra.Command {
	var filter ops.ScheduleFilter
	var limit int
	cmd := &cobra.Command{
		Use: "list", Short: "List schedules by name", Args: cobra.NoArgs,
		RunE: a.operate(func(ctx context.Context, o operator, _ []string) error {
			schedules, _, err := readPages(limit, func(size int) ([]ops.Schedule, bool, error) {
				filter.Limit = size
				page, err := o.ops.Schedules(ctx, o.actor, filter)
				filter.After = page.Next
				return page.Items, page.Next != "", err
			})
			if err != nil {
				return err
			}
			heading := []string{"NAME", "WHEN", "JOB", "PARAMS", "STATE", "NEXT FIRE", "ERROR"}
			return printList(a, schedules, heading, func(s ops.Schedule) []string {
				return []string{s.Name, timing(s), s.JobKey, cmp.Or(string(s.Params), "-"), standing(s), o.when(s.NextFireAt), s.Error}
			})
		}),
	}
	cmd.Flags().StringVar(&filter.Search, "search", "", "only those with this `TEXT` in the name, job key or description")
	cmd.Flags().StringVar(&filter.State, "state", "", "only those in a `STATE`: enabled, paused, invalid, failing or overdue")
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "list at most `N`; 0 is all")
	return cmd
}

// timing says when a schedule runs.
func timing(s ops.Schedule) string {
	switch {
	case s.RunAfter != "":
		return "after " + s.RunAfter
	case s.Timezone != "":
		return s.Cron + " (" + s.Timezone + ")"
	}
	return s.Cron
}

// standing is the one word that matters most about a schedule.
func standing(s ops.Schedule) string {
	switch {
	case s.Error != "":
		return "invalid"
	case !s.Enabled:
		return "paused"
	case s.LastRun != nil && s.LastRun.State == "running":
		return "running"
	case s.Failure != nil:
		return "failing"
	}
	return "enabled"
}

func scheduleRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Delete a schedule; its history stays", Args: cobra.ExactArgs(1),
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			if err := o.ops.DeleteSchedule(ctx, o.actor, args[0]); err != nil {
				return err
			}
			return o.printRemoved(args[0])
		}),
	}
}

func (o operator) printRemoved(name string) error {
	if o.json {
		return o.printJSON(struct {
			Removed string `json:"removed"`
		}{name})
	}
	fmt.Fprintln(o.stdout, "removed", oneLine(name))
	return nil
}
