package worker

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// A Single is one run for this process to do itself.
type Single struct {
	Run  store.NewRun
	Func registry.Func
	// Repeatable lets a daemon repeat the run, from Run.Params, if this process is lost.
	Repeatable bool
	// With, if set, is called in the transaction that inserts the run.
	With func(ctx context.Context, tx *sql.Tx, runID int64) error
	// Progress, if set, is called with whatever the job reports.
	Progress func(done, total int64, message string)
}

// An Outcome is how a single run ended.
type Outcome struct {
	ID      int64
	Result  store.Result
	Message string
	Summary json.RawMessage
	Err     error // what Func returned
}

// RunOne does a run in this process, leased and recorded like any other, when its turn in
// its lane comes. The end of ctx cancels it. An error means that it could not be recorded.
func RunOne(ctx context.Context, o Options, single Single) (outcome Outcome, err error) {
	o.Jobs, o.Settings.Workers = nil, 1
	w := New(o)
	w.keeper.kind = store.NodeCLI
	if err := w.Join(ctx); err != nil {
		return outcome, err
	}
	var runErr error
	err = w.serve(ctx, func() { outcome, runErr = w.runOne(ctx, single) })
	return outcome, errors.Join(runErr, err)
}

func (w *Worker) runOne(ctx context.Context, single Single) (Outcome, error) {
	var id int64
	err := sqldb.Transact(ctx, w.store.DB(), func(tx *sql.Tx) (err error) {
		id, err = w.store.Reserve(ctx, tx, w.keeper.term.Load().node, single.Run, single.Repeatable)
		if err != nil || single.With == nil {
			return err
		}
		return single.With(ctx, tx, id)
	})
	if err != nil {
		return Outcome{}, err
	}
	run, err := w.awaitTurn(ctx, id)
	if err != nil {
		return w.withdraw(ctx, id, err)
	}
	e := w.admit(w.keeper.term.Load(), run)
	e.onProgress = single.Progress
	defer context.AfterFunc(ctx, func() { e.cancel(registry.ErrCancelled) })()
	go e.execute(single.Func)
	<-e.done
	e.mu.Lock()
	defer e.mu.Unlock()
	outcome := Outcome{ID: id, Result: e.status.Result, Message: e.status.Message, Err: e.err}
	if e.status.Summary != "" {
		outcome.Summary = json.RawMessage(e.status.Summary)
	}
	return outcome, nil
}

func (w *Worker) awaitTurn(ctx context.Context, id int64) (store.Run, error) {
	for waits := 0; ; waits++ {
		run, err := w.store.Take(ctx, id)
		if !errors.Is(err, store.ErrWaiting) {
			return run, err
		}
		if waits == 1 {
			w.log.Warn("waiting for earlier runs of the same kind; those that are queued need `schedulerd serve` to run them", "run", id)
		}
		select {
		case <-ctx.Done():
			return run, ctx.Err()
		case <-time.After(poll):
		}
	}
}

// withdraw ends a run that this process will not start after all.
func (w *Worker) withdraw(ctx context.Context, id int64, why error) (Outcome, error) {
	outcome := Outcome{ID: id, Result: store.Interrupted, Message: "cancelled before it started", Err: registry.ErrCancelled}
	if errors.Is(why, store.ErrOver) {
		return outcome, nil
	}
	if ctx.Err() != nil {
		why = nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	err := sqldb.Transact(ctx, w.store.DB(), func(tx *sql.Tx) error { return w.store.Cancel(ctx, tx, id) })
	return outcome, errors.Join(why, err)
}
