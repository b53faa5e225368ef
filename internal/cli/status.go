package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/schedulerd/internal/ops"
)

// statusSchedules is how many schedules status shows besides those that need attention.
const statusSchedules = 100

type statusReport struct {
	Counts    ops.Counts     `json:"counts"`
	Nodes     []ops.Node     `json:"nodes"`
	Schedules []ops.Schedule `json:"schedules"`
	Sources   []ops.Source   `json:"sources"`
}

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "status [SCHEDULE]", Short: "Show nodes, schedules and sources, trouble first", Args: cobra.MaximumNArgs(1),
		Long: "Show the nodes; each schedule's error, last success and next fire; and each source's path, outcome and reason.\n" +
			"It lists the schedules that need attention, then the first hundred others. Given a name, it shows that one and its sources.",
		RunE: a.operate(func(ctx context.Context, o operator, args []string) error {
			var report statusReport
			var err error
			if len(args) == 0 {
				report, err = o.statusOfAll(ctx)
			} else {
				report, err = o.statusOf(ctx, args[0])
			}
			if err != nil {
				return err
			}
			nodes, err := o.ops.Nodes(ctx, o.actor)
			if err != nil {
				return err
			}
			report.Nodes, report.Sources = nodes, append([]ops.Source{}, report.Sources...)
			if o.json {
				return o.printJSON(report)
			}
			return o.printStatus(report, len(args) == 0)
		}),
	}
}

func (o operator) statusOfAll(ctx context.Context) (r statusReport, err error) {
	attention, err := o.ops.Attention(ctx, o.actor)
	if err != nil {
		return r, err
	}
	page, err := o.ops.Schedules(ctx, o.actor, ops.ScheduleFilter{Limit: statusSchedules})
	if err != nil {
		return r, err
	}
	r.Counts, r.Schedules = attention.Counts, []ops.Schedule{}
	for _, s := range slices.Concat(attention.Invalid, attention.Failing, attention.Overdue, page.Items) {
		if !slices.ContainsFunc(r.Schedules, func(shown ops.Schedule) bool { return shown.ID == s.ID }) {
			r.Schedules = append(r.Schedules, s)
		}
	}
	r.Sources, err = o.ops.Sources(ctx, o.actor)
	return r, err
}

func (o operator) statusOf(ctx context.Context, name string) (r statusReport, err error) {
	schedule, err := o.ops.Schedule(ctx, o.actor, name)
	if err != nil {
		return r, err
	}
	r.Schedules = []ops.Schedule{schedule}
	if r.Counts, err = o.ops.Counts(ctx, o.actor); err != nil {
		return r, err
	}
	r.Sources, err = o.ops.SourcesOf(ctx, o.actor, schedule)
	return r, err
}

func (o operator) printStatus(r statusReport, all bool) error {
	n := r.Counts
	fmt.Fprintf(o.stdout, "schedules: %d (%d invalid, %d failing, %d overdue, %d paused); runs: %d running, %d queued\n",
		n.Schedules, n.Invalid, n.Failing, n.Overdue, n.Paused, n.Running, n.Queued)
	if n.LiveNodes == 0 {
		fmt.Fprintln(o.stdout, "no node is serving, so nothing fires; start `schedulerd serve`")
	}
	err := cmp.Or(
		printSection(o.app, r.Nodes, []string{"NODE", "KIND", "VERSION", "STATE", "RUNNING", "STARTED", "LAST SEEN"}, o.nodeRow),
		printSection(o.app, r.Schedules, []string{"SCHEDULE", "STATE", "LAST SUCCESS", "NEXT FIRE", "PROBLEM"}, o.scheduleRow),
		printSection(o.app, r.Sources, []string{"SOURCE", "OUTCOME", "LAST SUCCESS", "READ", "PATH", "REASON"}, o.sourceRow),
	)
	if hidden := n.Schedules - len(r.Schedules); all && hidden > 0 {
		fmt.Fprintf(o.stdout, "\n%d more schedules are not shown; `schedulerd schedule list` has them all\n", hidden)
	}
	return err
}

func printSection[T any](a *app, items []T, heading []string, row func(T) []string) error {
	if len(items) == 0 {
		return nil
	}
	fmt.Fprintln(a.stdout)
	return printList(a, items, heading, row)
}

func (o operator) nodeRow(n ops.Node) []string {
	state := "lost"
	if n.Live {
		state = "live"
	}
	return []string{n.ID, n.Kind, n.Version, state, fmt.Sprintf("%d/%d", n.Running, n.Workers), o.when(n.StartedAt), o.when(n.SeenAt)}
}

func (o operator) scheduleRow(s ops.Schedule) []string {
	problem := s.Error
	if f := s.Failure; problem == "" && f != nil {
		problem = outcome(ops.Run{ID: f.ID, State: f.State, Result: f.Result, Message: f.Message})
	}
	return []string{s.Name, standing(s), o.when(s.LastSuccess), o.when(s.NextFireAt), problem}
}

func (o operator) sourceRow(s ops.Source) []string {
	return []string{
		s.Feed + "/" + s.Source, cmp.Or(string(s.Outcome), "never run"), o.when(s.LastSuccess),
		strconv.FormatInt(s.Read, 10), cmp.Or(s.Path, s.Pattern), s.Reason,
	}
}
