package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"example.com/schedulerd/internal/cron"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// An execution is one run on this node, from its claim until its ending is recorded.
type execution struct {
	worker *Worker
	run    store.Run
	ctx    context.Context
	cancel context.CancelCauseFunc
	log    runLog
	done   chan struct{} // closed when the run ends
	// onProgress, if set, is called from the job's goroutine.
	onProgress func(done, total int64, message string)

	mu      sync.Mutex
	status  store.Status
	err     error // what the job returned
	stopped error // why its context had ended by then, if it had

	written store.Status // only the recorder uses it
}

// admit gives a claimed run a worker.
func (w *Worker) admit(t *term, run store.Run) *execution {
	e := &execution{worker: w, run: run, log: runLog{now: w.store.Now}, done: make(chan struct{})}
	e.ctx, e.cancel = context.WithCancelCause(t.ctx)
	w.pool.add(e)
	return e
}

// A timeoutError is the cause of a context that outlasted timeout_s.
type timeoutError time.Duration

func (e timeoutError) Error() string { return "timed out after " + time.Duration(e).String() }

func (timeoutError) Unwrap() error { return context.DeadlineExceeded }

// execute calls the job. However that ends, or fails to, the run gets an ending.
func (e *execution) execute(fn registry.Func) {
	defer e.cancel(nil)
	ctx := e.ctx
	if e.run.TimeoutS > 0 {
		limit := time.Duration(e.run.TimeoutS) * time.Second
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, limit, timeoutError(limit))
		defer stop()
	}
	defer context.AfterFunc(ctx, func() { e.abandonIfDeaf(context.Cause(ctx)) })()

	run := &registry.Run{
		ID: e.run.ID, Schedule: e.run.Schedule, TaskID: e.run.TaskID, Cause: string(e.run.Cause), Node: e.run.Node,
		Attempt: e.run.Attempt, DB: e.worker.options.JobDB, Log: slog.New(logHandler{log: &e.log}), Host: e,
	}
	err := errors.New("the job ended its goroutine without returning")
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v", reason)
			run.Log.Error(err.Error() + "\n" + string(debug.Stack()))
		}
		e.returned(err, context.Cause(ctx))
	}()
	err = e.call(ctx, run, fn)
}

func (e *execution) call(ctx context.Context, run *registry.Run, fn registry.Func) error {
	zone, err := e.worker.zone(e.run.Timezone)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	run.ScheduledAt = e.run.ScheduledAt.In(zone)
	e.change(func(s *store.Status) { s.StartedAt = e.worker.store.Now() })
	return fn(ctx, run)
}

func (w *Worker) zone(name string) (*time.Location, error) {
	if name = strings.TrimSpace(name); name == "" {
		return w.config.Load().zone, nil
	}
	if zone, ok := w.zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := cron.LoadZone(name)
	if err == nil {
		w.zones.Store(name, zone)
	}
	return zone, err
}

// abandonIfDeaf ends the run without its job, if that ignores its context. A goroutine
// cannot be killed, so the run keeps its place in its lane until the job does return.
func (e *execution) abandonIfDeaf(cause error) {
	select {
	case <-e.done:
	case <-time.After(e.worker.patience):
		e.end(fmt.Errorf("the job had not stopped %s later, and was left running", e.worker.patience), cause, true)
	}
}

func (e *execution) returned(err, stopped error) {
	e.worker.pool.returned(e)
	e.end(err, stopped, false)
}

// end gives the run its result, unless it has one, and says whether the job lingers.
func (e *execution) end(err, stopped error, lingers bool) {
	w := e.worker
	e.mu.Lock()
	first := e.status.Result == ""
	if first {
		e.log.close()
		e.err, e.stopped = err, stopped
		e.status.FinishedAt = w.store.Now()
		e.status.Result, e.status.Message = verdict(err, stopped, e.status.Message)
	}
	e.status.Lingers = first && lingers || e.status.Lingers && lingers
	status := e.status
	e.mu.Unlock()

	if first {
		w.announce(e.run, status)
		w.pool.ended()
		close(e.done)
	}
	w.pool.news.raise()
	w.Wake()
}

// verdict is a run's result and message. Work that finished in spite of a cancel is completed.
func verdict(err, stopped error, message string) (store.Result, string) {
	switch {
	case err == nil:
		return store.Completed, message
	case stopped == nil:
		return store.Aborted, describe(err)
	}
	result := store.Interrupted
	if _, timedOut := errors.AsType[timeoutError](stopped); timedOut {
		result = store.Aborted
	}
	switch message = describe(err); {
	case message == context.Canceled.Error(), message == context.DeadlineExceeded.Error():
		message = stopped.Error()
	case !strings.Contains(message, stopped.Error()):
		message = stopped.Error() + ": " + message
	}
	return result, message
}

// describe goes through fmt, which survives an Error method that panics, as a nil pointer's may.
func describe(err error) string { return fmt.Sprint(err) }

func (w *Worker) announce(run store.Run, status store.Status) {
	level := slog.LevelDebug
	if status.Result != store.Completed && w.keeper.kind != store.NodeCLI { // a command reports its own run
		level = slog.LevelWarn
	}
	if ctx := context.Background(); w.log.Enabled(ctx, level) {
		w.log.Log(ctx, level, "a run ended", "run", run.ID, "schedule", run.Schedule, "job", run.JobKey, "attempt", run.Attempt,
			"result", status.Result, "message", store.Clip(status.Message, 1000))
	}
	if w.options.Finished == nil {
		return
	}
	finished := Finished{Schedule: run.Schedule, JobKey: run.JobKey, Cause: run.Cause, Attempt: run.Attempt, Result: status.Result}
	if !status.StartedAt.IsZero() {
		finished.Duration, finished.Lag = status.FinishedAt.Sub(status.StartedAt), status.StartedAt.Sub(run.ScheduledAt)
	}
	w.options.Finished(finished)
}
