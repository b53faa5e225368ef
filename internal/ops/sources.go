package ops

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/internal/store"
)

const (
	ingestKey = "ingest"
	maxDays   = 366
)

type (
	// Source is one file family of a feed, and how its last attempt went.
	Source = ingest.SourceStatus
	// DayRows is what a source loaded on one day.
	DayRows = ingest.DayRows
)

// ingestParams are those of the ingest job.
type ingestParams struct {
	Feed   string `json:"feed"`
	Source string `json:"source,omitempty"`
	Force  bool   `json:"force,omitempty"`
}

// Sources lists every source of the config, by feed.
func (s *Service) Sources(ctx context.Context, a Actor) ([]Source, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	return s.deps().Feeds.Statuses(ctx)
}

// SourcesOf lists the sources that a schedule loads, which is none unless its job is ingest.
func (s *Service) SourcesOf(ctx context.Context, a Actor, schedule Schedule) ([]Source, error) {
	sources, err := s.Sources(ctx, a)
	return slices.DeleteFunc(sources, func(source Source) bool { return !loads(schedule.JobKey, schedule.Params, source) }), err
}

func loads(jobKey string, params []byte, source Source) bool {
	var p ingestParams
	return jobKey == ingestKey && json.Unmarshal(params, &p) == nil &&
		p.Feed == source.Feed && (p.Source == "" || p.Source == source.Source)
}

// RowsPerDay lists what a source loaded on each of the last days, oldest first.
func (s *Service) RowsPerDay(ctx context.Context, a Actor, feed, source string, days int) ([]DayRows, error) {
	if err := a.Need(Read); err != nil {
		return nil, err
	}
	feeds := s.deps().Feeds
	if err := feeds.Validate(ingest.Request{Feed: feed, Source: source}); err != nil {
		return nil, refuse(ErrNotFound, "%v", err)
	}
	return feeds.RowsPerDay(ctx, feed, source, max(1, min(days, maxDays)))
}

// RunSource queues one source again, for the scheduled time of its last attempt, so that it looks for the same file.
func (s *Service) RunSource(ctx context.Context, a Actor, feed, name string, force bool) (id int64, err error) {
	if err := a.Need(Change); err != nil {
		return 0, err
	}
	sources, err := s.Sources(ctx, a)
	if err != nil {
		return 0, err
	}
	i := slices.IndexFunc(sources, func(source Source) bool { return source.Feed == feed && source.Source == name })
	if i < 0 {
		return 0, refuse(ErrNotFound, "there is no source %q in a feed %q", name, feed)
	}
	last, err := s.store().GetRun(ctx, sources[i].RunID)
	if errors.Is(err, store.ErrNotFound) {
		last.ScheduledAt = s.store().Now()
	} else if err != nil {
		return 0, err
	}
	schedule, recovers, err := s.scheduleRecoveredBy(ctx, sources[i], sources)
	if err != nil {
		return 0, err
	}
	params, _ := json.Marshal(ingestParams{feed, name, force}) // Strings always marshal.

	err = s.record(ctx, a, "source.run", feed+"/"+name, func(tx *sql.Tx) (string, error) {
		if !recovers {
			id, err = s.store().Enqueue(ctx, tx, store.NewRun{
				JobKey: ingestKey, Entry: feed, Params: string(params), Cause: store.CauseManual,
				ScheduledAt: last.ScheduledAt, Timezone: last.Timezone,
			})
			return fmt.Sprintf("run %d, with %s", id, params), err
		}
		schedule.Params, schedule.Entry, schedule.Edited = string(params), feed, false
		ids, err := s.store().QueueRuns(ctx, tx, schedule, store.CauseManual, last.ScheduledAt)
		if err != nil {
			return "", err
		}
		id = ids[0]
		return fmt.Sprintf("run %d of %s, with %s", id, schedule.Name, params), nil
	})
	return id, err
}

// scheduleRecoveredBy finds the schedule whose only trouble is this source. A run in its name then
// ends its failure and starts its followers, which would be wrong while another source is missing.
func (s *Service) scheduleRecoveredBy(ctx context.Context, source Source, all []Source) (store.Schedule, bool, error) {
	row, err := s.store().Schedule(ctx, source.Schedule)
	if errors.Is(err, store.ErrNotFound) {
		return row, false, nil
	} else if err != nil {
		return row, false, err
	}
	others := slices.ContainsFunc(all, func(other Source) bool {
		return other.Source != source.Source && troubled(other) && loads(row.JobKey, []byte(row.Params), other)
	})
	return row, troubled(source) && !others && row.Error == "" && loads(row.JobKey, []byte(row.Params), source), nil
}
