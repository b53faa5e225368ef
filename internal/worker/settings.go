package worker

import (
	"cmp"
	"errors"
	"time"
)

// Settings size a node and pace its failures. A zero field takes its default.
type Settings struct {
	Workers int           `yaml:"workers" config:"nonzero"`
	Lease   time.Duration `yaml:"lease" config:"nonzero"`
	// ShutdownGrace is a pointer because 0 is a choice: interrupt at once.
	ShutdownGrace *time.Duration `yaml:"shutdown_grace"`
}

// Validate checks the settings.
func (s Settings) Validate() error {
	switch {
	case s.Workers < 0:
		return errors.New("workers: must be at least 1")
	case s.Lease != 0 && s.Lease < time.Second:
		return errors.New("lease: must be at least 1s; 30s rides out most pauses of a network or a database")
	case s.Grace() < 0:
		return errors.New("shutdown_grace: must not be negative")
	}
	return nil
}

// Grace is how long a stopping node waits for its runs before it interrupts them.
func (s Settings) Grace() time.Duration {
	if s.ShutdownGrace == nil {
		return 30 * time.Second
	}
	return *s.ShutdownGrace
}

func (s Settings) workers() int { return cmp.Or(s.Workers, 64) }

func (s Settings) lease() time.Duration { return cmp.Or(s.Lease, 30*time.Second) }

// share is the most workers that one schedule, or all file tasks together, may take.
func (s Settings) share() int { return max(1, s.workers()-max(1, s.workers()/8)) }
