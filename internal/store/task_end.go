package store

import (
	"context"
	"database/sql"
)

// endTasks is called in the transaction that ends runs.
func (s *Store) endTasks(context.Context, *sql.Tx, []Ended) error { return nil }
