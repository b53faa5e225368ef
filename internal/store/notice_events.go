package store

import (
	"context"
	"database/sql"
)

// noticeRuns is called in the transaction that ends runs, before schedule_status is updated.
func (s *Store) noticeRuns(context.Context, *sql.Tx, []Ended) error { return nil }

// noticeValidity is called in the transaction that changes schedules' errors.
func (s *Store) noticeValidity(context.Context, *sql.Tx, []Validity) error { return nil }
