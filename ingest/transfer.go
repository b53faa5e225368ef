package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

// inTurn calls fn while no other load has the source's table. ledger reaches the main database.
func (r *feedRun) inTurn(ctx context.Context, s *source, fn func(turn *table.Turn, ledger sqldb.Querier) error) error {
	r.board.progress(s.Name, 0, "waiting for its turn at "+s.Table)
	for _, gate := range []*semaphore.Weighted{r.gates[s.ref()], r.turns} {
		if err := gate.Acquire(ctx, 1); err != nil {
			return err
		}
		defer gate.Release(1)
	}
	turn, err := s.table.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	if s.inMain() {
		return fn(turn, turn.Conn)
	}
	return fn(turn, r.main)
}

func (s *source) inMain() bool { return s.r.settings.Databases[s.Database] == s.r.main }

// A transfer takes some files into their table in one transaction. One goroutine parses
// them while another reads the table back and writes it.
type transfer struct {
	*feedRun
	first   *source // speaks for all, where the sources of one snapshot must agree
	parts   []*part
	columns []string
	load    *table.Load
	// expected is the number of rows to write, as far as it is known.
	expected atomic.Int64
}

func (r *feedRun) transfer(ctx context.Context, turn *table.Turn, parts []*part) error {
	t := &transfer{feedRun: r, first: parts[0].source, parts: parts}
	if err := t.start(ctx); err != nil {
		return err
	}
	defer t.load.Close()

	parseCtx, stopParsing := context.WithCancelCause(ctx)
	defer stopParsing(nil)
	parsed := make(chan error, 1)
	go func() { parsed <- t.parse(ctx, parseCtx) }()
	var outcome table.Outcome
	err := safely(func() (err error) {
		outcome, err = t.write(ctx, turn)
		return err
	})
	if err != nil && !errors.Is(err, errParsing) {
		stopParsing(err)
	}
	if parseErr := <-parsed; errors.Is(err, errParsing) {
		err = parseErr
	}
	if !errors.Is(err, table.ErrChanged) { // which is tried again, and would count twice
		t.report(outcome, err == nil)
	}
	return err
}

func (t *transfer) start(ctx context.Context) (err error) {
	if t.columns, err = filledColumns(ctx, t.parts); err != nil {
		return err
	}
	spec := table.Spec{
		Mode: t.first.Mode, Columns: t.columns, Key: t.first.rowKey(), Scope: t.first.scope,
		StampAll: *t.first.StampAll, Files: len(t.parts), TempDir: t.settings.TempDir,
	}
	if spec.Stamp, err = t.stamp(t.first.table, t.first.Stamp); err != nil {
		return err
	}
	t.load, err = t.first.table.NewLoad(spec)
	return err
}

func (t *transfer) write(ctx context.Context, turn *table.Turn) (outcome table.Outcome, err error) {
	difference, err := t.load.Compare(ctx, turn)
	if err != nil {
		return outcome, t.explain(err)
	}
	if !difference.Streams() || t.req.DryRun {
		if outcome, err = difference.Outcome(ctx); err != nil {
			return outcome, err
		}
		if err := t.checkShrink(outcome); err != nil {
			return outcome, err
		}
		rows := outcome.Deleted
		for _, file := range outcome.Files {
			rows += file.Inserted + file.Updated
		}
		t.expected.Store(rows)
	}
	if t.req.DryRun {
		return outcome, t.sample(ctx, difference)
	}
	return t.commit(ctx, difference)
}

// checkShrink guards against a file that was cut short by whoever made it.
func (t *transfer) checkShrink(outcome table.Outcome) error {
	const harmless = 10
	shrink := outcome.Before - outcome.After()
	for _, p := range t.parts {
		if limit := p.source.MaxShrink; shrink > harmless && !limit.allows(shrink, outcome.Before) && !t.req.Force {
			return fmt.Errorf("%s would shrink the scope from %d rows to %d, and max_shrink is %s; nothing was loaded. If the file is right, load it with --force",
				p.file.Name(), outcome.Before, outcome.After(), limit)
		}
	}
	return nil
}

// lastParts lists the last part of each source.
func (t *transfer) lastParts() (last []*part) {
	for i, p := range t.parts {
		if i+1 == len(t.parts) || t.parts[i+1].source != p.source {
			last = append(last, p)
		}
	}
	return last
}

// count gives each file its counts. Deleted rows are in none, and go to the first.
func (t *transfer) count(outcome table.Outcome) {
	for i, file := range outcome.Files {
		counts := &t.parts[i].counts
		counts.Inserted, counts.Updated, counts.Unchanged = file.Inserted, file.Updated, file.Unchanged
	}
	t.parts[0].counts.Deleted = outcome.Deleted
}

// report adds the load to its sources' summaries. One that failed has only read and rejected.
func (t *transfer) report(outcome table.Outcome, succeeded bool) {
	if !succeeded {
		outcome = table.Outcome{Files: make([]table.Counts, len(t.parts))}
	}
	t.count(outcome)
	for _, p := range t.parts {
		t.board.update(p.source.Name, func(s *SourceSummary) {
			s.add(p.counts)
			if s.Encoding = cmp.Or(p.encoding, s.Encoding); !succeeded {
				return
			}
			s.Files++
			if s.Outcome, s.Reason = Loaded, ""; t.req.DryRun {
				s.Outcome = Checked
			}
			if outcome.Spared > 0 {
				s.Reason = plural(outcome.Spared, "row") + " that the file lacks stayed in the table, as a rejected row may stand for each"
			}
		})
	}
}

func (t *transfer) sample(ctx context.Context, difference *table.Difference) error {
	const few = 5 // of each action
	examples, err := difference.Examples(ctx, few)
	for _, example := range examples {
		p, shown := t.parts[example.File], Example{Action: example.Action, Line: example.Line, Fields: example.Fields}
		if example.Line > 0 {
			shown.File = p.file.Name()
		}
		t.board.update(p.source.Name, func(s *SourceSummary) {
			if len(s.Examples) < 3*few {
				s.Examples = append(slices.Clip(s.Examples), shown)
			}
		})
	}
	return err
}
