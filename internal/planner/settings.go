package planner

import (
	"errors"
	"fmt"
	"time"

	"example.com/schedulerd/internal/cron"
)

// Settings are the config's defaults for schedules, and how long their history is kept.
type Settings struct {
	Timezone    string        `yaml:"timezone"`
	CronDialect string        `yaml:"cron_dialect"`
	Calendar    string        `yaml:"calendar"`
	KeepHistory time.Duration `yaml:"keep_history" config:"nonzero"`
}

// Validate checks the settings.
func (s Settings) Validate() error {
	if _, err := s.Zone(); err != nil {
		return fmt.Errorf("timezone: %w", err)
	}
	if _, err := cron.ParseDialect(s.CronDialect); err != nil {
		return fmt.Errorf("cron_dialect: %w", err)
	}
	if s.KeepHistory < 0 {
		return errors.New("keep_history: must be more than 0, such as 90d; leave it out to keep everything")
	}
	return nil
}

// Zone is the zone of the schedules that name none. It is UTC if Timezone is unset.
func (s Settings) Zone() (*time.Location, error) {
	if s.Timezone == "" {
		return time.UTC, nil
	}
	return cron.LoadZone(s.Timezone)
}
