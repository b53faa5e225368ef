package store

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// A Status is what a node knows of a run. A zero field leaves its column as it is.
type Status struct {
	StartedAt time.Time
	Progress  Progress
	Summary   string
	Message   string

	Result     Result // if set, the run ends
	FinishedAt time.Time
	// Lingers keeps the run's slot in its lane, because the job is still running.
	// A later report without it, or the loss of the node, frees the slot.
	Lingers bool
}

// Progress is how far a run says that it is.
type Progress struct {
	Done, Total int64
	Message     string
	Known       bool
}

// A Line is a line of a run's log.
type Line struct {
	Number  int
	At      time.Time
	Level   string
	Message string
}

// A Report is news of a run from its node. Writing one twice does no harm.
type Report struct {
	Run       Run
	Status    Status
	Lines     []Line
	ShutDown  bool // its node stopped it in good order
	Cancelled bool // from within its own process; it has no further attempt
}

// Record writes reports in one transaction. It returns the runs whose rows were locked
// by someone else, to be reported again. A run that is no longer its node's keeps only its log.
func (s *Store) Record(ctx context.Context, reports []Report) (locked []int64, err error) {
	ids := make([]int64, len(reports))
	for i, report := range reports {
		ids[i] = report.Run.ID
	}
	err = s.transact(ctx, func(tx *sql.Tx) error {
		var rows map[int64]holder
		if rows, locked, err = s.lockHolders(ctx, tx, ids); err != nil {
			return err
		}
		return s.record(ctx, tx, reports, rows)
	})
	return locked, err
}

// A holder is the part of a run's row that may have changed since it was claimed.
type holder struct {
	state             State
	node              string
	cancelled, inLane bool
}

func (s *Store) lockHolders(ctx context.Context, tx *sql.Tx, ids []int64) (rows map[int64]holder, locked []int64, err error) {
	rows = make(map[int64]holder, len(ids))
	marks, args := in(ids)
	_, err = sqldb.Collect(ctx, tx, func(row sqldb.Row) (id int64, err error) {
		var h holder
		err = row.Scan(&id, &h.state, &h.node, &h.cancelled, &h.inLane)
		rows[id] = h
		return id, err
	}, "SELECT id, state, COALESCE(node, ''), cancel_requested <> 0, lane IS NOT NULL FROM job_instance"+s.byID()+
		" WHERE id IN "+marks+s.dialect.SkipLocked(), args...)
	if err != nil || len(rows) == len(ids) {
		return rows, nil, err
	}
	// The rest are locked or deleted.
	present, err := sqldb.Collect(ctx, tx, sqldb.Column[int64], "SELECT id FROM job_instance WHERE id IN "+marks, args...)
	for _, id := range present {
		if _, ok := rows[id]; !ok {
			locked = append(locked, id)
		}
	}
	return rows, locked, err
}

func (s *Store) record(ctx context.Context, tx *sql.Tx, reports []Report, rows map[int64]holder) error {
	alike := map[Status][]int64{}
	var lines [][]any
	var endings []ending
	var returned []Run
	var cancelled []int64
	for _, report := range reports {
		run, status := report.Run, report.Status
		row, ok := rows[run.ID]
		if !ok {
			continue
		}
		for _, line := range report.Lines {
			lines = append(lines, []any{run.ID, line.Number, sqldb.At(line.At), line.Level, Clip(line.Message, maxMessage)})
		}
		switch {
		case row.node != run.Node:
		case row.state == Running && status.Result == "":
			alike[status] = append(alike[status], run.ID)
		case row.state == Running:
			if run.cancelled = row.cancelled || report.Cancelled; run.cancelled {
				cancelled = append(cancelled, run.ID)
			}
			endings = append(endings, ending{run: run, status: status, retry: true, shutDown: report.ShutDown})
		case row.state == Over && row.inLane && status.Result != "" && !status.Lingers:
			returned = append(returned, run)
		}
	}
	err := s.insertRows(ctx, tx, "INSERT INTO job_log (instance_id, line, logged_at, level, message)", s.unlessPresent("line"), lines)
	if err != nil {
		return err
	}
	if err := s.writeStatuses(ctx, tx, alike); err != nil {
		return err
	}
	if err := execIn(ctx, tx, "UPDATE job_instance"+s.byID()+" SET cancel_requested = 1 WHERE id IN", cancelled); err != nil {
		return err
	}
	if err := s.leaveLanes(ctx, tx, returned); err != nil {
		return err
	}
	return s.end(ctx, tx, endings)
}

// writeStatuses takes one statement for all the runs that share a status, as most of a burst does.
func (s *Store) writeStatuses(ctx context.Context, tx *sql.Tx, alike map[Status][]int64) error {
	for status, ids := range alike {
		columns, args := status.assignments()
		if len(columns) == 0 {
			continue
		}
		if err := execIn(ctx, tx, "UPDATE job_instance"+s.byID()+" SET "+strings.Join(columns, ", ")+" WHERE id IN", ids, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s Status) assignments() (columns []string, args []any) {
	set := func(when bool, assignment string, values ...any) {
		if when {
			columns, args = append(columns, assignment), append(args, values...)
		}
	}
	finished := sqldb.At(s.FinishedAt)
	set(!s.StartedAt.IsZero(), "started_at = ?", sqldb.At(s.StartedAt))
	set(s.Progress.Known, "progress_done = ?, progress_total = ?, progress_message = ?",
		s.Progress.Done, s.Progress.Total, orNull(Clip(s.Progress.Message, maxMessage)))
	set(s.Summary != "", "summary = ?", strings.ToValidUTF8(s.Summary, "\uFFFD"))
	set(s.Message != "", "message = ?", Clip(s.Message, maxMessage))
	set(s.Result != "", "state = 'over', result = ?, finished_at = ?, ready_at = CASE WHEN ready_at <= ? THEN ready_at ELSE ? END",
		string(s.Result), finished, finished, finished)
	set(s.Result != "" && !s.Lingers, "lane = NULL, lane_slot = NULL")
	return columns, args
}
