// Package ops holds the operations that the API, the console and the command line share.
// Each takes its actor and enforces the role, and each change is recorded with who made it.
package ops

import (
	"context"
	"database/sql"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/filetask"
	"example.com/schedulerd/internal/planner"
	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// MaxLimit is the most items that one page of a list holds.
const MaxLimit = 1000

const defaultLimit = 50

// Deps are what operations act on.
type Deps struct {
	Store    *store.Store
	Jobs     *registry.Registry
	Planning planner.Settings
	Zone     *time.Location
	Feeds    *ingest.Loader
	Tasks    *filetask.Service
	Wake     func() // optional: tells this process's planner of a change, which else finds it by itself
}

// Service carries out operations. It keeps no state.
type Service struct{ deps func() Deps }

// New returns a Service. deps is called for each operation, so that a reloaded config takes effect.
func New(deps func() Deps) *Service { return &Service{deps} }

// Zone is the config's time zone, in which to show times.
func (s *Service) Zone() *time.Location { return s.deps().Zone }

func (s *Service) store() *store.Store { return s.deps().Store }

// AuditEntry records one change.
type AuditEntry = store.AuditEntry

// Audit lists the changes made to a target, or to anything if that is "", newest first.
func (s *Service) Audit(ctx context.Context, a Actor, target string, before int64, limit int) ([]AuditEntry, error) {
	if err := a.Need(Inspect); err != nil {
		return nil, err
	}
	return s.store().ListAudit(ctx, target, before, pageSize(limit))
}

// record commits a change and its audit entry together. change returns the entry's detail.
func (s *Service) record(ctx context.Context, a Actor, action, target string, change func(tx *sql.Tx) (string, error)) error {
	d := s.deps()
	err := sqldb.Transact(ctx, d.Store.DB(), func(tx *sql.Tx) error {
		detail, err := change(tx)
		if err != nil {
			return err
		}
		return s.audit(ctx, a, tx, action, target, detail)
	})
	if err == nil && d.Wake != nil {
		d.Wake()
	}
	return err
}

func (s *Service) audit(ctx context.Context, a Actor, tx *sql.Tx, action, target, detail string) error {
	return s.store().AddAudit(ctx, tx, AuditEntry{Actor: a.Name, Via: a.Via, Action: action, Target: target, Detail: detail})
}

func pageSize(limit int) int {
	if limit <= 0 {
		return defaultLimit
	}
	return min(limit, MaxLimit)
}

// cutPage takes a list that was read with one row to spare, and returns the page and the cursor of the next.
func cutPage[T, C any](rows []T, size int, cursor func(T) C) (page []T, next C) {
	if len(rows) <= size {
		return orEmpty(rows), next
	}
	return rows[:size], cursor(rows[size-1])
}

// orEmpty makes JSON show no rows as [] and not as null.
func orEmpty[T any](rows []T) []T {
	if rows == nil {
		return []T{}
	}
	return rows
}
