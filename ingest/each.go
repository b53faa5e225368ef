package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

// fetchAhead is the most that a source downloads ahead of the file that it is loading.
const fetchAhead = 1 << 30

// An eachLoad is an upsert or an append, which loads each new file in a transaction of its own.
type eachLoad struct {
	*source
	// reported are the files refused for this scheduled time, which fail the source. earlier were refused before.
	reported []error
	earlier  []string
}

// loadEach loads a source's new files in name order, and stops at one that fails.
func (r *feedRun) loadEach(ctx context.Context, s *source) error {
	files, err := s.await(ctx)
	if err != nil || files == nil {
		return err
	}
	seen, e := time.Now(), &eachLoad{source: s}
	r.board.update(s.Name, func(summary *SourceSummary) {
		if summary.Files == 0 {
			summary.Outcome, summary.Reason = Unchanged, "every file has been loaded before"
			summary.File = newPart(s, files[len(files)-1], stretch{}).path()
		}
	})
	parts, err := e.unknown(ctx, files)
	if err != nil {
		return err
	}
	err = fetchInOrder(ctx, parts, seen, func(p *part) error { return e.load(ctx, p) })
	if len(e.earlier) > 0 {
		r.board.update(s.Name, func(summary *SourceSummary) {
			summary.Reason = fmt.Sprintf("%s refused earlier and not loaded: %s; --force loads them", plural(int64(len(e.earlier)), "file"), some(e.earlier))
		})
	}
	const shown = 5
	if more := len(e.reported) - shown; more > 0 {
		e.reported = append(e.reported[:shown], fmt.Errorf("and %s more", plural(int64(more), "file")))
	}
	return errors.Join(append(e.reported, err)...)
}

func some(names []string) string {
	if len(names) > 5 {
		names = append(names[:5:5], "...")
	}
	return strings.Join(names, ", ")
}

// unknown drops the files that the ledger accounts for by name, size and time, which are not downloaded.
func (e *eachLoad) unknown(ctx context.Context, files []remote.File) (parts []*part, err error) {
	for _, file := range files {
		parts = append(parts, newPart(e.source, file, stretch{}))
	}
	known, err := e.lastByName(ctx, parts)
	if err != nil {
		return nil, err
	}
	parts = slices.DeleteFunc(parts, func(p *part) bool {
		last, ok := known[p.path()]
		switch {
		case !ok || !last.isFile(p) || e.byHand || e.reloads(last):
			return false
		case last.state != refused:
			return last.state != inDoubt
		case e.r.req.Force || !e.hasWildcard() || e.r.isScheduledAs(last):
			return false // a retry must fail as the first attempt did
		}
		e.earlier = append(e.earlier, p.file.Name())
		return true
	})
	for i, p := range parts {
		p.share = stretch{0, 1}.share(i, len(parts))
	}
	return parts, nil
}

// reloads reports whether a file that was loaded is to be loaded again. Force never
// makes a wildcard append all that it has ever matched, nor a repeated run append twice.
func (e *eachLoad) reloads(last entry) bool {
	if e.Mode == table.Append {
		return e.r.req.Force && !e.hasWildcard() && (e.r.run.Attempt == 1 || !e.r.isScheduledAs(last))
	}
	return e.r.req.Force || e.byHand || !e.hasWildcard() && last.configHash != e.configHash
}

func (e *eachLoad) load(ctx context.Context, p *part) error {
	e.r.board.update(e.Name, func(summary *SourceSummary) { summary.File = p.path() })
	if p.err != nil {
		return p.err
	}
	return e.r.inTurn(ctx, e.source, func(turn *table.Turn, ledger sqldb.Querier) error {
		verdict, err := e.judge(ctx, ledger, p)
		switch {
		case err != nil:
			return err
		case verdict.state == loaded:
			return e.r.transfer(ctx, turn, []*part{p})
		case verdict.state == refused:
			e.reported = append(e.reported, errors.New(verdict.reason))
		}
		if e.r.req.DryRun {
			return nil
		}
		return sqldb.Retry(ctx, func() error { return e.r.record(ctx, ledger, newLoadID(), verdict.state, []*part{p}, 0) })
	})
}

