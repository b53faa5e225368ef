package filetask

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"path"
	"time"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/internal/datefmt"
	"example.com/schedulerd/internal/sheet"
	"example.com/schedulerd/internal/store"
	"example.com/schedulerd/registry"
)

// checkScheduled says why a schedule's params could not be exported.
func (s *Service) checkScheduled(p exportParams) error {
	if p.TaskID != "" {
		return nil // a task's params are in its own row
	}
	t, now := s.exports[p.Name], time.Now().In(s.zone)
	data, err := t.scheduledData(p, now)
	if err == nil {
		_, err = t.params.resolve(data, now, english)
	}
	return err
}

func (t *exportType) scheduledData(p exportParams, at time.Time) (businessData, error) {
	if t.needsUser {
		return nil, fmt.Errorf("export %s reads :user_id, and a schedule has no user", t.Name)
	}
	if _, err := sheet.ParseFormat(p.Format); err != nil {
		return nil, fmt.Errorf("format: %w", err)
	}
	data := businessData{}
	for name := range p.Params {
		text, err := businessData(p.Params).text(name, english)
		if err != nil {
			return nil, err
		}
		template, err := datefmt.ParseTemplate(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		data[name] = asJSONString(template.Expand(at))
	}
	return data, nil
}

// exportScheduled leaves a file at exports/SCHEDULE/NAME, and an ended task by which to
// list, download and expire it. Running the same time again replaces both.
func (s *Service) exportScheduled(ctx context.Context, run *registry.Run, t *exportType, p exportParams) error {
	data, err := t.scheduledData(p, run.ScheduledAt)
	if err != nil {
		return err
	}
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	owner := cmp.Or(run.Schedule, t.Name)
	a := &attempt{Service: s, run: run, lang: t.lang, data: data, at: run.ScheduledAt, task: store.Task{
		UserID: clip("schedule:"+owner, maxIdentifier), Type: string(KindExport), BusinessType: t.Name, BusinessData: string(text),
		Lang: string(t.lang), Format: p.Format, InstanceID: run.ID,
	}}
	if err := a.export(ctx, t, func(name string) string { return path.Join("exports", folderFor(owner), name) }); err != nil {
		return err
	}
	a.task.TaskID = fmt.Sprintf("scheduled-%016x", xxh3.HashString(a.task.ResultURL))
	a.task.Status, a.task.ResultMessage = StatusCompleted, a.task.Committed
	if err := a.fenced(ctx, func(tx *sql.Tx) error { return s.store.RecordTask(ctx, tx, a.task) }); err != nil {
		return err
	}
	run.SetMessage(colon.join(a.lang, a.task.ResultMessage, a.task.ResultURL))
	return run.SetSummary(struct {
		Rows
		TaskID string `json:"task_id"`
		File   string `json:"file"`
	}{a.task.Rows, a.task.TaskID, a.task.ResultURL})
}

// folderFor is a schedule's name, unless that is no name for a folder.
func folderFor(schedule string) string {
	if schedule == cleanName(schedule) && schedule != "." && schedule != ".." {
		return schedule
	}
	return fmt.Sprintf("%016x", xxh3.HashString(schedule))
}
