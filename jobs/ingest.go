package jobs

import (
	"context"

	"example.com/schedulerd/ingest"
	"example.com/schedulerd/registry"
)

// IngestParams are the params of the ingest job.
type IngestParams struct {
	Feed   string `json:"feed"`
	Source string `json:"source,omitempty"`
	Force  bool   `json:"force,omitempty"`
}

func (p IngestParams) request() ingest.Request {
	return ingest.Request{Feed: p.Feed, Source: p.Source, Force: p.Force}
}

// Ingest returns the job that loads one of a loader's feeds.
func Ingest(loader *ingest.Loader) *registry.Job {
	load := func(ctx context.Context, run *registry.Run, p IngestParams) error {
		_, err := loader.Load(ctx, run, p.request())
		return err
	}
	return registry.Define("ingest", load,
		registry.Describe("Loads a feed's files into its table"),
		registry.Repeatable(),
		registry.Entries("feed", loader.Feeds()),
		registry.Check(func(p IngestParams) error { return loader.Validate(p.request()) }))
}
