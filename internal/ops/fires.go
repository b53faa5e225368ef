package ops

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/store"
)

// Fires are a schedule's coming times, in its zone.
type Fires struct {
	Zone  string      `json:"timezone"`
	Times []time.Time `json:"times" nullable:"false"`
}

// NextFires previews at most n fires of a spec, of which only the timing is read.
func (s *Service) NextFires(ctx context.Context, a Actor, spec ScheduleSpec, n int) (Fires, error) {
	if err := a.Need(Read); err != nil {
		return Fires{}, err
	}
	plan, err := s.plan(ctx, spec)
	if err != nil {
		return Fires{}, err
	}
	fires := Fires{Zone: plan.Zone.String(), Times: []time.Time{}}
	for at := plan.Next(s.store().Now()); !at.IsZero() && len(fires.Times) < pageSize(n); at = plan.Next(at) {
		fires.Times = append(fires.Times, at.In(plan.Zone))
	}
	return fires, nil
}

func (s *Service) plan(ctx context.Context, spec ScheduleSpec) (planner.Plan, error) {
	checker, err := s.checker(ctx)
	if err != nil {
		return planner.Plan{}, err
	}
	plan, err := checker.Plan(spec.Row())
	return plan, invalidRow(err)
}

// ScheduleZone is the zone in which a schedule reads the clock.
func (s *Service) ScheduleZone(ctx context.Context, a Actor, name string) (*time.Location, error) {
	schedule, err := s.Schedule(ctx, a, name)
	if err != nil {
		return nil, err
	}
	plan, err := s.plan(ctx, schedule.ScheduleSpec)
	return plan.Zone, err
}

// RunRequest says for which scheduled times to run. The zero value is now.
type RunRequest struct {
	At   time.Time `json:"at,omitzero" doc:"Run once, as if scheduled at this time"`
	From time.Time `json:"from,omitzero" doc:"With to: run once for each fire between them, both included"`
	To   time.Time `json:"to,omitzero"`
}

// Queued is how the API and the command line report runs that were queued.
type Queued struct {
	ID  int64   `json:"id" doc:"The first run"`
	IDs []int64 `json:"ids" nullable:"false" doc:"Every run, in order"`
}

// QueuedAs reports one or more runs.
func QueuedAs(ids []int64) Queued { return Queued{ids[0], ids} }

// RunSchedule queues at least one run of a schedule, paused or not, and returns their ids in order.
func (s *Service) RunSchedule(ctx context.Context, a Actor, name string, r RunRequest) (ids []int64, err error) {
	if err := a.Need(Change); err != nil {
		return nil, err
	}
	row, err := s.store().Schedule(ctx, name)
	if err != nil {
		return nil, scheduleError(err, name, name)
	}
	plan, err := s.checkRow(ctx, row)
	if err != nil {
		return nil, err
	}
	if job, ok := s.deps().Jobs.Job(row.JobKey); ok { // No planner may have seen the row yet.
		row.Entry, row.Edited = job.Entry([]byte(row.Params)), false
	}
	cause, times, err := r.times(plan, s.store().Now())
	if err != nil {
		return nil, err
	}
	err = s.record(ctx, a, "schedule.run", name, func(tx *sql.Tx) (string, error) {
		if ids, err = s.store().QueueRuns(ctx, tx, row, cause, times...); err != nil {
			return "", err
		}
		first, last := times[0].In(plan.Zone).Format(time.RFC3339), times[len(times)-1].In(plan.Zone).Format(time.RFC3339)
		if len(ids) == 1 {
			return fmt.Sprintf("run %d, for %s", ids[0], first), nil
		}
		return fmt.Sprintf("%d runs from run %d, for %s to %s", len(ids), ids[0], first, last), nil
	})
	return ids, err
}

func (r RunRequest) times(plan planner.Plan, now time.Time) (store.Cause, []time.Time, error) {
	if err := checkYears(r.At, r.From, r.To); err != nil {
		return "", nil, err
	}
	switch {
	case r.From.IsZero() && r.To.IsZero() && r.At.IsZero():
		return store.CauseManual, []time.Time{now}, nil
	case r.From.IsZero() && r.To.IsZero():
		return store.CauseManual, []time.Time{r.At}, nil
	case r.From.IsZero() || r.To.IsZero() || !r.At.IsZero():
		return "", nil, refuse(ErrInvalid, "give either at, or both from and to")
	}
	times, err := plan.Between(r.From, r.To)
	if err != nil {
		return "", nil, refuse(ErrInvalid, "%v", err)
	}
	return store.CauseBackfill, times, nil
}
