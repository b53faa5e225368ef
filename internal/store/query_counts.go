package store

import (
	"context"
	"strings"
	"time"

	"example.com/schedulerd/internal/sqldb"
)

// Counts say how things stand.
type Counts struct {
	Schedules int `json:"schedules"`
	Paused    int `json:"paused"`
	Invalid   int `json:"invalid"`
	Failing   int `json:"failing" doc:"Enabled schedules that have failed since they last completed"`
	Overdue   int `json:"overdue" doc:"Schedules whose next fire is over a minute past"`
	Queued    int `json:"queued"`
	Running   int `json:"running"`
	LiveNodes int `json:"live_nodes" doc:"Nodes that are serving"`
}

// GetCounts counts schedules, live runs and nodes, reading no history.
func (s *Store) GetCounts(ctx context.Context) (n Counts, err error) {
	var counts []string
	var args []any
	for _, state := range []string{"", ListPaused, ListInvalid, ListFailing, ListOverdue} {
		c := s.inState(state)
		counts, args = append(counts, "(SELECT COUNT(*) FROM schedule"+c.where()+")"), append(args, c.args...)
	}
	for _, state := range []State{Queued, Running} {
		counts, args = append(counts, "(SELECT COUNT(*) FROM "+s.runsBy(byQueue)+" WHERE state = ?)"), append(args, string(state))
	}
	err = s.db.QueryRowContext(ctx, "SELECT "+strings.Join(counts, ", "), args...).
		Scan(&n.Schedules, &n.Paused, &n.Invalid, &n.Failing, &n.Overdue, &n.Queued, &n.Running)
	if err != nil {
		return n, err
	}
	nodes, err := s.Nodes(ctx)
	for _, node := range nodes {
		if node.Live && node.Kind == NodeServe {
			n.LiveNodes++
		}
	}
	return n, err
}

// CountRunning counts the runs in progress on each node.
func (s *Store) CountRunning(ctx context.Context) (map[string]int, error) {
	nodes, err := sqldb.Collect(ctx, s.db, sqldb.Column[string],
		"SELECT COALESCE(node, '') FROM "+s.runsBy(byQueue)+" WHERE state = 'running'")
	counts := map[string]int{}
	for _, node := range nodes {
		counts[node]++
	}
	return counts, err
}

// SuccessView is when a schedule last completed; zero if it never has.
type SuccessView struct {
	Schedule string
	At       time.Time
}

// ListSuccesses returns the last success of every enabled schedule.
func (s *Store) ListSuccesses(ctx context.Context) ([]SuccessView, error) {
	return sqldb.Collect(ctx, s.db, func(row sqldb.Row) (v SuccessView, err error) {
		err = row.Scan(&v.Schedule, sqldb.Into(&v.At))
		return v, err
	}, "SELECT name, last_success_at FROM schedule LEFT JOIN schedule_status ON schedule_name = name WHERE enabled <> 0")
}
