package ops

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

	"example.com/schedulerd/internal/sqldb"
	"example.com/schedulerd/internal/store"
)

type (
	// Schedule is a schedule with how it stands.
	Schedule = store.ScheduleView
	// ScheduleSpec is the part of a schedule that its owner writes.
	ScheduleSpec = store.ScheduleSpec
	// ScheduleFilter picks schedules.
	ScheduleFilter = store.ScheduleFilter
	// RunBrief is what a Schedule shows of a run.
	RunBrief = store.RunBrief
)

// SchedulePage is a page of schedules, in name order.
type SchedulePage struct {
	Items []Schedule `json:"items" nullable:"false"`
	Next  string     `json:"next,omitempty" doc:"Pass it as after; absent on the last page"`
}

// DefaultSpec is what a new schedule starts from.
func DefaultSpec() ScheduleSpec { return store.DefaultSpec() }

// Schedules lists schedules.
func (s *Service) Schedules(ctx context.Context, a Actor, f ScheduleFilter) (page SchedulePage, err error) {
	if err := a.Need(Read); err != nil {
		return page, err
	}
	err = oneOf("state", f.State, store.ListEnabled, store.ListPaused, store.ListInvalid, store.ListFailing, store.ListOverdue)
	if err != nil {
		return page, err
	}
	size := pageSize(f.Limit)
	f.Limit, f.Search = size+1, strings.ToValidUTF8(strings.TrimSpace(f.Search), "\uFFFD")
	rows, err := s.store().ListSchedules(ctx, f)
	if err != nil {
		return page, err
	}
	page.Items, page.Next = cutPage(rows, size, func(last Schedule) string { return last.Name })
	return page, s.foresee(ctx, page.Items)
}

// Schedule returns one schedule.
func (s *Service) Schedule(ctx context.Context, a Actor, name string) (Schedule, error) {
	if err := a.Need(Read); err != nil {
		return Schedule{}, err
	}
	schedule, err := s.store().GetSchedule(ctx, name)
	if err != nil {
		return Schedule{}, scheduleError(err, name, name)
	}
	one := []Schedule{schedule}
	err = s.foresee(ctx, one)
	return one[0], err
}

// CreateSchedule adds a schedule, unless it could not run.
func (s *Service) CreateSchedule(ctx context.Context, a Actor, spec ScheduleSpec) (Schedule, error) {
	if err := a.Need(Change); err != nil {
		return Schedule{}, err
	}
	edits := DefaultSpec().EditsTo(spec)
	if err := checkColumns(spec, edits); err != nil {
		return Schedule{}, err
	}
	if _, err := s.checkRow(ctx, spec.Row()); err != nil {
		return Schedule{}, err
	}
	err := s.record(ctx, a, "schedule.create", spec.Name, func(tx *sql.Tx) (string, error) {
		return describeSpec(spec), s.store().AddSchedule(ctx, tx, edits)
	})
	if err != nil {
		return Schedule{}, scheduleError(err, spec.Name, spec.Name)
	}
	return s.Schedule(ctx, a, spec.Name)
}

// ChangeSchedule edits a schedule, unless it then could not run.
func (s *Service) ChangeSchedule(ctx context.Context, a Actor, name string, change ScheduleChange) (Schedule, error) {
	if err := a.Need(Change); err != nil {
		return Schedule{}, err
	}
	before, err := s.Schedule(ctx, a, name)
	if err != nil {
		return Schedule{}, err
	}
	after := change.Apply(before.ScheduleSpec)
	edits := before.EditsTo(after)
	if len(edits) == 0 {
		return before, nil
	}
	if err := s.checkChange(ctx, before, after, edits); err != nil {
		return Schedule{}, err
	}
	err = s.record(ctx, a, "schedule.change", after.Name, func(tx *sql.Tx) (string, error) {
		return describeEdits(edits, store.ColumnEdit.String), s.store().EditSchedule(ctx, tx, name, edits)
	})
	if err != nil {
		return Schedule{}, scheduleError(err, name, after.Name)
	}
	return s.Schedule(ctx, a, after.Name)
}

func (s *Service) checkChange(ctx context.Context, before Schedule, after ScheduleSpec, edits []store.ColumnEdit) error {
	if err := checkColumns(after, edits); err != nil {
		return err
	}
	if after.Name != before.Name {
		if err := s.checkNoFollowers(ctx, before.Name); err != nil {
			return err
		}
	}
	// A broken row can still be paused and annotated.
	if !slices.ContainsFunc(edits, func(e store.ColumnEdit) bool {
		return e.Column != "description" && (e.Column != "enabled" || after.Enabled)
	}) {
		return nil
	}
	row := after.Row()
	row.ID = before.ID
	_, err := s.checkRow(ctx, row)
	return err
}

// SetEnabled pauses or resumes a schedule.
func (s *Service) SetEnabled(ctx context.Context, a Actor, name string, enabled bool) error {
	_, err := s.ChangeSchedule(ctx, a, name, ScheduleChange{Enabled: &enabled})
	return err
}

// DeleteSchedule removes a schedule. Its history stays, and the audit entry holds its definition.
func (s *Service) DeleteSchedule(ctx context.Context, a Actor, name string) error {
	if err := a.Need(Change); err != nil {
		return err
	}
	schedule, err := s.Schedule(ctx, a, name)
	if err != nil {
		return err
	}
	if err := s.checkNoFollowers(ctx, name); err != nil {
		return err
	}
	return scheduleError(s.record(ctx, a, "schedule.delete", name, func(tx *sql.Tx) (string, error) {
		return describeSpec(schedule.ScheduleSpec), s.store().RemoveSchedule(ctx, tx, name)
	}), name, name)
}

func (s *Service) checkNoFollowers(ctx context.Context, name string) error {
	followers, err := s.store().ListFollowers(ctx, name)
	if err == nil && len(followers) > 0 {
		return refuse(ErrConflict, "%q is in the run_after of %q, which would stop running; change that first", name, followers[0])
	}
	return err
}

// scheduleError words the store's refusals about the schedule name, which is to be called newName.
func scheduleError(err error, name, newName string) error {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return refuse(ErrNotFound, "there is no schedule named %q", name)
	case sqldb.IsDuplicate(err):
		return refuse(ErrConflict, "there is already a schedule named %q", newName)
	}
	return err
}

func describeSpec(spec ScheduleSpec) string {
	return describeEdits(DefaultSpec().EditsTo(spec), store.ColumnEdit.Assignment)
}

func describeEdits(edits []store.ColumnEdit, word func(store.ColumnEdit) string) string {
	texts := make([]string, len(edits))
	for i, e := range edits {
		texts[i] = word(e)
	}
	return strings.Join(texts, ", ")
}
