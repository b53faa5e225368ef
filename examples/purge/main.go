// Command purge is schedulerd with one job of its own.
package main

import (
	"context"
	"database/sql"
	"errors"

	"example.com/schedulerd"
	"example.com/schedulerd/registry"
)

type purgeParams struct {
	Days int `json:"days"`
}

// Validate runs when the schedule row is read, so a slip shows in schedule.error at once.
func (p purgeParams) Validate() error {
	if p.Days < 1 {
		return errors.New("days must be at least 1")
	}
	return nil
}

func purge(ctx context.Context, run *registry.Run, p purgeParams) error {
	cutoff := run.ScheduledAt.AddDate(0, 0, -p.Days)
	run.Log.Info("removing carts", "before", cutoff)
	return run.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM cart WHERE touched_at < ?", cutoff)
		return err
	})
}

func main() { schedulerd.Main(registry.Define("purge", purge, registry.Repeatable())) }
