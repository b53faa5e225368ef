// Package chores runs a node's own housekeeping on timers. It never decides who runs a job.
package chores

import (
	"errors"
	"time"

	"github.com/go-co-op/gocron/v2"
)

// A Chore is done again and again, but never beside itself.
type Chore struct {
	Every time.Duration
	// After is the wait before the first time; 0 is none.
	After time.Duration
	Do    func()
}

// Start starts some chores. stop waits for any that is under way.
func Start(chores ...Chore) (stop func() error, err error) {
	timers, err := gocron.NewScheduler(gocron.WithGlobalJobOptions(gocron.WithSingletonMode(gocron.LimitModeReschedule)))
	if err != nil {
		return nil, err
	}
	for _, chore := range chores {
		first := gocron.WithStartImmediately()
		if chore.After > 0 {
			first = gocron.WithStartDateTime(time.Now().Add(chore.After))
		}
		if _, err := timers.NewJob(gocron.DurationJob(chore.Every), gocron.NewTask(chore.Do), gocron.WithStartAt(first)); err != nil {
			return nil, errors.Join(err, timers.Shutdown())
		}
	}
	timers.Start()
	return timers.Shutdown, nil
}
