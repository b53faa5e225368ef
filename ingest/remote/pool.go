package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/textproto"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	tries      = 3
	retryPause = 250 * time.Millisecond

	// A failed login answers for everyone for a while, so that fifty sources with
	// one wrong password make one attempt and do not lock the account.
	refusalHold     = time.Minute
	unreachableHold = time.Second
)

var errClosed = errors.New("the connection was closed")

// login is a session and the line that it runs on.
type login struct {
	session
	line  *line
	calls int // in progress; guarded by the pool
}

// pool shares a few logins among many calls. It makes one login at a time, and
// only when the others are full, which keeps clear of OpenSSH's MaxStartups.
type pool struct {
	dial          func(*line) (session, error)
	timeout       time.Duration
	callsPerLogin int
	ctx           context.Context
	close         context.CancelCauseFunc

	mu        sync.Mutex
	changed   chan struct{} // closed, and replaced, when a waiting call should look again
	logins    []*login
	limit     int
	dialing   bool
	failure   error
	heldUntil time.Time
}

func newPool(at endpoint, callsPerLogin int, dial func(*line) (session, error)) *pool {
	p := &pool{dial: dial, timeout: at.Timeout, callsPerLogin: callsPerLogin, limit: at.Connections, changed: make(chan struct{})}
	p.ctx, p.close = context.WithCancelCause(context.Background())
	return p
}

func (p *pool) acquire(ctx context.Context) (*login, error) {
	for {
		if err := errors.Join(context.Cause(ctx), context.Cause(p.ctx)); err != nil {
			return nil, err
		}
		l, changed, err := p.take()
		if l != nil || err != nil {
			return l, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-p.ctx.Done():
		}
	}
}

// take returns a login with room, or the last failure, or a channel to wait on.
func (p *pool) take() (*login, <-chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropClosed()
	for _, l := range p.logins {
		if l.calls < p.callsPerLogin {
			if l.calls++; l.calls == 1 {
				l.line.touch()
			}
			return l, nil, nil
		}
	}
	if time.Now().Before(p.heldUntil) {
		return nil, nil, p.failure
	}
	if !p.dialing && len(p.logins) < p.limit {
		p.dialing = true
		go p.grow(len(p.logins) > 0)
	}
	return nil, p.changed, nil
}

func (p *pool) release(l *login) {
	p.mu.Lock()
	defer p.mu.Unlock()
	l.calls--
	p.wake()
}

func (p *pool) dropClosed() {
	p.logins = slices.DeleteFunc(p.logins, func(l *login) bool { return l.line.cause() != nil })
}

func (p *pool) wake() {
	close(p.changed)
	p.changed = make(chan struct{})
}

func (p *pool) grow(extra bool) {
	l, err := p.logIn()
	for try := 1; try < tries && !extra && errors.Is(err, ErrUnreachable) && pause(p.ctx, try); try++ {
		l, err = p.logIn()
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.wake()
	p.dialing = false
	p.dropClosed()
	switch {
	case err == nil:
		p.logins = append(p.logins, l)
	case extra:
		// Many servers cap the logins of one account: make do with those we have.
		p.limit = max(1, len(p.logins))
	case errors.Is(err, ErrUnreachable):
		p.failure, p.heldUntil = err, time.Now().Add(unreachableHold)
	default:
		p.failure, p.heldUntil = err, time.Now().Add(refusalHold)
	}
}

func (p *pool) logIn() (*login, error) {
	line := newLine(p.ctx, p.timeout)
	s, err := p.dial(line)
	if err == nil {
		return &login{session: s, line: line}, nil
	}
	defer line.close(err)
	if cause := line.cause(); cause != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, cause)
	}
	if isNetworkFailure(err) {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	return nil, err
}

// isNetworkFailure includes FTP's 4xx replies, which mean "try again".
func isNetworkFailure(err error) bool {
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		return reply.Code/100 == 4
	}
	if garbled, ok := errors.AsType[textproto.ProtocolError](err); ok {
		return strings.HasPrefix(string(garbled), "short response") // cut within its code
	}
	_, failed := errors.AsType[*net.OpError](err)
	return failed || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// pause waits longer after each try, and reports whether ctx still allows another.
// The jitter parts runs that began on the same second.
func pause(ctx context.Context, try int) bool {
	wait := retryPause * time.Duration(try*try)
	select {
	case <-time.After(wait + rand.N(wait+1)): //nolint:gosec // jitter is no secret
		return true
	case <-ctx.Done():
		return false
	}
}
