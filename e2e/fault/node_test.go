// Package fault_test breaks a cluster of three real processes in every way that it must
// survive, and then audits the database.
package fault_test

import (
	"context"
	"database/sql"
	"os"
	"testing"
	"time"

	"example.com/schedulerd"
	"example.com/schedulerd/registry"
)

// envNode makes the test binary a daemon with one job of its own.
const envNode = "SCHEDULERD_FAULT_NODE"

func TestMain(m *testing.M) {
	if os.Getenv(envNode) != "" {
		schedulerd.Main(registry.Define("work", work, registry.Repeatable()))
		return
	}
	os.Exit(m.Run())
}

type workParams struct {
	Millis int `json:"millis"`
}

// work does its fire's work unless an earlier attempt has. No key and no lock of its own
// stops two attempts from both finding it undone, and it does not heed its context: only
// the fence stands between a lost attempt and a second commit.
func work(ctx context.Context, run *registry.Run, p workParams) error {
	ctx = context.WithoutCancel(ctx)
	at := run.ScheduledAt.Unix()
	var done bool
	err := run.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM done WHERE name = ? AND at = ?)", run.Schedule, at).Scan(&done)
	if err != nil || done {
		return err
	}
	const steps = 4
	for step := range steps {
		err := run.Tx(ctx, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, "INSERT INTO step (name, run) VALUES (?, ?)", run.Schedule, run.ID)
			if err == nil && step == steps-1 {
				_, err = tx.ExecContext(ctx, "INSERT INTO done (name, at, run) VALUES (?, ?, ?)", run.Schedule, at, run.ID)
			}
			time.Sleep(time.Duration(p.Millis) * time.Millisecond / steps / 2)
			return err
		})
		if err != nil {
			return err
		}
		time.Sleep(time.Duration(p.Millis) * time.Millisecond / steps / 2)
	}
	return nil
}
