package filetask

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/internal/worker"
	"example.com/schedulerd/registry"
)

// A Local is a task for this process to run itself, recorded like any other.
type Local struct {
	Request             // with no File or Upload
	Source     *os.File // an import's file
	WantResult bool     // without it, a dry run makes no result workbook
}

// Prepare returns the run of a local task, and its task_id. The limits on uploads and
// on the queue guard the daemon's callers from one another, and so do not apply.
func (s *Service) Prepare(ctx context.Context, l Local) (worker.Single, string, error) {
	row, t, err := s.vet(l.Request)
	if err != nil {
		return worker.Single{}, "", err
	}
	single := worker.Single{Run: t.newRun(row.TaskID), With: func(ctx context.Context, tx *sql.Tx, runID int64) error {
		if err := s.store.InsertTask(ctx, tx, row, runID); !errors.Is(err, store.ErrTaskExists) {
			return err
		}
		return ErrTaken
	}}
	if l.Kind == KindExport {
		single.Func = func(ctx context.Context, run *registry.Run) error {
			return s.runExport(ctx, run, exportParams{Name: t.Name})
		}
		return single, row.TaskID, nil
	}
	row.FileName = cleanName(l.FileName)
	if l.DryRun {
		single.Run.Lane = "" // it writes nothing, so it need not wait its turn
	} else { // a daemon can take over from the stored copy
		row.URL, single.Repeatable = newKey(uploadExtension), true
		if err := s.save(ctx, row.URL, l.Source); err != nil {
			return worker.Single{}, "", err
		}
	}
	single.Func = func(ctx context.Context, run *registry.Run) error {
		return s.perform(ctx, run, t, func(ctx context.Context, a *attempt) error {
			return (&importer{attempt: a, kind: s.imports[t.Name]}).take(ctx, l.Source, l.WantResult)
		})
	}
	return single, row.TaskID, nil
}
