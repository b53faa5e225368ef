package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"example.com/schedulerd/ingest/table"
)

// mostExcessRejects is how far past max_bad_rows a file is read. By then the fault is in
// the settings or the whole file, and more of the same would only fill the database.
const mostExcessRejects = 100_000

// errParsing stops a write whose rows are of no use. The parser has the full story.
var errParsing = errors.New("the files could not be read")

// A parser feeds a transfer's files to its load.
type parser struct {
	*transfer
	// abandon ends the load early. Reading may go on, to list the bad rows.
	abandon func()
	// Of the source being read:
	read, rejected int64
	firstReject    string
	rejects        *rejectKeeper
}

// parse reads the files until readCtx ends, and keeps the bad rows found by then.
func (t *transfer) parse(ctx, readCtx context.Context) error {
	var ending sync.Once
	p := &parser{transfer: t, abandon: func() { ending.Do(func() { t.load.End(errParsing) }) }, rejects: &rejectKeeper{feedRun: t.feedRun}}
	defer p.abandon()
	err := safely(func() error { return p.readAll(readCtx) })
	// Bad rows are stored before the load can commit without them.
	if keepErr := p.rejects.flush(ctx); err == nil {
		err = keepErr
	}
	if err == nil {
		ending.Do(func() { t.load.End(nil) })
	}
	return err
}

func (p *parser) readAll(ctx context.Context) error {
	if err := awaitFetches(ctx, p.parts); err != nil {
		return err
	}
	for i, part := range p.parts {
		if err := p.readPart(ctx, i); err != nil {
			return err
		}
		if i+1 < len(p.parts) && p.parts[i+1].source == part.source {
			continue
		}
		if err := p.judgeSource(part); err != nil {
			return blame(part.source.Name, err)
		}
		p.read, p.rejected, p.firstReject = 0, 0, ""
	}
	return nil
}

// judgeSource decides whether a source's rows, which end with part, may be loaded.
func (p *parser) judgeSource(last *part) error {
	switch limit := last.source.MaxBadRows; {
	case !limit.allows(p.rejected, p.read):
		return fmt.Errorf("%s; nothing was loaded (%s, max_bad_rows is %s)", p.firstReject, plural(p.rejected, "bad row"), limit)
	case p.rejected > 0 && p.rejected == p.read:
		return fmt.Errorf("%s; nothing was loaded, as every row is bad", p.firstReject)
	case p.read == 0 && last.source.Mode == table.Snapshot && !p.req.Force:
		return fmt.Errorf("%s has no rows, and would empty the scope; nothing was loaded. If that is right, load it with --force", last.file.Name())
	}
	return nil
}

func (p *parser) readPart(ctx context.Context, i int) error {
	part := p.parts[i]
	if err := part.open(ctx); err != nil {
		return err
	}
	defer part.rewind()
	var reportAt int64
	for c := range part.chunks(ctx, p.columns) {
		switch err := p.take(ctx, i, c); {
		case errors.Is(c.err, io.EOF) && err == nil:
		case err != nil || c.err != nil:
			return part.fault(fmt.Errorf("%w; nothing was loaded", cmp.Or(err, c.err)))
		case p.read >= reportAt:
			reportAt = p.read + 8192
			part.progress(reading.share(i, len(p.parts)), c.done, "reading")
			p.expected.Store(int64(float64(p.read) / max(stretch{0, 1}.share(i, len(p.parts)).at(c.done), 1e-3)))
		}
	}
	part.counts.Rounded = part.reader.Rounded()
	return nil
}

func (p *parser) take(ctx context.Context, i int, c *chunk) error {
	part := p.parts[i]
	rows := int64(c.rows.Len())
	if c.bad != nil {
		rows++
	}
	part.counts.Read += rows
	p.read += rows
	err := p.load.Add(i, &c.rows, func(r table.Repeat) error {
		return p.reject(ctx, part, badRow{line: r.Line, text: c.textOf(r.Index), reason: p.repeatedKey(i, r.Earlier, r.Values)})
	})
	if err != nil || c.bad == nil {
		return err
	}
	p.load.Spare(c.bad.values)
	return p.reject(ctx, part, *c.bad)
}

func (p *parser) repeatedKey(i int, earlier table.Origin, values [][]byte) string {
	var key []string
	for _, name := range p.first.rowKey() {
		key = append(key, name+" "+strconv.Quote(string(values[indexFold(p.columns, name)])))
	}
	reason := fmt.Sprintf("%s repeats the key of line %d", strings.Join(key, ", "), earlier.Line)
	if earlier.File != i {
		reason += " of " + p.parts[earlier.File].file.Name()
	}
	return reason
}

func (p *parser) reject(ctx context.Context, part *part, row badRow) error {
	part.counts.Rejected++
	if p.rejected++; p.rejected == 1 {
		p.firstReject = fmt.Sprintf("%s line %d: %s", part.file.Name(), row.line, row.reason)
	}
	if err := p.rejects.add(ctx, part, row); err != nil {
		return err
	}
	limit := part.source.MaxBadRows
	if !limit.Percent && !limit.allows(p.rejected, 0) {
		p.abandon()
	}
	// A percentage is of all the rows, so it is held against twice as many as there seem to be.
	if p.rejected >= mostExcessRejects && !limit.allows(p.rejected-mostExcessRejects+1, 2*max(p.read, p.expected.Load())) {
		return fmt.Errorf("reading stopped at line %d, after %s, and max_bad_rows is %s; the first was %s", row.line, plural(p.rejected, "bad row"), limit, p.firstReject)
	}
	return nil
}
