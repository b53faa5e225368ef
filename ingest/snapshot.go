package ingest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

// loadSnapshot makes a scope equal the files of the sources that share it, once all have arrived.
func (r *feedRun) loadSnapshot(ctx context.Context, sources []*source) error {
	bySource := make([][]*part, len(sources))
	finding, findCtx := errgroup.WithContext(ctx)
	for i, s := range sources {
		finding.Go(func() error {
			return blame(s.Name, safely(func() (err error) {
				bySource[i], err = s.findSnapshot(findCtx)
				return err
			}))
		})
	}
	if err := finding.Wait(); err != nil || bySource[0] == nil {
		return err
	}
	if passed, err := r.passOver(ctx, bySource); passed || err != nil {
		return err
	}
	parts := slices.Concat(bySource...)
	defer fetchAll(ctx, parts)()
	if len(r.groups) > 1 { // a slow server must not hold the table while others are ready for it
		if err := awaitFetches(ctx, parts); err != nil {
			return err
		}
	}
	return r.inTurn(ctx, sources[0], func(turn *table.Turn, ledger sqldb.Querier) error {
		if superseded, err := r.superseded(ctx, ledger, bySource); superseded || err != nil { // by whoever had the turn
			return err
		}
		return r.transfer(ctx, turn, parts)
	})
}

// findSnapshot waits for the source's files, and for all of them to be complete.
func (s *source) findSnapshot(ctx context.Context) ([]*part, error) {
	for {
		files, err := s.await(ctx)
		if err != nil {
			return nil, err
		}
		var parts []*part
		seen := time.Now()
		for i, file := range files {
			if files[i], err = s.settle(ctx, file, seen); err != nil {
				return nil, err
			}
			parts = append(parts, newPart(s, files[i], stretch{0, 1}))
			s.r.board.update(s.Name, func(summary *SourceSummary) { summary.File = parts[i].path() })
		}
		if files == nil || !s.hasWildcard() || s.Pick != PickAll {
			return parts, nil
		}
		// More parts may have come while these settled.
		now, err := s.look(ctx)
		if err != nil || slices.EqualFunc(files, now, sameFile) {
			return parts, err
		}
		if time.Since(s.r.started) > *s.Wait+settlePatience**s.Settle {
			return nil, fmt.Errorf("parts of %s are still arriving; nothing was loaded, so run later or set wait", s.pattern)
		}
	}
}

func sameFile(a, b remote.File) bool {
	return a.Path == b.Path && a.Size == b.Size && a.ModTime.Equal(b.ModTime)
}

// passOver reports whether the scope holds these files already, or newer ones.
func (r *feedRun) passOver(ctx context.Context, bySource [][]*part) (bool, error) {
	if superseded, err := r.superseded(ctx, r.main, bySource); superseded || err != nil || r.req.Force {
		return superseded, err
	}
	var last []entry
	for _, parts := range bySource {
		entries, err := parts[0].source.lastLoad(ctx, r.main)
		if err != nil || !slices.EqualFunc(entries, parts, entry.stillStands) {
			return false, err
		}
		last = append(last, entries...)
	}
	// The files must have been loaded together, and with no others.
	files, err := loadSize(ctx, r.main, last[0].load)
	if err != nil || files != len(last) || slices.ContainsFunc(last, func(e entry) bool { return e.load != last[0].load }) {
		return false, err
	}
	if rows, err := bySource[0][0].source.countRows(ctx); err != nil || rows != last[0].scopeRows {
		return false, err
	}
	for _, parts := range bySource {
		r.board.conclude(parts[0].source.Name, Unchanged, "the file, the settings and the number of rows are as at the last load")
	}
	return true, nil
}

func (s *source) countRows(ctx context.Context) (int64, error) {
	if err := s.r.turns.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer s.r.turns.Release(1)
	return s.table.Count(ctx, s.scope)
}

// superseded reports whether the scope was last loaded from a newer file than one of these.
func (r *feedRun) superseded(ctx context.Context, ledger sqldb.Querier, bySource [][]*part) (bool, error) {
	for _, parts := range bySource {
		newest := parts[len(parts)-1]
		last, err := newest.source.lastLoad(ctx, ledger)
		if err != nil {
			return false, err
		}
		if r.req.Force || last == nil || !isOlder(parts, last) {
			continue
		}
		for _, parts := range bySource {
			r.board.conclude(parts[0].source.Name, Superseded, olderReason(newest, last[len(last)-1]))
		}
		return true, nil
	}
	return false, nil
}
