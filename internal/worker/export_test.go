package worker

import "time"

// The caps on a run's log.
const (
	MaxLogLines = maxLogLines
	TailLines   = tailLines
)

// SetPatience shortens the wait for a job that ignores its context.
func (w *Worker) SetPatience(d time.Duration) { w.patience = d }
