package main

import (
	"testing"
	"time"

	"example.com/schedulerd/registry"
	"example.com/schedulerd/registry/registrytest"
)

func TestPurgeRemovesOnlyOldCarts(t *testing.T) {
	db := registrytest.DB(t)
	_, err := db.ExecContext(t.Context(), `CREATE TABLE cart (owner TEXT, touched_at DATETIME);
		INSERT INTO cart VALUES ('old', '2026-11-01 00:00:00'), ('new', '2026-12-31 00:00:00')`)
	if err != nil {
		t.Fatal(err)
	}

	result := registrytest.Run(t, registry.Define("purge", purge), registrytest.Options{
		DB: db, Params: `{"days": 30}`, ScheduledAt: time.Date(2027, 1, 1, 3, 0, 0, 0, time.UTC),
	})

	var left string
	err = db.QueryRowContext(t.Context(), "SELECT group_concat(owner) FROM cart").Scan(&left)
	if result.Err != nil || err != nil || left != "new" {
		t.Errorf("left %q; job error %v; query error %v", left, result.Err, err)
	}
}
