package store

import (
	"context"
	"database/sql"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A Verdict is what validating a schedule found.
type Verdict struct {
	Schedule Schedule // as it was read
	Standing Standing
	Missed   []Fire // times that the verdict leaves behind, to record as skipped
}

// A Standing is the daemon's part of a schedule's row. Times are UTC.
type Standing struct {
	Error      string
	Entry      string
	NextFireAt time.Time
	ResumeAt   time.Time
}

// Changes reports whether the verdict has anything to write.
func (v Verdict) Changes() bool {
	was := v.Schedule
	return was.Edited || v.Standing != Standing{was.Error, was.Entry, was.NextFireAt, was.ResumeAt}
}

// A Validity is a change in a schedule's error. An empty Error is a schedule that is valid again.
type Validity struct{ Schedule, Error string }

// Settle writes verdicts. It passes over a row that is locked, or that has changed
// since it was read, and returns those that it wrote.
func (s *Store) Settle(ctx context.Context, verdicts []Verdict) (written []Verdict, err error) {
	if len(verdicts) == 0 {
		return nil, nil
	}
	err = s.transact(ctx, func(tx *sql.Tx) error {
		if written, err = s.lockUnchanged(ctx, tx, verdicts); err != nil {
			return err
		}
		if err := s.writeStandings(ctx, tx, written); err != nil {
			return err
		}
		return s.linkParents(ctx, tx, written)
	})
	return written, err
}

func (s *Store) lockUnchanged(ctx context.Context, tx *sql.Tx, verdicts []Verdict) ([]Verdict, error) {
	byID, ids := make(map[int64]Verdict, len(verdicts)), make([]int64, len(verdicts))
	for i, v := range verdicts {
		byID[v.Schedule.ID], ids[i] = v, v.Schedule.ID
	}
	marks, args := in(ids)
	rows, err := selectSchedules(ctx, tx, "WHERE id IN "+marks+s.dialect.SkipLocked(), args...)
	var unchanged []Verdict
	for _, now := range rows {
		was := byID[now.ID].Schedule
		if now.definition == was.definition && now.Edited == was.Edited && now.Error == was.Error && now.NextFireAt.Equal(was.NextFireAt) {
			unchanged = append(unchanged, byID[now.ID])
		}
	}
	return unchanged, err
}

func (s *Store) writeStandings(ctx context.Context, tx *sql.Tx, verdicts []Verdict) error {
	alike := map[Standing][]int64{}
	var changes []Validity
	var missed []dueRun
	for _, v := range verdicts {
		alike[v.Standing] = append(alike[v.Standing], v.Schedule.ID)
		if v.Standing.Error != v.Schedule.Error {
			changes = append(changes, Validity{Schedule: v.Schedule.Name, Error: v.Standing.Error})
		}
		for _, fire := range v.Missed {
			missed = append(missed, fire.of(v.Schedule))
		}
	}
	for standing, ids := range alike {
		err := execIn(ctx, tx, "UPDATE schedule SET checked = definition, error = ?, entry = ?, next_fire_at = ?, resume_at = ? WHERE id IN",
			ids, orNull(standing.Error), standing.Entry, sqldb.At(standing.NextFireAt), sqldb.At(standing.ResumeAt))
		if err != nil {
			return err
		}
	}
	if err := s.queueDue(ctx, tx, missed); err != nil || len(changes) == 0 {
		return err
	}
	return s.noticeValidity(ctx, tx, changes)
}
