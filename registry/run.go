package registry

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"
)

// Why a run's context ended, as [context.Cause] gives it, and why [Run.Fence] refuses.
var (
	ErrCancelled = errors.New("the run was cancelled")
	ErrLost      = errors.New("this node no longer owns the run")
)

// A Run is one attempt at a job. Its methods are safe for concurrent use.
type Run struct {
	ID          int64     // job_instance.id
	Schedule    string    // empty for a file task or a run from the command line
	TaskID      string    // empty unless the run is a file task
	Cause       string    // job_instance.cause
	Node        string    // the process that is running it
	ScheduledAt time.Time // in the schedule's zone; the same for every attempt
	Attempt     int       // from 1

	// DB is the main database. A statement is stopped on the server when its context ends.
	DB *sql.DB
	// Log writes to the run's log.
	Log *slog.Logger
	// Host is set by whatever runs the job. Jobs use the methods of Run instead.
	Host Host
}

// A Host records a run for whatever is running it: a worker, or a test.
// Its methods are called concurrently, possibly after the run has ended.
type Host interface {
	// Transact runs fn in a transaction on Run.DB and commits it if fn returns nil.
	Transact(ctx context.Context, fn func(tx *sql.Tx) error) error
	// Fence returns ErrLost or ErrCancelled unless the run is still this node's and
	// still wanted. Given a transaction, it keeps that so until the transaction ends.
	Fence(ctx context.Context, tx *sql.Tx) error
	// Progress, SetSummary and SetMessage replace the last value, and never block on I/O.
	Progress(done, total int64, message string)
	SetSummary(summary json.RawMessage)
	SetMessage(message string)
}

// Tx runs fn in a transaction that commits only if this node still owns the run and
// nobody has cancelled it. After a deadlock, fn is called again from the start.
func (r *Run) Tx(ctx context.Context, fn func(tx *sql.Tx) error) error {
	return r.Host.Transact(ctx, func(tx *sql.Tx) error {
		if err := fn(tx); err != nil {
			return err
		}
		return r.Fence(ctx, tx)
	})
}

// Fence is the check that [Run.Tx] makes, for a transaction that the job began itself
// on the main database. Call it last before Commit: it locks the run's row. With a nil
// tx it only looks, which is all that a transaction in another database allows.
func (r *Run) Fence(ctx context.Context, tx *sql.Tx) error { return r.Host.Fence(ctx, tx) }

// Progress reports how far the run is; total is 0 if unknown. It is cheap enough to call per row.
func (r *Run) Progress(done, total int64, message string) { r.Host.Progress(done, total, message) }

// SetMessage sets job_instance.message for a run that completes. An error replaces it.
func (r *Run) SetMessage(message string) { r.Host.SetMessage(message) }

// SetSummary stores summary as JSON in job_instance.summary, however the run ends.
func (r *Run) SetSummary(summary any) error {
	encoded, err := json.Marshal(summary)
	if err != nil {
		return fmt.Errorf("encode the summary: %w", err)
	}
	r.Host.SetSummary(encoded)
	return nil
}
