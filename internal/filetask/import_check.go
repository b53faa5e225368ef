package filetask

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/zeebo/xxh3"

	"example.com/schedulerd/ingest/convert"
)

// progressEvery is how many rows pass between reports.
const progressEvery = 256

// A checker gives every row of an upload its verdict, before anything is written.
type checker struct {
	*importer
	journal journal
	rows    Rows
	key     []int            // the values that make the key
	seen    map[uint64]int32 // the line of each key so far, by its hash
	row     checkedRow
	scratch []byte
}

// check reads the whole upload into the spool. Only then is it known to be whole and within max_rows.
func (im *importer) check(ctx context.Context, u *upload, key []string) error {
	c := &checker{importer: im, journal: journal{store: im.store, task: im.task.ID}}
	if len(key) > 0 {
		c.seen = map[uint64]int32{}
	}
	for _, name := range key {
		if at := indexFold(im.layout.values, name); at >= 0 { // `set` fills the others
			c.key = append(c.key, at)
		}
	}
	for {
		row, err := u.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = c.take(ctx, row)
		}
		if err != nil {
			return err
		}
		if c.rows.Read%progressEvery == 1 || im.kind.db == nil { // a handler may take long over each row
			c.report(u, row.Line)
		}
	}
	if was := im.task.Rows; im.task.SentLine > 0 && (c.rows.Read != was.Read || c.rows.Written != was.Written) {
		return sayChanged.refuse(im.lang)
	}
	im.task.Rows, im.rounded = c.rows, u.Rounded()
	if im.spool == nil {
		return nil
	}
	return im.spool.flush()
}

// report estimates the rows to come from the bytes behind.
func (c *checker) report(u *upload, line int) {
	var total int64
	if done, size := u.Progress(); done > 0 {
		total = max(c.rows.Read, int64(float64(c.rows.Read)*float64(size)/float64(done)))
	}
	c.run.Progress(c.rows.Read, total, sayChecking.in(c.lang, line))
}

func (c *checker) take(ctx context.Context, in *convert.Row) error {
	if c.rows.Read++; c.rows.Read > int64(c.kind.pace.MaxRows) {
		return sayTooManyRows.refuse(c.lang, c.kind.pace.MaxRows)
	}
	row := &c.row
	row.line, row.reason, row.values, row.cells = in.Line, nil, nil, row.cells[:0]
	if c.spool != nil {
		row.cells, c.scratch = copyCells(row.cells, c.scratch[:0], in.Record)
		// On a sheet, a row that lacks fields would pass for one that ends in blanks.
		for in.Unreliable && len(row.cells) < len(c.layout.columns) {
			row.cells = append(row.cells, missingCell())
		}
	}
	var bad badRow
	var err error
	if row.outcome, bad, err = c.judge(ctx, in); err != nil {
		return err
	}
	switch row.outcome {
	case pending:
		row.values = in.Values
		c.pending, c.nextLine = c.pending+1, cmp.Or(c.nextLine, in.Line)
	case imported:
		c.rows.Written++
	case earlier:
		c.rows.Skipped++
	case rejected:
		bad.Line = in.Line
		bad.apply(row)
		fallthrough
	case inDoubt:
		c.rows.Rejected++
		c.noteBad(bad)
	case unsent, checked:
	}
	if c.spool == nil {
		return nil
	}
	return c.spool.add(row)
}

func (c *checker) judge(ctx context.Context, in *convert.Row) (outcome, badRow, error) {
	switch mark := c.layout.mark(in.Record); {
	case mark == earlier && c.kind.passOver:
		return earlier, badRow{}, nil
	case mark == inDoubt && !c.kind.repeatable:
		return inDoubt, badRow{Line: in.Line, Reason: markDoubt.in(c.lang)}, nil
	case in.Line <= c.task.LastLine:
		bad, found, err := c.journal.find(ctx, in.Line)
		if found || err != nil {
			return rejected, bad, err
		}
		c.firstWithKey(in)
		return imported, badRow{}, nil
	case len(in.Problems) > 0:
		return rejected, c.problems(in.Problems...), nil
	}
	if first := c.firstWithKey(in); first != in.Line {
		return rejected, c.repeated(first), nil
	}
	if in.Line <= c.task.SentLine && !c.kind.repeatable {
		return pending, badRow{}, nil // it may be there already, and a handler would hold that against it
	}
	objections, err := c.dest.check(ctx, in.Values)
	if objections == nil {
		return pending, badRow{}, err
	}
	return rejected, c.layout.refusal(refusedRow{in.Line, objections}, c.lang), nil
}

func (c *checker) problems(problems ...convert.Problem) (bad badRow) {
	for _, problem := range problems {
		if problem.Field >= 0 {
			bad.Fields = append(bad.Fields, problem.Field)
		}
	}
	bad.Reason = (&convert.Row{Problems: problems}).Reason(string(c.lang))
	return bad
}

// firstWithKey returns the line of the first good row with this row's key.
func (c *checker) firstWithKey(in *convert.Row) int {
	if c.seen == nil {
		return in.Line
	}
	hash := uint64(len(c.key))
	for _, at := range c.key {
		hash = xxh3.HashSeed(in.Values[at], hash)
	}
	if first, seen := c.seen[hash]; seen {
		return int(first)
	}
	c.seen[hash] = int32(in.Line)
	return in.Line
}

func (c *checker) repeated(first int) badRow {
	bad := c.problems(convert.Problem{Field: -1, Reason: convert.RepeatedKey, Detail: strconv.Itoa(first)})
	for _, at := range c.key {
		bad.Fields = append(bad.Fields, c.layout.fields[at])
	}
	return bad
}
