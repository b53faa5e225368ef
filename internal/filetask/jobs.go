package filetask

import (
	"context"
	"encoding/json"
	"errors"
	"path"

	"example.com/schedulerd/registry"
)

// importParams are the params of the import job.
type importParams struct {
	Name   string `json:"name"`
	TaskID string `json:"task_id"`
}

// exportParams are the params of the export job. A task's run has only the first two.
type exportParams struct {
	Name   string                     `json:"name"`
	TaskID string                     `json:"task_id"`
	Params map[string]json.RawMessage `json:"params"` // text may hold dates, as in {date-1d:yyyy-MM-dd}
	Format string                     `json:"format"`
}

var errNotATask = errors.New("an import needs an upload, so only a file task can run one; to load files on a schedule, use a feed")

// Jobs are the job keys import and export, by which tasks and scheduled exports run.
func (s *Service) Jobs() []registry.Definition {
	checkImport := func(p importParams) error {
		if p.TaskID == "" {
			return errNotATask
		}
		return nil
	}
	return []registry.Definition{
		registry.Define(string(KindImport), s.runImport, registry.Describe("Imports the upload of a file task"),
			registry.Repeatable(), registry.Entries("name", s.Names(KindImport)), registry.Check(checkImport)),
		registry.Define(string(KindExport), s.runExport, registry.Describe("Writes an entry of `exports` to the file store"),
			registry.Repeatable(), registry.Entries("name", s.Names(KindExport)), registry.Check(s.checkScheduled)),
	}
}

func (s *Service) runImport(ctx context.Context, run *registry.Run, p importParams) error {
	if run.TaskID == "" {
		return errNotATask
	}
	t := s.imports[p.Name]
	return s.perform(ctx, run, &t.taskType, func(ctx context.Context, a *attempt) error {
		source, err := a.fetchUpload(ctx)
		if err != nil {
			return err
		}
		defer release(source)
		return (&importer{attempt: a, kind: t}).take(ctx, source, true)
	})
}

func (s *Service) runExport(ctx context.Context, run *registry.Run, p exportParams) error {
	t := s.exports[p.Name]
	if run.TaskID == "" {
		return s.exportScheduled(ctx, run, t, p)
	}
	return s.perform(ctx, run, &t.taskType, func(ctx context.Context, a *attempt) error {
		a.task.Committed = sayNoFile.in(a.lang)
		return a.export(ctx, t, func(name string) string { return newKey(path.Ext(name)) })
	})
}
