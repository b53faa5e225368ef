package filetask

import (
	"cmp"
	"context"
	"math"
	"os"
	"path"
	"strings"

	"example.com/schedulerd/internal/sheet"
)

// An importer takes one attempt through three steps. It checks the whole upload into a
// spool; then it writes the good rows from there, while another goroutine follows behind
// and makes the result workbook.
type importer struct {
	*attempt
	kind     *importType
	dest     destination
	layout   *layout
	spool    *spool // nil for a dry run whose result nobody wants
	pending  int    // good rows that are not written yet
	nextLine int    // the first of them
	rounded  int64  // values that had more decimals than their columns
	firstBad badRow
	logged   int // bad rows
}

// errNoGoodRows fails a task whose counts say it all.
var errNoGoodRows = refuse(ErrInvalid, "")

// take imports source, from wherever the task has got to.
func (im *importer) take(ctx context.Context, source *os.File, wantResult bool) error {
	if wantResult || !im.task.DryRun {
		file, err := im.tempFile()
		if err != nil {
			return err
		}
		defer release(file)
		im.spool = newSpool(file)
	}
	if err := im.read(ctx, source); err != nil {
		return err
	}
	if im.task.Rows.Read == 0 {
		return sayNoRows.refuse(im.lang)
	}
	im.task.Committed = im.describe(im.task.TaskPlace, im.firstBad)
	if im.spool == nil {
		return im.verdict(nil)
	}
	result, err := im.startResult(ctx)
	if err != nil {
		return err
	}
	defer result.abandon()
	err = im.write(ctx, result)
	if abandoned(ctx, err) || im.startsAgain(ctx, err) {
		return err
	}
	if saveErr := im.saveResult(ctx, result); abandoned(ctx, saveErr) {
		return saveErr
	} else if saveErr != nil { // the rows are in, so this does not fail the task
		im.run.Log.Error("the result workbook could not be saved", "error", saveErr)
		im.task.Committed = semicolon.join(im.lang, im.task.Committed, sayNoWorkbook.in(im.lang, im.run.ID))
	}
	return im.verdict(err)
}

func (im *importer) read(ctx context.Context, source *os.File) error {
	target, open, err := im.kind.inspect(ctx, im.zone)
	if err != nil {
		return err
	}
	target.Now = im.at
	u, err := im.kind.open(ctx, source, target)
	if err != nil {
		return err
	}
	defer release(u)
	if len(u.Columns()) == 0 {
		return sayNoRows.refuse(im.lang)
	}
	if im.dest, err = open(im.attempt, u.Columns()); err != nil {
		return err
	}
	im.layout = im.kind.layOut(u, target, im.lang)
	return im.check(ctx, u, target.Key)
}

// verdict is why the task fails, if it does.
func (im *importer) verdict(stopped error) error {
	rows := im.task.Rows
	switch {
	case stopped != nil:
		return stopped
	case im.kind.rejectFile && rows.Rejected > 0:
		return sayFileRefused.refuse(im.lang)
	case rows.Rejected > 0 && rows.Written == 0 && im.pending == 0:
		return errNoGoodRows
	}
	return nil
}

// saveResult settles the rows that were never written, and stores the workbook.
func (im *importer) saveResult(ctx context.Context, result *resultWriter) error {
	if im.task.SentLine > im.task.LastLine {
		result.decide(decision{upTo: im.task.SentLine, outcome: inDoubt})
	}
	rest := decision{upTo: math.MaxInt, outcome: unsent}
	if im.task.DryRun {
		rest.outcome = checked
	}
	result.decide(rest)
	im.run.Progress(im.task.Rows.Read-int64(im.pending), im.task.Rows.Read, saySaving.in(im.lang))
	ctx, stop := outlive(ctx, wrapUpTime)
	defer stop()
	if err := result.wait(); err != nil {
		return err
	}
	key := newKey(extension(sheet.XLSX))
	if err := im.save(ctx, key, result.file); err != nil {
		return err
	}
	im.task.ResultURL, im.task.ResultName = key, im.resultName()
	return nil
}

// resultName is the upload's name with a suffix, which a result uploaded again does not get twice.
func (im *importer) resultName() string {
	name, suffix := cleanName(im.task.FileName), sayResultName.in(im.lang, "")
	if strings.HasSuffix(name, suffix) {
		return name
	}
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), cleanName(im.kind.Name)) + suffix
}
