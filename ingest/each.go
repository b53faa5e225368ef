package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/schedulerd/ingest/remote"
	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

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
	if before := r.board.update(s.Name, func(*SourceSummary) {}).Files; err != nil && before > 0 && !r.req.DryRun {
		err = fmt.Errorf("after loading %s: %w", plural(int64(before), "file"), err)
	}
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
