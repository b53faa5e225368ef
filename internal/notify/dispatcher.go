package notify

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	pollInterval    = time.Second
	overdueInterval = 30 * time.Second
	upkeepInterval  = time.Hour
	keepUnsent      = 3 * 24 * time.Hour

	turnLease    = time.Minute      // well over sendTimeout
	queueTimeout = 30 * time.Second // keeps a stalled connection from stalling a loop
	firstRetry   = 5 * time.Second
	lastRetry    = 5 * time.Minute

	// chatPause stays under the 20 messages a minute that DingTalk and WeCom allow a robot.
	chatPause = 5 * time.Second
)

// Options are what a [Dispatcher] needs.
type Options struct {
	Queue   Queue
	Targets Targets
	Zone    *time.Location
	Log     *slog.Logger
}

// A Dispatcher sends stored notices. Each target has a goroutine of its own, so
// a dead one delays nothing else.
type Dispatcher struct {
	options  atomic.Pointer[Options]
	reloaded chan struct{}
}

// New returns a dispatcher that is not yet running.
func New(o Options) *Dispatcher {
	d := &Dispatcher{reloaded: make(chan struct{}, 1)}
	d.options.Store(&o)
	return d
}

// Join records what the targets want. Events before the first Join store no notice.
func (d *Dispatcher) Join(ctx context.Context) error { return d.options.Load().subscribe(ctx) }

// Reload replaces the targets. One that keeps its name keeps its unsent notices.
func (d *Dispatcher) Reload(targets Targets, zone *time.Location) {
	o := *d.options.Load()
	o.Targets, o.Zone = targets, zone
	d.options.Store(&o)
	select {
	case d.reloaded <- struct{}{}:
	default:
	}
}

// Run sends until ctx ends. It logs failures, the database's too, and carries on.
func (d *Dispatcher) Run(ctx context.Context) error {
	for ctx.Err() == nil {
		current, stop := context.WithCancel(ctx)
		var loops sync.WaitGroup
		d.options.Load().start(current, &loops)
		select {
		case <-d.reloaded:
		case <-ctx.Done():
		}
		stop()
		loops.Wait()
	}
	return nil
}

func (o *Options) start(ctx context.Context, loops *sync.WaitGroup) {
	loops.Go(func() { o.repeat(ctx, upkeepInterval, o.upkeep) })
	for _, t := range o.Targets {
		loops.Go(func() {
			o.repeat(ctx, pollInterval, func(ctx context.Context) error { return o.drain(ctx, t) })
		})
		if s, after := t.Subscription(), cmp.Or(t.OverdueAfter, defaultOverdueAfter); slices.Contains(s.On, Overdue) {
			loops.Go(func() {
				o.repeat(ctx, min(overdueInterval, max(after, pollInterval)), func(ctx context.Context) error {
					ctx, cancel := context.WithTimeout(ctx, queueTimeout)
					defer cancel()
					return o.Queue.NoticeOverdue(ctx, s, after)
				})
			})
		}
	}
}

// repeat runs step now and at each interval, and sooner after a failure, of which it logs only the first.
func (o *Options) repeat(ctx context.Context, interval time.Duration, step func(context.Context) error) {
	for failing := false; ctx.Err() == nil; {
		err, wait := step(ctx), interval
		if err != nil && !failing && ctx.Err() == nil {
			o.Log.Warn("cannot reach the stored notices; will keep trying", "error", err)
		}
		if failing = err != nil; failing {
			wait = min(interval, firstRetry)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

func (o *Options) subscribe(ctx context.Context) error {
	subscriptions := make([]Subscription, len(o.Targets))
	for i, t := range o.Targets {
		subscriptions[i] = t.Subscription()
	}
	return o.Queue.Subscribe(ctx, subscriptions)
}

func (o *Options) upkeep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, queueTimeout)
	defer cancel()
	if err := o.subscribe(ctx); err != nil {
		return err
	}
	dropped, err := o.Queue.ExpireNotices(ctx, keepUnsent)
	if dropped > 0 {
		o.Log.Warn("dropped notices that could not be sent for three days", "count", dropped)
	}
	return err
}

// drain takes turns at t for as long as there is one to take.
func (o *Options) drain(ctx context.Context, t Target) error {
	for {
		claiming, cancel := context.WithTimeout(ctx, queueTimeout)
		batch, err := o.Queue.ClaimNotices(claiming, t.Label(), turnLease)
		cancel()
		if batch == nil || err != nil {
			return err
		}
		if err := o.settle(ctx, t, batch, t.Send(ctx, batch.Notices, o.Zone)); err != nil {
			return err
		}
	}
}

// settle outlives a shutdown, so that a message which went out is not sent again.
func (o *Options) settle(ctx context.Context, t Target, batch *Batch, failure error) error {
	stopping := ctx.Err() != nil
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), queueTimeout)
	defer cancel()
	if _, partial := errors.AsType[partialError](failure); partial {
		o.Log.Warn("a notice did not reach everyone", "target", t.Label(), "error", failure)
		failure = nil
	}
	switch {
	case failure == nil:
		pause := chatPause
		if t.Kind == Webhook {
			pause = 0
		}
		return o.Queue.NoticesSent(ctx, batch, pause, cmp.Or(t.RepeatAfter, defaultRepeatAfter))
	case stopping:
		return o.Queue.NoticesFailed(ctx, batch, 0, "the node stopped or reloaded while sending")
	default:
		pause := min(firstRetry<<min(batch.Failures, 10), lastRetry)
		o.Log.Warn("cannot send notices", "target", t.Label(), "error", failure, "retry_in", pause)
		return o.Queue.NoticesFailed(ctx, batch, pause, failure.Error())
	}
}
