package worker

import (
	"errors"
	"fmt"
	"time"
)

var errShutdown = errors.New("the node was shut down")

// drain gives the live runs their grace, and then interrupts them.
func (w *Worker) drain() {
	idle := func() bool { return w.pool.load().busy == 0 }
	if idle() {
		return
	}
	grace := w.config.Load().settings.Grace()
	w.log.Info("waiting for runs to end", "runs", w.pool.load().busy, "grace", grace)
	if w.await(idle, time.After(grace)) {
		return
	}
	for _, e := range w.pool.list() {
		e.cancel(errShutdown)
	}
	w.await(idle, nil) // each returns or is abandoned
}

// awaitRecords waits until every ending is in the database. It gives up on a database
// that fails, but waits out whoever is writing to SQLite.
func (w *Worker) awaitRecords() error {
	recorded := func() bool { return w.pool.load().unrecorded == 0 }
	for !w.await(recorded, time.After(stepTimeout+5*time.Second)) {
		if !w.crowdedOut.Load() {
			return fmt.Errorf("the results of %d runs could not be recorded, so they will count as lost", w.pool.load().unrecorded)
		}
	}
	return nil
}

func (w *Worker) await(done func() bool, deadline <-chan time.Time) bool {
	for !done() {
		w.lastTurn.Store(new(time.Now()))
		select {
		case <-deadline:
			return false
		case <-w.wake:
		case <-time.After(poll):
		}
	}
	return true
}
