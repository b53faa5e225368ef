package jobs

import (
	"context"
	"errors"
	"time"

	"example.com/schedulerd/registry"
)

type noopParams struct {
	Seconds int64 `json:"seconds"`
}

func (p noopParams) Validate() error {
	if p.Seconds < 0 {
		return errors.New("seconds cannot be negative")
	}
	return nil
}

// Noop is the job that does nothing, at once or for some seconds. It is for trying schedules out.
func Noop() *registry.Job {
	return registry.Define("noop", noop, registry.Describe("Does nothing, at once or for some seconds"))
}

func noop(ctx context.Context, run *registry.Run, p noopParams) error {
	for done := range p.Seconds {
		run.Progress(done, p.Seconds, "")
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(time.Second):
			run.Progress(done+1, p.Seconds, "")
		}
	}
	return nil
}
