package ops

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/store"
)

type (
	// Counts say how things stand.
	Counts = store.Counts
	// Success is when a schedule last completed.
	Success = store.SuccessView
)

// Attention is what someone on call should look at. Each list of schedules or runs holds at most 50.
type Attention struct {
	Counts  Counts     `json:"counts"`
	Invalid []Schedule `json:"invalid" nullable:"false"`
	Failing []Schedule `json:"failing" nullable:"false"`
	Overdue []Schedule `json:"overdue" nullable:"false"`
	Sources []Source   `json:"sources" nullable:"false" doc:"Those that failed, or are waiting for a file"`
	Running []Run      `json:"running" nullable:"false"`
}

// Calm reports whether a node is serving and nothing has gone wrong.
func (a Attention) Calm() bool {
	return a.Counts.LiveNodes > 0 && a.Counts.Invalid+a.Counts.Failing+a.Counts.Overdue+len(a.Sources) == 0
}

// Counts counts schedules, live runs and nodes.
func (s *Service) Counts(ctx context.Context, a Actor) (Counts, error) {
	if err := a.Need(Read); err != nil {
		return Counts{}, err
	}
	return s.store().GetCounts(ctx)
}

// Attention gathers what has gone wrong, and what is running.
func (s *Service) Attention(ctx context.Context, a Actor) (out Attention, err error) {
	if out.Counts, err = s.Counts(ctx, a); err != nil {
		return out, err
	}
	for state, list := range map[string]*[]Schedule{
		store.ListInvalid: &out.Invalid, store.ListFailing: &out.Failing, store.ListOverdue: &out.Overdue,
	} {
		page, err := s.Schedules(ctx, a, ScheduleFilter{State: state})
		if err != nil {
			return out, err
		}
		*list = page.Items
	}
	sources, err := s.Sources(ctx, a)
	if err != nil {
		return out, err
	}
	out.Sources = orEmpty(slices.DeleteFunc(sources, func(source Source) bool { return !troubled(source) }))
	running, err := s.Runs(ctx, a, RunFilter{State: string(store.Running)})
	out.Running = running.Items
	return out, err
}

func troubled(source Source) bool {
	return source.Outcome == ingest.Failed || source.Outcome == ingest.Waiting
}

// Successes lists the last success of every enabled schedule.
func (s *Service) Successes(ctx context.Context, a Actor) ([]Success, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	return s.store().ListSuccesses(ctx)
}

// Node is a process that runs jobs.
type Node struct {
	ID        string    `json:"id"`
	Host      string    `json:"host"`
	PID       int       `json:"pid"`
	Kind      string    `json:"kind" enum:"serve,cli"`
	Version   string    `json:"version"`
	StartedAt time.Time `json:"started_at"`
	SeenAt    time.Time `json:"heartbeat_at"`
	Live      bool      `json:"live"`
	Workers   int       `json:"workers"`
	Running   int       `json:"running"`
	Jobs      []string  `json:"jobs" nullable:"false"`
}

// Nodes lists the processes that share the database.
func (s *Service) Nodes(ctx context.Context, a Actor) ([]Node, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	rows, err := s.store().Nodes(ctx)
	if err != nil {
		return nil, err
	}
	running, err := s.store().CountRunning(ctx)
	nodes := make([]Node, len(rows))
	for i, n := range rows {
		nodes[i] = Node{
			ID: n.ID, Host: n.Host, PID: n.PID, Kind: n.Kind, Version: n.Version, StartedAt: n.StartedAt, SeenAt: n.HeartbeatAt, Live: n.Live,
			Workers: n.Workers, Running: running[n.ID], Jobs: orEmpty(slices.Sorted(maps.Keys(n.Abilities))),
		}
	}
	return nodes, err
}
