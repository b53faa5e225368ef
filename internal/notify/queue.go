package notify

import (
	"context"
	"time"
)

// A Queue keeps notices until they are delivered, for all nodes together.
type Queue interface {
	// Subscribe records what these targets want, and leaves other nodes' targets alone.
	Subscribe(ctx context.Context, subscriptions []Subscription) error

	// ClaimNotices takes the target's turn for lease and returns what is due, oldest
	// first. It returns nil if nothing is, or if the turn is not free.
	ClaimNotices(ctx context.Context, target string, lease time.Duration) (*Batch, error)

	// NoticesSent ends a turn. The target rests for pause, and repeats of the
	// batch's held events wait for hold.
	NoticesSent(ctx context.Context, b *Batch, pause, hold time.Duration) error

	// NoticesFailed ends a turn and keeps the batch, to be claimed again after pause.
	NoticesFailed(ctx context.Context, b *Batch, pause time.Duration, reason string) error

	// NoticeOverdue stores a notice for each schedule that was due at least after
	// ago and has not completed since, unless the target has been told.
	NoticeOverdue(ctx context.Context, s Subscription, after time.Duration) error

	// ExpireNotices forgets targets that no node has subscribed for keep, and
	// notices unsent for as long. It returns how many of those there were.
	ExpireNotices(ctx context.Context, keep time.Duration) (int64, error)
}

// A Batch is one turn at sending to a target.
type Batch struct {
	Target   string
	Turn     int64
	Failures int // turns in a row that have failed
	Notices  []Notice
}
