package ingest

import (
	"context"
	"fmt"
	"slices"

	"example.com/schedulerd/ingest/table"
	"example.com/schedulerd/internal/sqldb"
)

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
	if e.Mode == table.Upsert {
		return e.judgeUpsert(ctx, ledger, p, kin)
	}
	doubtful := func(k entry) bool { return k.state == inDoubt }
	if i := slices.IndexFunc(kin, doubtful); i >= 0 {
		if err := e.resolveDoubt(ctx, ledger, kin[i]); err != nil {
			return verdict{}, err
		}
	}
	return e.judgeAppend(p, slices.DeleteFunc(kin, doubtful)), nil
}

func (e *eachLoad) judgeUpsert(ctx context.Context, ledger sqldb.Querier, p *part, kin []entry) (verdict, error) {
	// Only the last version counts: a file may be changed and then changed back.
	i := slices.IndexFunc(kin, func(k entry) bool { return k.hasName(p) })
	if i >= 0 && kin[i].hash == p.hash && kin[i].state == loaded && !e.reloads(kin[i]) {
		return verdict{state: seenBefore}, nil
	}
	last, err := e.lastLoad(ctx, ledger)
	if last != nil && !e.r.req.Force && isOlder([]*part{p}, last) {
		return verdict{refused, olderReason(p, last[0])}, nil
	}
	return verdict{state: loaded}, err
}

func (e *eachLoad) judgeAppend(p *part, kin []entry) verdict {
	switch same := slices.IndexFunc(kin, func(k entry) bool { return k.hash == p.hash && k.hasName(p) }); {
	case same >= 0 && !e.reloads(kin[same]):
		return verdict{state: seenBefore}
	case len(kin) == 0 || e.r.req.Force:
		return verdict{state: loaded}
	case kin[0].hasName(p):
		return verdict{refused, fmt.Sprintf("%s was appended in run %d and has changed since; it was not loaded, as its rows could double; --force appends it whole",
			p.file.Name(), kin[0].run)}
	}
	return verdict{refused, fmt.Sprintf("%s has the same bytes as %s, which was appended in run %d; it was not loaded, as its rows would double; --force appends it",
		p.file.Name(), kin[0].path, kin[0].run)}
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
