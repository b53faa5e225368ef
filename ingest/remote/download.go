package remote

import (
	"context"
	"fmt"
	"io"
	"time"
)

func (c *client) Download(ctx context.Context, f File, w io.Writer) error {
	out := &sink{ctx: ctx, w: w, size: f.Size}
	complete := false
	err := c.call(ctx, f.Path, func() int64 { return out.written }, func(s session, spelt string) error {
		if !complete {
			if err := s.read(spelt, out.written, f.Size, out); err != nil {
				return err
			}
			complete = true
		}
		now, err := s.stat(spelt)
		if err != nil {
			return err
		}
		return compare(f, now, out.written)
	})
	return c.describeError(f.Path, err)
}

func compare(before, now File, received int64) error {
	switch {
	case now.Size != before.Size:
		return fmt.Errorf("%w: it had %d bytes and now has %d", ErrChanged, before.Size, now.Size)
	case !now.ModTime.Equal(before.ModTime):
		return fmt.Errorf("%w: it was written at %s", ErrChanged, now.ModTime.Format(time.RFC3339))
	case received != before.Size:
		return fmt.Errorf("%w: only %d of its %d bytes came", ErrChanged, received, before.Size)
	}
	return nil
}

// writeError is a failure on our side of a download, which a new connection would not mend.
type writeError struct{ error }

func (e writeError) Unwrap() error { return e.error }

// sink counts a download's bytes, and stops it once it is cancelled or too long.
type sink struct {
	ctx           context.Context
	w             io.Writer
	written, size int64
}

func (s *sink) Write(p []byte) (int, error) {
	if err := context.Cause(s.ctx); err != nil {
		return 0, writeError{err}
	}
	if s.written+int64(len(p)) > s.size {
		return 0, writeError{fmt.Errorf("%w: it has grown past %d bytes", ErrChanged, s.size)}
	}
	n, err := s.w.Write(p)
	s.written += int64(n)
	if err != nil {
		return n, writeError{err}
	}
	return n, nil
}
