package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// cancelGrace lets a cancelled call end by itself before its line, which other
// calls may share, is closed under it.
const cancelGrace = 500 * time.Millisecond

var errAbandoned = errors.New("closed to end a cancelled call")

// do runs call on a login, and again on another for as long as it is the
// connection that fails. Tries count from the last change in progress.
func (p *pool) do(ctx context.Context, progress func() int64, call func(session) error) error {
	for failures := 0; ; {
		l, err := p.acquire(ctx)
		if err != nil {
			return err
		}
		before := progress()
		err = l.run(ctx, call)
		broken := err != nil && (l.line.cause() != nil || l.broken(err))
		if broken {
			l.line.close(err)
		}
		p.release(l)

		_, local := errors.AsType[writeError](err)
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case !broken || local:
			return err
		case progress() > before:
			failures = 0
		case !errors.Is(l.line.cause(), errAbandoned):
			failures++
			if failures == tries {
				return fmt.Errorf("%w: the connection broke %d times: %w", ErrUnreachable, tries, cmp.Or(l.line.cause(), err))
			}
			p.recycleIdle()
			pause(ctx, failures-1)
		}
	}
}

// recycleIdle closes the unused logins. What broke one has probably broken them
// too, and finding that out one by one would spend the tries.
func (p *pool) recycleIdle() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, l := range p.logins {
		if l.calls == 0 {
			l.line.close(errClosed)
		}
	}
}

func (l *login) run(ctx context.Context, call func(session) error) error {
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(cancelGrace):
			l.line.close(errAbandoned)
		}
	})()
	return call(l.session)
}
