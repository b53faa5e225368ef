package registrytest_test

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"

	"example.com/schedulerd/internal/testbed"
	"example.com/schedulerd/registry"
	"example.com/schedulerd/registry/registrytest"
)

type noteParams struct {
	Text string `json:"text"`
}

func writeNote(ctx context.Context, run *registry.Run, p noteParams) error {
	run.Log.Info("writing", "text", p.Text)
	run.Progress(1, 2, "half")
	run.SetMessage("wrote one")
	return errors.Join(run.SetSummary(p), run.Tx(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "INSERT INTO note VALUES (?)", p.Text)
		return err
	}))
}

func TestRunReportsWhatTheJobDid(t *testing.T) {
	db := registrytest.DB(t)
	testbed.Exec(t, db, "CREATE TABLE note (text TEXT)")
	got := registrytest.Run(t, registry.Define("note", writeNote), registrytest.Options{DB: db, Params: `{"text": "hi"}`})

	if !strings.Contains(got.Log, "msg=writing text=hi") {
		t.Errorf("log = %q", got.Log)
	}
	want := registrytest.Result{Message: "wrote one", Summary: `{"text":"hi"}`, Log: got.Log, Progress: registrytest.Progress{Done: 1, Total: 2, Message: "half"}}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if text := testbed.Value[string](t, db, "SELECT text FROM note"); text != "hi" {
		t.Errorf("stored %q", text)
	}
}

func TestALostRunCommitsNothing(t *testing.T) {
	db := registrytest.DB(t)
	testbed.Exec(t, db, "CREATE TABLE note (text TEXT)")
	got := registrytest.Run(t, registry.Define("note", writeNote), registrytest.Options{DB: db, Refuse: registry.ErrLost})

	if n := testbed.Value[int](t, db, "SELECT COUNT(*) FROM note"); n != 0 || !errors.Is(got.Err, registry.ErrLost) {
		t.Errorf("%d rows and error %v, want none and ErrLost", n, got.Err)
	}
}
