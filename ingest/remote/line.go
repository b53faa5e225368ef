package remote

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"
)

// line holds the sockets of one login. They close together: when the server has
// been silent for the timeout, or on request. That one timer is the deadline of
// every network step, and also retires an idle login.
type line struct {
	ctx     context.Context
	close   context.CancelCauseFunc
	silence *time.Timer
	timeout time.Duration
}

func newLine(ctx context.Context, timeout time.Duration) *line {
	l := &line{timeout: timeout}
	l.ctx, l.close = context.WithCancelCause(ctx)
	l.silence = time.AfterFunc(timeout, func() { l.close(fmt.Errorf("no answer for %v (see timeout)", timeout)) })
	return l
}

// touch restarts the wait for an answer.
func (l *line) touch() { l.silence.Reset(l.timeout) }

// cause returns why the line closed, or nil while it is open.
func (l *line) cause() error { return context.Cause(l.ctx) }

func (l *line) dial(address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(l.ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	l.touch()
	return &socket{Conn: conn, release: context.AfterFunc(l.ctx, func() { _ = conn.Close() })}, nil
}

type socket struct {
	net.Conn
	release func() bool
}

func (s *socket) Close() error {
	s.release()
	return s.Conn.Close()
}

// watch returns a reader whose bytes count as answers.
func (l *line) watch(r io.Reader) io.Reader { return watched{r, l} }

type watched struct {
	io.Reader
	line *line
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 {
		w.line.touch()
	}
	return n, err
}