// A verdict is what the ledger is to say of a file: that it is loaded, seen before, or refused.
type verdict struct {
	state  state
	reason string
}

// judge decides on a downloaded file. It runs in the table's turn, so two nodes cannot both find a file new.
func (e *eachLoad) judge(ctx context.Context, ledger sqldb.Querier, p *part) (verdict, error) {
	kin, err := e.kin(ctx, ledger, p)
	if err != nil {
		return verdict{}, err
	}
	if i := slices.IndexFunc(kin, func(k entry) bool { return k.state == inDoubt }); i >= 0 && e.Mode == table.Append {
		if err := e.resolveDoubt(ctx, ledger, kin[i]); err != nil {
			return verdict{}, err
		}
	}
	kin = slices.DeleteFunc(kin, func(k entry) bool { return k.state == inDoubt })
	same := slices.IndexFunc(kin, func(k entry) bool { return k.hash == p.hash && k.hasName(p) })
	if e.Mode == table.Upsert {
		// Only the last version counts: a file may be changed and then changed back.
		if same >= 0 && same == slices.IndexFunc(kin, func(k entry) bool { return k.hasName(p) }) && !e.reloads(kin[same]) {
			return verdict{state: seenBefore}, nil
		}
		last, err := e.lastLoad(ctx, ledger)
		if err == nil && last != nil && !e.r.req.Force && isOlder([]*part{p}, last) {
			return verdict{refused, olderReason(p, last[0])}, nil
		}
		return verdict{state: loaded}, err
	}
	if same >= 0 && !e.reloads(kin[same]) {
		return verdict{state: seenBefore}, nil
	}
	for _, k := range kin {
		switch {
		case e.r.req.Force:
		case k.hasName(p):
			return verdict{refused, fmt.Sprintf("%s was appended in run %d and has changed since; it was not loaded, as its rows could double; --force appends it whole", p.file.Name(), k.run)}, nil
		default:
			return verdict{refused, fmt.Sprintf("%s has the same bytes as %s, which was appended in run %d; it was not loaded, as its rows would double; --force appends it", p.file.Name(), k.path, k.run)}, nil
		}
	}
	return verdict{state: loaded}, nil
}

// resolveDoubt stops an append whose last commit went unconfirmed, unless force says that it did not happen.
func (e *eachLoad) resolveDoubt(ctx context.Context, ledger sqldb.Querier, doubt entry) error {
	switch {
	case !e.r.req.Force:
		return fmt.Errorf("run %d was cut off while it committed %s to database %s, so its %s may or may not be in %s; nothing more was loaded. "+
			"If they are there, run UPDATE ingest_file SET state = 'loaded' WHERE id = %d; if not, load with --force",
			doubt.run, doubt.path, e.Database, plural(doubt.read, "row"), e.Table, doubt.id)
	case e.r.req.DryRun:
		return nil
	}
	return setState(ctx, ledger, doubt.load, refused)
}

// fetchInOrder calls load with each part in turn, fetched or with its error, while later ones download.
func fetchInOrder(ctx context.Context, parts []*part, seen time.Time, load func(*part) error) error {
	fetchCtx, cancel := context.WithCancel(ctx)
	var fetching sync.WaitGroup
	defer func() {
		cancel()
		fetching.Wait()
		for _, p := range parts {
			p.close()
		}
	}()
	room, weights := semaphore.NewWeighted(fetchAhead), make([]int64, len(parts))
	for i, p := range parts {
		weights[i] = min(max(p.file.Size, fetchAhead/sideBySide), fetchAhead)
	}
	fetching.Go(func() {
		for i, p := range parts {
			if room.Acquire(fetchCtx, weights[i]) != nil {
				return
			}
			fetching.Go(func() { p.fetch(fetchCtx, seen) })
		}
	})
	for i, p := range parts {
		select {
		case <-p.fetched:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if err := load(p); err != nil {
			return err
		}
		p.close()
		room.Release(weights[i])
	}
	return nil
}
