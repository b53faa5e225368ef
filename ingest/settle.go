package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"example.com/schedulerd/ingest/remote"
)

// settlePatience is how many times settle a source waits for a file that keeps changing, beyond its wait.
const settlePatience = 4

// checkMarkers fails with a lateError unless each file has its done file.
func (s *source) checkMarkers(ctx context.Context, files []remote.File) error {
	for _, file := range files {
		if _, err := s.finished(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

// finished reports whether a done file vouches for file. One that is older than the
// file may be left from the day before, and does not.
func (s *source) finished(ctx context.Context, file remote.File) (bool, error) {
	if s.DoneFile == "" {
		return false, nil
	}
	marker, err := s.server.Stat(ctx, s.marker(file))
	if errors.Is(err, fs.ErrNotExist) {
		return false, &lateError{reason: fmt.Sprintf("%s is there, but its done file %s is not", file.Name(), s.marker(file))}
	}
	return err == nil && !marker.ModTime.Before(file.ModTime), err
}

// settle waits until a file, which was as given at the time seen, is complete. It returns the file as it then is.
//
// A file has stood still for as long as its time says or as we have watched it, whichever
// is longer. Once it has been seen to grow, only watching counts: clocks differ.
func (s *source) settle(ctx context.Context, file remote.File, seen time.Time) (remote.File, error) {
	if s.byHand {
		return file, nil
	}
	deadline := seen.Add(max(time.Until(s.deadline()), settlePatience**s.Settle))
	for growing := false; ; {
		done, err := s.finished(ctx, file)
		_, late := errors.AsType[*lateError](err)
		left := *s.Settle - time.Since(seen)
		if !growing {
			left = min(left, *s.Settle-time.Since(file.ModTime))
		}
		switch {
		case late && (time.Now().Before(s.deadline()) || left > 0 && time.Now().Before(deadline)): // a fresh file may be about to get it
			left = s.pollInterval()
		case err != nil:
			return file, err
		case done || left <= 0:
			return file, nil
		case time.Now().After(deadline):
			return file, fmt.Errorf("%s is still being written (%d bytes so far); nothing was loaded from it, so run later or set wait", file.Name(), file.Size)
		}
		s.r.board.progress(s.Name, 0, "waiting for "+file.Name()+" to be complete")
		if err := pause(ctx, left); err != nil {
			return file, err
		}
		now, err := s.server.Stat(ctx, file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			err = remote.ErrChanged // it was renamed once it was written
		}
		if err != nil {
			return file, fmt.Errorf("%s: %w", file.Name(), err)
		}
		if now.Size != file.Size || !now.ModTime.Equal(file.ModTime) {
			file, seen, growing = now, time.Now(), true
		}
	}
}
