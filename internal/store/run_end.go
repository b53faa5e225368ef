package store

import (
	"context"
	"database/sql"
	"time"
)

const (
	// endBatch is the most runs that one statement ends.
	endBatch = 500
	// maxRepeats is how often a repeatable job runs again after losing its node.
	maxRepeats = 3
	// maxRetryDelay is where the doubling of a retry's delay stops.
	maxRetryDelay = time.Hour
	// present is how old a run's time may be for it to count as a run for now, with no need to look.
	present = time.Minute
)

// An Ended is a run that has just ended, for what must commit with that.
type Ended struct {
	ID          int64
	Schedule    string
	JobKey      string
	TaskID      string
	Cause       Cause
	ScheduledAt time.Time
	Attempt     int
	Node        string
	Result      Result
	Message     string
	FinishedAt  time.Time
	Cancelled   bool
	Last        bool // no further attempt was queued
	Behind      bool // it completed, but a later fire is still owed
}

// An ending is a locked run and how it ends.
type ending struct {
	run    Run
	status Status
	retry  bool // whether it may have another attempt
	// shutDown is no fault of the job's, so it never ends a repeatable one.
	shutDown bool
}

// endingOf is an ending for good, now.
func (s *Store) endingOf(run Run, result Result, message string) ending {
	return ending{run: run, status: Status{Result: result, Message: message, FinishedAt: s.Now()}}
}

// end is the one way that runs become over.
func (s *Store) end(ctx context.Context, tx *sql.Tx, endings []ending) error {
	if len(endings) == 0 {
		return nil
	}
	alike, ended := map[Status][]int64{}, make([]Ended, len(endings))
	var retries []Run
	var lanes []string
	for i, e := range endings {
		run, status := e.run, e.status
		next, again := e.nextAttempt()
		if again {
			retries = append(retries, next)
		}
		if run.Lane != "" {
			lanes = append(lanes, run.Lane)
		}
		ended[i] = Ended{
			ID: run.ID, Schedule: run.Schedule, JobKey: run.JobKey, TaskID: run.TaskID, Cause: run.Cause, ScheduledAt: run.ScheduledAt,
			Attempt: run.Attempt, Node: run.Node, Result: status.Result, Message: Clip(status.Message, maxMessage),
			FinishedAt: status.FinishedAt, Cancelled: run.cancelled, Last: !again,
		}
		if status.Result == Completed && !run.planned && run.Schedule != "" && status.FinishedAt.Sub(run.ScheduledAt) > present {
			var err error
			if ended[i].Behind, err = s.owesLaterFire(ctx, tx, run); err != nil {
				return err
			}
		}
		if status.Message == run.message {
			status.Message = "" // already stored, and would only split the batch
		}
		alike[status] = append(alike[status], run.ID)
	}
	if err := s.writeStatuses(ctx, tx, alike); err != nil {
		return err
	}
	if err := s.insertRuns(ctx, tx, retries); err != nil {
		return err
	}
	for _, follow := range []func(context.Context, *sql.Tx, []Ended) error{s.endTasks, s.noticeRuns, s.noteLastResults, s.signalChildren} {
		if err := follow(ctx, tx, ended); err != nil {
			return err
		}
	}
	return s.admitEach(ctx, tx, lanes)
}

// nextAttempt is the run that follows this ending, if one does.
func (e ending) nextAttempt() (Run, bool) {
	run, result := e.run, e.status.Result
	if !e.retry || run.cancelled || result == Completed {
		return Run{}, false
	}
	next := Run{NewRun: run.NewRun, Attempt: run.Attempt + 1, retryOf: run.ID, repeatable: run.repeatable, losses: run.losses, planned: run.planned}
	switch {
	case result == Interrupted && run.repeatable && (e.shutDown || run.losses < maxRepeats):
		next.losses++
	case run.Attempt-run.losses >= run.MaxAttempts:
		return Run{}, false
	case result == Aborted && run.RetryDelayS > 0:
		next.notBefore = e.status.FinishedAt.Add(retryDelay(run.RetryDelayS, run.Attempt-run.losses))
	}
	if next.notBefore.IsZero() && !e.status.Lingers {
		next.slot = run.slot // it keeps its place in the lane
	}
	return next, true
}

// retryDelay is the wait after the nth failure. A first delay that is past the cap stays as it is.
func retryDelay(firstS, n int) time.Duration {
	first := time.Duration(firstS) * time.Second
	if first >= maxRetryDelay {
		return first
	}
	return min(first<<min(n-1, 12), maxRetryDelay)
}
