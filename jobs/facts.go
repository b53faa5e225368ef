package jobs

import (
	"strconv"
	"time"

	"example.com/schedulerd/registry"
)

// A fact about a run is passed to a program as a variable, and to a server as a header.
type fact struct{ variable, header, value string }

func factsOf(run *registry.Run) []fact {
	return []fact{
		{"SCHEDULERD_RUN_ID", "Schedulerd-Run-Id", strconv.FormatInt(run.ID, 10)},
		{"SCHEDULERD_SCHEDULE", "Schedulerd-Schedule", run.Schedule},
		{"SCHEDULERD_SCHEDULED_AT", "Schedulerd-Scheduled-At", run.ScheduledAt.Format(time.RFC3339)},
		{"SCHEDULERD_ATTEMPT", "Schedulerd-Attempt", strconv.Itoa(run.Attempt)},
	}
}
