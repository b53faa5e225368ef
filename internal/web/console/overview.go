package console

import (
	"maps"
	"slices"

	"example.com/schedulerd/internal/ops"
)

const recentRuns = 8

type overviewPage struct {
	ops.Attention
	Recent []ops.Run
	folded int // failing schedules that are shown as their sources
}

// Problems counts what needs attention.
func (p overviewPage) Problems() int {
	return len(p.Sources) + p.Counts.Failing - p.folded + p.Counts.Invalid + p.Counts.Overdue
}

// Unlisted counts, by state, the schedules that the page has no room for.
func (p overviewPage) Unlisted() map[string]int {
	more := map[string]int{
		"failing": p.Counts.Failing - p.folded - len(p.Failing),
		"invalid": p.Counts.Invalid - len(p.Invalid),
		"overdue": p.Counts.Overdue - len(p.Overdue),
	}
	maps.DeleteFunc(more, func(_ string, n int) bool { return n <= 0 })
	return more
}

func (v *visit) overview() error {
	if !v.actor.Can(ops.Read) {
		return v.redirect("/tasks")
	}
	attention, err := v.Ops.Attention(v.ctx, v.actor)
	if err != nil {
		return err
	}
	recent, err := v.Ops.Runs(v.ctx, v.actor, ops.RunFilter{State: "over", Limit: recentRuns})
	if err != nil {
		return err
	}
	listed := len(attention.Failing)
	// A feed's schedule fails with its source. The source says more, so it stands for both.
	attention.Failing = slices.DeleteFunc(attention.Failing, func(s ops.Schedule) bool {
		return slices.ContainsFunc(attention.Sources, func(source ops.Source) bool {
			return s.Failure != nil && source.RunID == s.Failure.ID
		})
	})
	return v.render("overview", overviewPage{attention, recent.Items, listed - len(attention.Failing)})
}
