package worker

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// An execution is its run's [registry.Host].

// maxSummary is the most JSON that job_instance.summary keeps, in bytes.
const maxSummary = 4 << 20

func (e *execution) Transact(ctx context.Context, fn func(tx *sql.Tx) error) error {
	return sqldb.Transact(ctx, e.worker.options.JobDB, fn)
}

func (e *execution) Fence(ctx context.Context, tx *sql.Tx) error {
	if cause := context.Cause(e.ctx); errors.Is(cause, registry.ErrLost) || errors.Is(cause, registry.ErrCancelled) {
		return cause
	}
	owned, cancelled, err := e.worker.store.Owns(ctx, tx, e.run)
	switch {
	case err != nil:
		return fmt.Errorf("check that the run is still this node's: %w", err)
	case !owned:
		err = registry.ErrLost
	case cancelled:
		err = registry.ErrCancelled
	default:
		return nil
	}
	e.cancel(err)
	return err
}

func (e *execution) Progress(done, total int64, message string) {
	e.change(func(s *store.Status) {
		s.Progress = store.Progress{Done: done, Total: total, Message: message, Known: true}
	})
	if e.onProgress != nil {
		e.onProgress(done, total, message)
	}
}

func (e *execution) SetSummary(summary json.RawMessage) {
	if len(summary) > maxSummary {
		summary = fmt.Appendf(nil, `{"error": "the summary was %d bytes long; the limit is %d"}`, len(summary), maxSummary)
	}
	e.change(func(s *store.Status) { s.Summary = string(summary) })
}

func (e *execution) SetMessage(message string) {
	e.change(func(s *store.Status) { s.Message = message })
}

// change alters the status of a run that has not ended.
func (e *execution) change(alter func(*store.Status)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.status.Result == "" {
		alter(&e.status)
	}
}
