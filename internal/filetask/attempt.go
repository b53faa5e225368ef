package filetask

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/schedulerd/ingest/records"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// An attempt is one run's work on a task.
type attempt struct {
	*Service
	run     *registry.Run
	task    store.Task // as it would be saved; Committed says what has been done
	lang    language
	data    businessData
	at      time.Time // when the task was made or scheduled, so the same for every attempt
	retries int       // how many more times a broken connection starts the work again
}

// errUnsettled stops a run that cannot tell what it has committed. The task's row can, and words the ending.
var errUnsettled = errors.New("the database could not be reached")

// wrapUpTime is how long a cancelled task has to save its result.
const wrapUpTime = 2 * time.Minute

// perform does a task's work and ends the task, unless another run is to carry on with it.
func (s *Service) perform(ctx context.Context, run *registry.Run, t *taskType, work func(context.Context, *attempt) error) error {
	a := &attempt{Service: s, run: run}
	for a.retries = 3; ; a.retries-- {
		if err := persist(ctx, func() error { return a.start(ctx, t) }); err != nil {
			return err
		}
		if a.task.Status != StatusProcessing {
			return a.report(nil)
		}
		var err error
		if a.data, err = parseBusinessData(a.task.BusinessData, a.lang); err == nil {
			err = work(ctx, a)
		}
		switch {
		case abandoned(ctx, err):
			return err
		case !a.startsAgain(ctx, err):
			return a.finish(ctx, err)
		}
		run.Log.Warn("going on from the last commit", "error", err)
		if err := sleep(ctx, time.Second<<(3-a.retries)); err != nil {
			return err
		}
	}
}

func (a *attempt) start(ctx context.Context, t *taskType) (err error) {
	phase := phaseChecking
	if t.Kind == KindExport {
		phase = phaseExporting
	}
	if a.task, err = a.store.StartTask(ctx, a.run.TaskID, a.run.ID, phase); err != nil {
		return fmt.Errorf("task %s: %w", a.run.TaskID, err)
	}
	a.lang, a.at = languageOf(a.task.Lang, t.lang), cmp.Or(a.task.CreatedTime, a.run.ScheduledAt).In(a.zone)
	return nil
}

// abandoned reports whether the task is no longer this run's to end.
func abandoned(ctx context.Context, err error) bool {
	if err == nil {
		return false
	}
	shutDown := ctx.Err() != nil && !cancelled(ctx, nil)
	return shutDown || errors.Is(err, registry.ErrLost) || errors.Is(err, store.ErrTaskTaken) || errors.Is(err, errUnsettled)
}

func cancelled(ctx context.Context, err error) bool {
	return errors.Is(context.Cause(ctx), registry.ErrCancelled) || errors.Is(err, registry.ErrCancelled)
}

func (a *attempt) startsAgain(ctx context.Context, err error) bool {
	return a.retries > 0 && ctx.Err() == nil && transient(err)
}

// finish ends the task. failure is why it fails, or nil.
func (a *attempt) finish(ctx context.Context, failure error) error {
	a.task.Status, a.task.ResultMessage = StatusCompleted, a.task.Committed
	if failure != nil {
		if cancelled(ctx, failure) {
			failure = registry.ErrCancelled
		}
		a.task.Status = StatusFail
		a.task.ResultMessage = semicolon.join(a.lang, a.explain(failure), cmp.Or(a.task.Committed, sayNothing.in(a.lang)))
	}
	ctx, stop := outlive(ctx, wrapUpTime)
	defer stop()
	if err := persist(ctx, func() error { return a.store.FinishTask(ctx, a.task) }); err != nil {
		return errors.Join(failure, err)
	}
	return a.report(failure)
}

// isFault tells the server's own failure from one that the task's owner can put right.
// Its text may name hosts, tables and other users' rows, and so is for operators.
func isFault(failure error) bool {
	_, inFile := errors.AsType[*records.FileError](failure)
	return failure != nil && !inFile && !errors.Is(failure, ErrInvalid) && registry.Refusals(failure) == nil
}

// explain words a failure for the task's owner.
func (a *attempt) explain(failure error) string {
	switch {
	case errors.Is(failure, registry.ErrCancelled):
		return sayCancelled.in(a.lang)
	case isFault(failure):
		return sayFault.in(a.lang, a.run.ID)
	}
	return clip(records.Message(failure, string(a.lang)), maxReason)
}

// report gives the run the ending of its task. A run's message goes to the daemon's log,
// so the owner's, which quotes their file, goes only to the run's own.
func (a *attempt) report(failure error) error {
	a.run.Log.Info(a.task.ResultMessage)
	if err := a.run.SetSummary(a.task.Rows); err != nil {
		return err
	}
	counts := a.task.Rows.InWords()
	switch {
	case a.task.Status == StatusCompleted:
		a.run.SetMessage(counts)
		return nil
	case isFault(failure):
		return fmt.Errorf("%w; %s", failure, counts)
	}
	return refuse(ErrInvalid, "the task failed, and the run's log says why; %s", counts)
}

// enter records a new phase, with the counts so far.
func (a *attempt) enter(ctx context.Context, phase string) error {
	a.task.Phase = phase
	return sqldb.Transact(ctx, a.store.DB(), func(tx *sql.Tx) error { return a.store.SaveTaskPlace(ctx, tx, a.task, "") })
}

// fenced is Run.Tx on the daemon's own connections.
func (a *attempt) fenced(ctx context.Context, fn func(tx *sql.Tx) error) error {
	return sqldb.Transact(ctx, a.store.DB(), func(tx *sql.Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return a.run.Fence(ctx, tx)
	})
}

// forHandler is the task as a compiled-in handler sees it.
func (a *attempt) forHandler() *registry.Task {
	return &registry.Task{
		Run: a.run, UserID: a.task.UserID, BusinessData: store.ShownJSON(cmp.Or(a.task.BusinessData, "{}")), Lang: string(a.lang), Zone: a.zone,
	}
}

// callHandler turns a panic into an error, so that the task still gets its result.
func (a *attempt) callHandler(call func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			a.run.Log.Error("the handler panicked", "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return call()
}
