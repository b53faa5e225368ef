package planner

import (
	"context"

	"example.com/schedulerd/internal/store"
)

// validateEdits takes one batch, so that a bulk insert does not hold up fires.
func (p *Planner) validateEdits(ctx context.Context) (done int, err error) {
	if len(p.edited) == 0 {
		if p.edited, err = p.store.EditedSchedules(ctx); err != nil {
			return 0, err
		}
	}
	ids := p.edited[:min(batch, len(p.edited))]
	p.edited = p.edited[len(ids):]
	rows, err := p.store.SchedulesByID(ctx, ids)
	if err != nil {
		return 0, err
	}
	verdicts, err := p.checker.judge(ctx, rows)
	if err != nil {
		return 0, err
	}
	written, _, err := p.settle(ctx, verdicts)
	return written + len(p.edited), err
}

// settle writes the verdicts that change anything, and counts those that it could and could not.
func (p *Planner) settle(ctx context.Context, verdicts []store.Verdict) (written, left int, err error) {
	var changes []store.Verdict
	for _, v := range verdicts {
		if v.Changes() {
			changes = append(changes, v)
		}
	}
	settled, err := p.store.Settle(ctx, changes)
	if err != nil {
		return 0, 0, err
	}
	for _, v := range settled {
		if v.Standing.Error != "" && v.Standing.Error != v.Schedule.Error {
			p.log.Warn("a schedule is invalid", "schedule", v.Schedule.Name, "error", v.Standing.Error)
		}
	}
	return len(settled), len(changes) - len(settled), nil
}
